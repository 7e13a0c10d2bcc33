"""Finds the headings of plain text."""

import re
from collections.abc import Sequence

from vocoloco.text.documents.document import Block
from vocoloco.text.languages.headings import HASHES, LONE_NUMERAL, LONGEST_HEADING, division_of

SENTENCE_END = re.compile(r"[.!?…:。！？：؟।॥۔][\"'”’»«“)\]」』）*_]{0,3}$")


def find_headings(lines: Sequence[str]) -> dict[int, Block]:
    """Headings by their line. `lines` are stripped."""
    headings = {}
    divisions = {}
    numerals = []
    for index, line in enumerate(lines):
        if not line or len(line) > LONGEST_HEADING:
            continue
        above = lines[index - 1] if index else ""
        below = lines[index + 1] if index + 1 < len(lines) else ""
        if hashes := HASHES.fullmatch(line):
            headings[index] = Block(hashes[2].rstrip("# ") or hashes[2], len(hashes[1]))
        elif not above and not below and LONE_NUMERAL.fullmatch(line):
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
