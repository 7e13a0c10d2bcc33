"""How wide text is on a screen, and how long it takes to say by that measure."""

import re
import unicodedata
from functools import cache
from itertools import accumulate, pairwise

from vocoloco.text.languages.line_breaks import is_unspaced, may_part
from vocoloco.types.transcript import Word

LINE_CHARACTERS = 42
WIDE_LINE_CHARACTERS = 16
# In these units, a Latin letter and a Chinese character both have a whole width.
LINE_WIDTH = LINE_CHARACTERS * WIDE_LINE_CHARACTERS


@cache
def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return LINE_CHARACTERS if unicodedata.east_asian_width(character) in "WF" else WIDE_LINE_CHARACTERS


def width(text: str) -> int:
    return sum(map(_character_width, text))


def spread_words(text: str, start: float, end: float) -> list[Word]:
    """Estimates times by length, for text that has none. Joined, the words are `text`.

    A script without spaces gives a word for each character, with the marks and punctuation that cling to it.
    """
    if not text:
        return []
    cuts = [0]
    for run in re.finditer(r"\S+", text):
        if not run[0].isascii():
            cuts += [
                index
                for index in range(run.start() + 1, run.end())
                if any(map(is_unspaced, text[index - 1 : index + 1])) and may_part(text[index - 1], text[index])
            ]
        cuts.append(run.end())
    # Trailing space goes with the last word.
    cuts[max(len(cuts) - 1, 1) :] = [len(text)]
    return timed_pieces([text[left:right] for left, right in pairwise(cuts)], start, end)


def timed_pieces(pieces: list[str], start: float, end: float) -> list[Word]:
    """Shares the time out by width."""
    edges = list(accumulate((max(width(piece), 1) for piece in pieces), initial=0))
    end = max(start, end)
    times = [min(start + (end - start) * edge / edges[-1], end) for edge in edges[:-1]] + [end]
    return [Word(piece, *span) for piece, span in zip(pieces, pairwise(times), strict=True)]
