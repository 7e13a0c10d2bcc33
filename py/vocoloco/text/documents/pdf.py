"""Reads a PDF's text layer with pypdf, and finds its headings, paragraphs and running heads by their layout."""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import hypot
from statistics import median
from typing import Any

from vocoloco.text.documents.document import Block, Omissions, require_length
from vocoloco.text.documents.reflow import plain_blocks
from vocoloco.text.languages.headings import LONGEST_HEADING, division_of
from vocoloco.types.errors import InputError

_MAX_PAGES, _MAX_DRAWING_BYTES = 3000, 50_000_000
_HEADING_SIZE, _PARAGRAPH_GAP = 1.2, 1.4
_EDGE_LINES = 2
_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(?i:page )?(?:\d{1,4}|[ivxlc]{1,7})(?: ?(?:of|/) ?\d+)?[-–—\]) ]*")
_NUMBERS = re.compile(r"[\d\s]+|^[ivxlc]+\b|\b[ivxlc]+$")
_LIGATURES = re.compile("[\ufb00-\ufb06]")


@dataclass
class _Line:
    text: str
    x: float
    y: float
    size: float


def read_pdf(content: bytes, name: str, left_out: Omissions) -> tuple[list[Block], dict[str, str]]:
    """Its blocks, and its title, author and language."""
    import pypdf  # noqa: PLC0415 (the page installs it on first use)

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it remarks on every flaw that it gets past
    try:
        reader = pypdf.PdfReader(io.BytesIO(content))
        pages, info = list(_pages(reader, name)), reader.metadata
        stated = {
            "title": info and info.title,
            "author": info and info.author,
            "language": reader.root_object.get("/Lang"),
        }
    except InputError:
        raise
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError) as error:
        raise InputError(f"{name} is locked by DRM or a password. Use a copy without it.") from error
    except Exception as error:  # a damaged file can make it raise anything
        raise InputError(f"{name} is damaged: its pages cannot be read. Download or export it again.") from error
    if sum(map(bool, pages)) <= len(pages) / 5:
        raise InputError(f"{name} is a scan, with no text in it. Run it through text recognition (OCR) first.")
    for number in (number for number, lines in enumerate(pages, 1) if not lines):
        left_out.add("blank or scanned page", f"page {number}")
    sizes = Counter(round(line.size, 1) for lines in pages for line in lines for _ in line.text[::10])
    body_size = sizes.most_common(1)[0][0]
    text = _as_plain_text(_without_running_heads(pages, body_size, left_out), body_size)
    return plain_blocks(text), {field: value.strip() for field, value in stated.items() if isinstance(value, str)}


def _pages(reader: Any, name: str) -> Iterator[list[_Line]]:
    if len(reader.pages) > _MAX_PAGES:
        raise InputError(f"{name} is over the limit of {_MAX_PAGES:,} pages. Split it into parts.")
    drawn = characters = 0
    for page in reader.pages:
        drawn += len(contents.get_data()) if (contents := page.get_contents()) is not None else 0
        if drawn > _MAX_DRAWING_BYTES:
            raise InputError(f"The pages of {name} unpack to over the limit of 50 MB. Split it into parts.")
        lines = _lines(page)
        require_length(characters := characters + sum(len(line.text) for line in lines), name)
        yield lines


def _lines(page: Any) -> list[_Line]:
    lines = [_Line("", 0, 0, 0)]

    def add(text: str, outer: list[float], inner: list[float], _font: object, size: float) -> None:
        x, y = (inner[4] * outer[axis] + inner[5] * outer[2 + axis] + outer[4 + axis] for axis in (0, 1))
        size *= hypot(*inner[2:4]) * hypot(*outer[2:4])
        for index, part in enumerate(text.split("\n")):
            if index:
                lines.append(_Line("", 0, 0, 0))
            line = lines[-1]
            if not line.text.strip():
                line.x, line.y = x, y - index * size
            # A line has the size of most of its letters, and not that of a drop cap or a note mark.
            line.size = size if len(part.strip()) > len(line.text.strip()) else line.size
            line.text += _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), part)

    page.extract_text(visitor_text=add)
    for line in lines:
        line.text = " ".join(line.text.split())
    return [line for line in lines if line.text]


def _without_running_heads(pages: list[list[_Line]], body_size: float, left_out: Omissions) -> list[list[_Line]]:
    """Those are the outermost lines that are a number, or that another page has at the same height but for numbers."""

    def outermost(lines: list[_Line]) -> list[_Line]:
        ordered = sorted(lines, key=lambda line: line.y)
        edges = [*ordered[:_EDGE_LINES], *ordered[_EDGE_LINES:][-_EDGE_LINES:]]
        return [line for line in edges if line.size < _HEADING_SIZE * body_size and _stands_apart(line, lines)]

    edges = [outermost(lines) for lines in pages]
    counts = Counter((_NUMBERS.sub("", line.text), round(line.y / 3)) for lines in edges for line in lines)
    margins = {height for (text, height), count in counts.items() if count > 1 and not division_of(f"{text} 1")}
    dropped = set()
    for line in (line for lines in edges for line in lines):
        if _PAGE_NUMBER.fullmatch(line.text) or round(line.y / 3) in margins:
            left_out.add("page number" if _PAGE_NUMBER.fullmatch(line.text) else "running head", line.text)
            dropped.add(id(line))
    return [[line for line in lines if id(line) not in dropped] for lines in pages]


def _stands_apart(line: _Line, lines: list[_Line]) -> bool:
    return all(not line.size / 2 < abs(other.y - line.y) < 1.6 * line.size for other in lines)


def _as_plain_text(pages: list[list[_Line]], body_size: float) -> str:
    """With hashes before a heading, and a blank line between two paragraphs."""
    steps = [above.y - below.y for lines in pages for above, below in pairwise(lines) if above.y > below.y]
    leading = median(steps or [body_size])
    large = Counter(round(line.size) for lines in pages for line in lines if _is_heading(line, body_size))
    levels = {size: min(level, 6) for level, size in enumerate(sorted(large, reverse=True), 1)}
    parts: list[str] = []
    for lines in pages:
        for above, line in zip([None, *lines], lines, strict=False):
            if not _is_heading(line, body_size):
                is_set_off = above and (above.y - line.y > _PARAGRAPH_GAP * leading or _is_heading(above, body_size))
                is_indented = above and 0.8 < (line.x - above.x) / body_size < 5 and above.text[-1] in '.!?:”’"'
                parts.append(f"\n\n{line.text}" if is_set_off or is_indented else f"\n{line.text}")
            elif (
                above
                and _is_heading(above, body_size)
                and (division_of(above.text) or round(above.size) == round(line.size))
            ):
                parts[-1] += f"{':' * bool(division_of(above.text))} {line.text}"
            else:
                parts.append(f"\n\n{'#' * levels[round(line.size)]} {line.text}")
    return "".join(parts)


def _is_heading(line: _Line, body_size: float) -> bool:
    return line.size >= _HEADING_SIZE * body_size and 1 < len(line.text) < LONGEST_HEADING / 1.5
