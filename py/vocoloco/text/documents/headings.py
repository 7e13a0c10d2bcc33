"""Finds the headings of plain text."""

import re
from collections.abc import Sequence

from vocoloco.text.documents.document import Block
from vocoloco.text.languages.roman import ROMAN

_DIVISIONS = (
    "chapter|part|book|volume|act|canto|stave|kapitel|kapittel|teil|buch|chapitre|partie|livre|cap[íi]tulo|cap[íi]tol|"
    "capitolo|capitolul|parte|libro|livro|hoofdstuk|deel|rozdział|część|kapitola|poglavlje|fejezet|luku|bölüm|bab|"
    "chương|глава|часть|книга|розділ|κεφάλαιο|פרק|الفصل|فصل|अध्याय|บทที่"
)
_NUMBER_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|"
    "(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?"
)
_HEADING = re.compile(
    rf"(?P<kind>{_DIVISIONS}) ?(?P<number>\d+|(?<= )(?:{ROMAN}|{_NUMBER_WORDS}))\b(?P<rest>.*)"
    # In other languages a number in words is known only by being all that follows.
    rf"|(?P<kind2>{_DIVISIONS})(?<!act)(?<!part)(?<!book)(?<!volume) (?P<number2>(?:the )?[^\s.,:!?]+)"
    rf"|(?P<number3>\d+)\. ?(?P<kind3>{_DIVISIONS})\b(?P<rest3>.*)"
    r"|[第제] ?(?P<number4>[\d〇零一二两兩三四五六七八九十百千]+) ?(?P<kind4>[章回話话卷巻部장화])(?P<rest4>[^。，]*)"
    r"|(?P<kind5>prologue|epilogue|preface|foreword|afterword|introduction|prolog|epilog|vorwort|nachwort|préface|"
    r"épilogue|prólogo|epílogo|prologo|epilogo|пролог|эпилог|序章|终章|終章|楔子|尾声|プロローグ|エピローグ)"
    r"(?P<rest5>\.?|(?::| [-–—]) .*)",
    re.IGNORECASE,
)
_HASHES = re.compile(r"(#{1,6}) +(\S.*)")
_LONE_NUMERAL = re.compile(rf"{ROMAN}\.?")
_LONGEST_HEADING = 100
SENTENCE_END = re.compile(r"[.!?…:。！？：؟।॥۔][\"'”’»«“)\]」』）*_]{0,3}$")


def division_of(line: str) -> tuple[str, str] | None:
    """The kind and number of a heading such as "Chapter 3: Rain". A sentence that begins so is not one."""
    found = _HEADING.fullmatch(" ".join(line.split())) if len(line) <= _LONGEST_HEADING else None
    if not found or line[0].islower():
        return None
    parts = {name.rstrip("2345"): part for name, part in found.groupdict().items() if part is not None}
    rest = parts.get("rest", "").strip()
    is_set_off = rest[:1] in ("", *".:：-–—")
    if not is_set_off and (rest[0].islower() or rest[0] in ",;'’?!" or rest.endswith((".", ","))):
        return None
    return parts["kind"].lower(), parts.get("number", "").lower()


def is_heading(line: str) -> bool:
    """Going by the stripped line alone."""
    return bool(line and (_HASHES.fullmatch(line) or _LONE_NUMERAL.fullmatch(line) or division_of(line)))


def find_headings(lines: Sequence[str]) -> dict[int, Block]:
    """Headings by their line. `lines` are stripped."""
    headings = {}
    divisions = {}
    numerals = []
    for index, line in enumerate(lines):
        if not line or len(line) > _LONGEST_HEADING:
            continue
        above = lines[index - 1] if index else ""
        below = lines[index + 1] if index + 1 < len(lines) else ""
        if hashes := _HASHES.fullmatch(line):
            headings[index] = Block(hashes[2].rstrip("# ") or hashes[2], len(hashes[1]))
        elif not above and not below and _LONE_NUMERAL.fullmatch(line):
            numerals.append(index)
        elif division := division_of(line):
            # A wrapped sentence can put "Chapter 3." at the start of a line.
            continues = len(above) >= 40 and index - 1 not in divisions and not SENTENCE_END.search(above[-4:])
            runs_on = len(line) >= 40 and below[:1].islower()
            if not (continues or runs_on):
                divisions[index] = division
    level = min((heading.level for heading in list(headings.values())[1:]), default=1)
    places = set(divisions) - _contents(lines, divisions) or (numerals if len(numerals) > 1 else [])
    headings |= {index: Block(" ".join(lines[index].split()), level) for index in places}
    return dict(sorted(headings.items()))


def _contents(lines: Sequence[str], divisions: dict[int, tuple[str, str]]) -> set[int]:
    """The lines of a table of contents: headings with no text between them, which all come again."""
    last_place = {division: index for index, division in divisions.items()}
    runs: list[dict[tuple[str, str], int]] = [{}]
    for index, line in enumerate(lines):
        if index in divisions and index < last_place[divisions[index]]:
            runs[-1].setdefault(divisions[index], index)
        elif line and runs[-1]:
            runs.append({})
    # "Part Two" straight above "Chapter 1" is no list, so a kind has to repeat.
    return {index for run in runs if len({kind for kind, _ in run}) < len(run) for index in run.values()}
