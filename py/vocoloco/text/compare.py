"""Lines a text up with what was heard. Scripts without spaces are compared character by character."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

import numpy as np

from vocoloco.text.languages.writing import is_unspaced
from vocoloco.text.subtitles import spread_words
from vocoloco.types.transcript import Word

# What writers and transcribers may each put in or leave out: accents, vowel points, apostrophes and joiners.
_OPTIONAL = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u0652'’\u200c\u200d]")
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}
_MATCHING_SHARE = 0.6


class Token(NamedTuple):
    """A word, or one character of a script without spaces. `key` is what counts when comparing."""

    key: str
    start: int
    stop: int


def tokens(text: str) -> list[Token]:
    found: list[Token] = []
    position = 0
    for kind, run in groupby(text, _kind):
        start, position = position, position + len(list(run))
        if kind == "unspaced":
            found += [Token(_key(text[index]), index, index + 1) for index in range(start, position)]
        elif kind == "spaced" and (key := _key(text[start:position])):
            found.append(Token(key, start, position))
    return found


def matcher(first: Sequence[str], second: Sequence[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, first, second, autojunk=False)


def matching_part(text: str, heard: str) -> str | None:
    """The stretch of `text` that `heard` is a transcript of, if there is one. It has the writer's spelling."""
    written, wanted = tokens(text), [token.key for token in tokens(heard)]
    anchor = matcher([token.key for token in written], wanted).find_longest_match()
    first = anchor.a - anchor.b
    near = written[max(0, first - 3) : first + len(wanted) + 3]
    blocks = matcher([token.key for token in near], wanted).get_matching_blocks()[:-1]
    if not blocks or sum(block.size for block in blocks) < _MATCHING_SHARE * len(wanted):
        return None
    if blocks[0].b > 0 or blocks[-1].b + blocks[-1].size < len(wanted):
        return None  # with an edge misheard, the stretch could be a word too long, and that word would be spoken
    start, stop = near[blocks[0].a].start, near[blocks[-1].a + blocks[-1].size - 1].stop
    closing_marks = re.split(r"[\w\s]", text[stop : stop + 3])[0]
    return text[start:stop] + closing_marks


def timed_words(text: str, heard: Sequence[Word], start: float, end: float) -> list[Word]:
    """The words of `text`. Those that were heard keep their times and probabilities; the rest fill the gaps."""
    words = spread_words(text, start, end)
    guessed, known, probabilities = [start], [start], {}
    for first, second, size in matcher(_word_keys(words), _word_keys(heard)).get_matching_blocks():
        for index, match in zip(range(first, first + size), heard[second : second + size], strict=True):
            guessed += [words[index].start + 1e-6, words[index].end - 1e-6]
            known += [match.start, match.end]
            probabilities[index] = match.probability
    known_in_order = np.minimum(np.maximum.accumulate([*known, end]), end)
    edges = [edge for word in words for edge in (word.start + 1e-6, word.end - 1e-6)]
    times = np.interp(edges, [*guessed, end], known_in_order).round(3).tolist()
    return [
        Word(word.word, times[2 * index], times[2 * index + 1], probabilities.get(index, 1.0))
        for index, word in enumerate(words)
    ]


def _word_keys(words: Sequence[Word]) -> list[str]:
    return ["".join(token.key for token in tokens(word.word)) for word in words]


def _kind(character: str) -> str:
    if unicodedata.category(character)[0] not in "LMN" and not _OPTIONAL.match(character):
        return "other"
    return "unspaced" if is_unspaced(character) else "spaced"


def _key(word: str) -> str:
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_KATAKANA_TO_HIRAGANA)
