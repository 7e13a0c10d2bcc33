"""Reads a dictionary as people save it: lines of `written = said`, or a table from a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence

from vocoloco.text.pronunciations.dictionary import MAX_ENTRIES, require_entry
from vocoloco.types.errors import InputError

# A line's number, and its cells.
Row = tuple[int, list[str]]

_SIGNS = (" = ", "\t=", "\t", "=")
_WRITTEN_TITLES = frozenset("written word words term name text phrase spelling grapheme original from".split())
_SAID_TITLES = frozenset(
    "said say spoken pronunciation pronounced respelling ipa phoneme phonemes sound replacement alias to".split()
)
# "#1" is a word, and "C#" has no space before its sign.
_COMMENT = re.compile(r"\s#(?!\d)")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"|“([^“”]+)”')
_QUOTED_START = re.compile(r'("(?:[^"]|"")+")\s*=(.*)')


def parse_dictionary(content: str) -> dict[str, str]:
    """Further columns, a header, empty rows and comments are passed over."""
    lines = [line if not _is_comment(line) else "" for line in content.removeprefix("\ufeff").splitlines()]
    delimiter = _delimiter(lines)
    found = _table(lines, delimiter) if delimiter else _lines(lines)
    rows = [(number, cells) for number, cells in found if any(cells) and not _is_comment(cells[0])]
    entries: dict[str, str] = {}
    for number, written, said in _pairs(rows, may_have_header=bool(delimiter)):
        place = f"Line {number} of the dictionary"
        key, words = require_entry(written, said, place)
        if entries.setdefault(key, words) != words:
            raise InputError(f"{place} gives {key!r} a second pronunciation. Keep one of them.")
        if len(entries) > MAX_ENTRIES:
            raise InputError(f"{place} is one entry too many. Give at most {MAX_ENTRIES:,}.")
    return entries


def _is_comment(line: str) -> bool:
    line = line.strip()
    return line.startswith(("# ", "```")) or bool(re.fullmatch("sep=.", line))


def _delimiter(lines: Sequence[str]) -> str | None:
    """A file is a table if more of its lines have one delimiter than have an equals sign."""
    counts = {sign: sum(sign in _QUOTED.sub("", line) for line in lines) for sign in "=\t;,|"}
    delimiter = max(counts, key=lambda sign: counts[sign])
    # A file may give some entries with a tab and others with an equals sign.
    with_either = sum("=" in line or "\t" in line for line in lines)
    is_mixed = with_either > counts["\t"] and with_either >= counts[delimiter]
    return None if delimiter == "=" or is_mixed else delimiter


def _table(lines: Sequence[str], delimiter: str) -> list[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        if delimiter == "\t":
            # Typed by hand, where a quotation mark is an ordinary character.
            return list(_lines(lines))
        raise InputError(
            f"Line {reader.line_num} of the dictionary has a quotation mark out of place. "
            'Put the whole field in quotation marks, and double any inside it: "a ""b"" c".'
        ) from error
    return [(number, _without_gaps(cells) if delimiter == "\t" else cells) for number, cells in rows]


def _without_gaps(cells: list[str]) -> list[str]:
    """Several tabs in a row only line the columns up."""
    return [cell for cell in cells if cell]


def _lines(lines: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(map(str.strip, lines), 1):
        sign = next((sign for sign in _SIGNS if sign in line), "=")
        if quoted := _QUOTED_START.fullmatch(line):
            cells = list(quoted.groups())
        else:
            cells = _without_gaps(line.split(sign)) if sign == "\t" else line.split(sign, 1)
        yield number, [cell.strip() for cell in cells]


def _pairs(rows: list[Row], *, may_have_header: bool) -> Iterator[tuple[int, str, str]]:
    """By the header's columns if there is one, and else by the first two that are in use."""
    first = min((next(index for index, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    columns = (first, first + 1)
    # Only a title, in one cell, can stand above the header.
    top = next((index for index, (_, cells) in enumerate(rows) if len(_without_gaps(cells)) > 1), None)
    if may_have_header and top is not None and (titled := _titled_columns(rows[top][1])):
        columns, rows = titled, rows[top + 1 :]
    for number, cells in rows:
        written, said = (cells[column] if column < len(cells) else "" for column in columns)
        # "#names" is a comment, and "#1 = number one" an entry.
        if said or not written.startswith("#") or (len(cells) == 2 and written != "#"):
            yield number, _unquoted(written), _unquoted(_without_comment(said))


def _titled_columns(cells: list[str]) -> tuple[int, int] | None:
    titles = [re.sub(r"[ _](?:as|like|form)$", "", _unquoted(cell).lower()) for cell in cells]
    written, said = (
        next((index for index, title in enumerate(titles) if title in known), None)
        for known in (_WRITTEN_TITLES, _SAID_TITLES)
    )
    return None if written is None or said is None else (written, said)


def _without_comment(said: str) -> str:
    quoted = _QUOTED.match(said)
    comment = _COMMENT.search(said, quoted.end() if quoted else 1)
    return said[: comment.start()].rstrip() if comment else said


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return (quoted[2] or quoted[1].replace('""', '"')) if quoted else cell
