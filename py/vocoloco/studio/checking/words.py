"""Finds the words of a take that are missing, extra or wrong.

A transcriber spells what it hears in its own way, and mishears a little. So a difference counts only if
it changes how much was said, or sounds like something else.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from vocoloco.studio.checking.verdict import Fault, FaultKind
from vocoloco.text import script
from vocoloco.text.compare import Token, matcher, timed_words, tokens
from vocoloco.text.languages.writing import is_unspaced
from vocoloco.text.pronunciations.overrides import OVERRIDE, without_overrides
from vocoloco.types.transcript import Word

_KINDS: dict[str, FaultKind] = {"delete": "missing", "insert": "extra", "replace": "different"}
_TAG = re.compile(r"\[([\w-]+)\](?!\(/)")
_HAN, _KANA = re.compile("[\u3400-\u9fff]"), re.compile("[\u3041-\u30ff]")
# Spellings of one sound, in the Latin alphabet. Vowels are the least sure, so they all count as one.
_SOUNDS = (
    ("ph", "f"),
    ("gh", ""),
    ("qu?|ck|ch?", "k"),
    ("x", "ks"),
    ("z", "s"),
    ("e$", ""),
    ("[aeiouy]+", "a"),
    (r"(.)\1+", r"\1"),
)
_ALIKE = 0.5
_MAX_RESPELLED_CHARACTERS = 8
_MORAE_IN_KANJI = 3


class Script:
    """What a take should say, with the time at which it says each part."""

    def __init__(self, spoken: str, heard: Sequence[Word], reading: script.Reading, seconds: float) -> None:
        self._spoken, self._heard, self._reading = spoken, heard, reading
        self._tags = [match.span() for match in _TAG.finditer(spoken) if match[1] in reading.tags]
        plain, spans = without_overrides(spoken), _spans(spoken)
        placed = (Token(token.key, spans[token.start][0], spans[token.stop - 1][1]) for token in tokens(plain))
        self._tokens = [token for token in placed if not self._has_tag(token.start, token.stop)]
        self._words = timed_words(plain, heard, 0, seconds)
        self._word_stops = [spans[stop - 1][1] for stop in accumulate(len(word.word) for word in self._words)]

    def faults(self) -> list[Fault]:
        # The transcriber writes digits and symbols, and usual spellings in place of the dictionary's.
        transcript = script.spoken("".join(word.word for word in self._heard), self._reading)
        heard = [token.key for token in tokens(without_overrides(transcript))]
        wanted, faults = [token.key for token in self._tokens], []
        for kind, first, last, first_heard, last_heard in matcher(wanted, heard).get_opcodes():
            expected, found = wanted[first:last], heard[first_heard:last_heard]
            if kind == "equal" or _is_harmless(expected, found) or self._is_override(self._tokens[first:last], found):
                continue
            before = self._tokens[first - 1].stop if first else 0
            after = self._tokens[last].start if last < len(wanted) else len(self._spoken)
            if not expected and self._has_tag(before, after):
                continue  # a laugh is heard as words
            start, stop = (self._tokens[first].start, self._tokens[last - 1].stop) if expected else (before, before)
            text = ("" if found and is_unspaced(found[0][0]) else " ").join(found)
            faults.append(Fault(_KINDS[kind], start, stop, self._time_at(start), text))
        return faults

    def near(self, kind: FaultKind, at: float, word: str = "") -> Fault:
        """For a fault that was found by its time. If the word is known, its nearest place is marked."""
        keys = {token.key for token in tokens(word)}
        places = [token for token in self._tokens if token.key in keys] or self._tokens or [Token("", 0, 0)]
        token = min(places, key=lambda token: abs(self._time_at(token.start) - at))
        return Fault(kind, token.start, token.stop, at)

    def repeats(self, fault: Fault) -> bool:
        """Whether the writer did repeat the marked word."""
        index = next((index for index, token in enumerate(self._tokens) if token.start == fault.start), 0)
        near = [token.key for token in self._tokens[max(0, index - 1) : index + 2]]
        return len(set(near)) < len(near)

    def _is_override(self, expected: list[Token], found: list[str]) -> bool:
        """Whether the difference is only in how an overridden word is spelled, which nobody can foretell."""
        marked = [
            index for index, token in enumerate(expected) if OVERRIDE.search(self._spoken, token.start, token.stop)
        ]
        if not marked:
            return False
        before, after = marked[0], len(expected) - marked[-1] - 1
        if len(found) <= before + after:
            return False
        neighbours = [
            *zip(expected[:before], found, strict=False),
            *zip(expected[::-1][:after], found[::-1], strict=False),
        ]
        span = self._spoken[expected[marked[0]].start : expected[marked[-1]].stop]
        letters = max(len(without_overrides(span)), len(OVERRIDE.sub(r"\2", span)))
        fits = len("".join(found[before : len(found) - after])) <= 2 * letters
        return fits and all(_is_harmless([token.key], [heard]) for token, heard in neighbours)

    def _has_tag(self, start: int, stop: int) -> bool:
        return any(first < stop and start < last for first, last in self._tags)

    def _time_at(self, place: int) -> float:
        index = min(bisect_right(self._word_stops, place), len(self._words) - 1)
        return self._words[index].start if self._words else 0.0


def _spans(spoken: str) -> list[tuple[int, int]]:
    """For each character of the words alone, its place in the spoken copy. An override is one place."""
    spans: list[tuple[int, int]] = []
    done = 0
    for match in OVERRIDE.finditer(spoken):
        spans += [(place, place + 1) for place in range(done, match.start())] + [match.span()] * len(match[1])
        done = match.end()
    return spans + [(place, place + 1) for place in range(done, len(spoken))]


def _is_harmless(expected: list[str], found: list[str]) -> bool:
    if any(is_unspaced(key[0]) for key in expected + found):
        return _is_respelled("".join(expected), "".join(found))
    if not expected or not found:
        return False
    if "".join(expected) == "".join(found):
        return True
    is_paired = len(expected) == len(found)
    if is_paired and len(expected) > 1:  # or one near miss would carry another that is far off
        return all(_is_harmless([wanted], [heard]) for wanted, heard in zip(expected, found, strict=True))
    wanted, heard = _sounds(expected), _sounds(found)
    allowed = max(2, len(wanted) // 4) if is_paired else 0
    return abs(len(wanted) - len(heard)) <= allowed and matcher(wanted, heard).ratio() >= _ALIKE


def _sounds(words: list[str]) -> str:
    for spelling, sound in _SOUNDS:
        words = [re.sub(spelling, sound, word) or word for word in words]
    return "".join(words)


def _is_respelled(expected: str, found: str) -> bool:
    """Other characters for the same sounds: homophones, traditional forms, or kana for kanji."""
    both = expected + found
    if max(len(expected), len(found)) > _MAX_RESPELLED_CHARACTERS:
        return False
    if _HAN.search(both) and not (expected and found and _KANA.search(both)):
        return len(expected) == len(found)
    # Each side could take any length between its fewest and its most sounds.
    most = [len(text) + (_MORAE_IN_KANJI - 1) * len(_HAN.findall(text)) for text in (expected, found)]
    return max(len(expected), len(found)) - min(most) <= 1
