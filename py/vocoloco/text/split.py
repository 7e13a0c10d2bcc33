"""Cuts text into pieces that a model can speak in one go. The pieces always add up to the text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

# How long a text takes to say, in any unit. It must add up over concatenation.
Cost = Callable[[str], float]

_CLOSERS = r"""["'”’»)\]）」』】]*"""
_SENTENCE_END = re.compile(rf"[.!?…]{_CLOSERS}\s+|[。！？।॥۔؟።။។]+{_CLOSERS}\s*|\n[ \t\r]*\n\s*")
_CLAUSE_END = re.compile(rf"[,;:]{_CLOSERS}\s+|[，；：、،؛—]{_CLOSERS}\s*|\n\s*")
_WORD_END = re.compile(r"\s+")
_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Capt|Lt|Sgt|Rev|Fig|vs|e\.g|i\.e|[A-HJ-Z])\.\Z")


def sentences(text: str, cost: Cost, cap: float) -> list[str]:
    """One piece per sentence. One that costs more than `cap` is cut at clauses, words or characters."""
    ends = (match.end() for match in _SENTENCE_END.finditer(text) if _ends_sentence(text, match))
    return [piece for sentence in _cut(text, ends) for piece in _fit(sentence, cost, cap, (_CLAUSE_END, _WORD_END))]


def pack(pieces: Iterable[str], cost: Cost, cap: float) -> list[str]:
    """Joins neighbours for as long as they fit."""
    packed: list[str] = []
    used = 0.0
    for piece in pieces:
        needed = cost(piece)
        if packed and used + needed <= cap:
            packed[-1] += piece
            used += needed
        else:
            packed.append(piece)
            used = needed
    return packed


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    if text[match.start()] != ".":
        return True
    runs_on = text[match.end() : match.end() + 1].islower()
    return not runs_on and not _ABBREVIATION.search(text, max(0, match.start() - 5), match.start() + 1)


def _fit(text: str, cost: Cost, cap: float, boundaries: tuple[re.Pattern[str], ...]) -> list[str]:
    if cost(text) <= cap:
        return [text]
    if not boundaries:
        starts = (index for index, character in enumerate(text) if unicodedata.category(character)[0] != "M")
        return pack(_cut(text, starts), cost, cap)
    parts = _cut(text, (match.end() for match in boundaries[0].finditer(text)))
    return pack((piece for part in parts for piece in _fit(part, cost, cap, boundaries[1:])), cost, cap)


def _cut(text: str, places: Iterable[int]) -> Iterator[str]:
    return (text[start:stop] for start, stop in pairwise([0, *places, len(text)]) if start < stop)
