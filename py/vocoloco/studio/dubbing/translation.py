"""Puts a translation's cues together with those that it was made from."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from vocoloco.text.languages.writing import is_unfinished
from vocoloco.text.subtitles import Cue, goes_on, spread_words
from vocoloco.types.transcript import join_texts

# Two cues say the same if they share this much of the shorter one's time.
_LEAST_OVERLAP = 0.4
# Automatic captions have no full stops.
_MOST_CUES_IN_A_SENTENCE = 6


def with_originals(cues: Sequence[Cue], originals: Sequence[Cue]) -> list[Cue]:
    """Both are in order. A cue that names no speaker gets the original's."""
    ends, starts = list(accumulate((cue.end for cue in originals), max)), [cue.start for cue in originals]
    paired = []
    for cue in cues:
        near = originals[bisect_left(ends, cue.start) : bisect_left(starts, cue.end)][-4 * _MOST_CUES_IN_A_SENTENCE :]
        shared = {other: min(cue.end, other.end) - max(cue.start, other.start) for other in near}
        same = [one for one in near if shared[one] >= _LEAST_OVERLAP * min(cue.end - cue.start, one.end - one.start)]
        original, speaker = _joined(same), max(near, key=shared.__getitem__, default=cue).speaker
        paired.append(replace(cue, original=original * (original != _joined([cue])), speaker=cue.speaker or speaker))
    return paired


def sentence_texts(cues: Sequence[Cue]) -> list[str]:
    """What to give a translator, which needs whole sentences where the cues have parts of them."""
    return list(map(_joined, _sentences(cues)))


def translated_cues(cues: Sequence[Cue], translations: Sequence[str]) -> list[Cue]:
    """Shares each of the `sentence_texts` out among its cues, as its original was."""
    translated: list[Cue] = []
    for sentence, text in zip(_sentences(cues), translations, strict=True):
        edges = list(accumulate((len(cue.text) for cue in sentence), initial=0))
        words = spread_words(text, 0, edges[-1])
        for cue, (low, high) in zip(sentence, pairwise(edges), strict=True):
            if part := "".join(word.word for word in words if low <= (word.start + word.end) / 2 < high).strip():
                translated.append(replace(cue, text=part))
    return translated


def _sentences(cues: Sequence[Cue]) -> list[list[Cue]]:
    sentences: list[list[Cue]] = []
    for before, cue in pairwise([*cues[:1], *cues]):
        is_open = sentences and len(sentences[-1]) < _MOST_CUES_IN_A_SENTENCE and is_unfinished(before.text)
        sentences.append([*sentences.pop(), cue] if is_open and goes_on(before, cue) else [cue])
    return sentences


def _joined(cues: Sequence[Cue]) -> str:
    return join_texts(line for cue in cues for line in cue.text.split("\n"))
