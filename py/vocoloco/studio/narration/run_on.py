"""A sentence that runs over several cues is spoken as one utterance, which is then cut into a take for each cue."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from vocoloco.audio import levels
from vocoloco.audio.edit import fade_edges, padded
from vocoloco.models.shared.contracts import Speech
from vocoloco.studio.narration.project import Narration, NarrationSegment
from vocoloco.text.compare import timed_words
from vocoloco.text.languages.writing import is_unfinished, space_after

# A pause at a comma is longer than this, and the hush inside a word is shorter.
_PAUSE_FRAMES = 15
# What a cut pays for each second from where it is expected: by the model's own word times, or by a guess.
_TIMED_DB_PER_SECOND, _GUESSED_DB_PER_SECOND = 200, 25


def sentence_around(project: Narration, segment: NarrationSegment, longest: float) -> list[NarrationSegment]:
    """The cues that are spoken with this one, for at most `longest` seconds. In a narration there are no others."""
    cues, seconds = [segment], segment.estimate
    for step in (1, -1) if segment.slot else ():
        edge = segment
        while (other := project.cue_beside(edge, step)) and seconds + other.estimate <= longest:
            if not _runs_into(*(edge, other)[::step]):
                break
            cues.insert(len(cues) if step > 0 else 0, edge := other)
            seconds += other.estimate
    return cues


def as_one(cues: Sequence[NarrationSegment]) -> NarrationSegment:
    """Each cue but the last ends on a comma, so the voice goes on, and leaves a pause to cut in."""
    spoken = "".join(_spaced(cues)[:-1]) + cues[-1].spoken
    return replace(cues[0], spoken=spoken, seed=sum(cue.seed for cue in cues))


def cut_apart(speech: Speech, cues: Sequence[NarrationSegment]) -> list[Speech]:
    if len(cues) == 1:
        return [speech]
    audio, texts = speech.audio, _spaced(cues)
    first, last = (sample / audio.sample_rate for sample in levels.audible_span(audio))
    words = timed_words("".join(texts), speech.words, first, last)
    word_ends = list(accumulate(len(word.word) for word in words))

    heard = levels.frame_levels(audio)
    power = np.convolve(10 ** (heard / 10), np.ones(_PAUSE_FRAMES) / _PAUSE_FRAMES)[_PAUSE_FRAMES // 2 :][: len(heard)]
    loudness = np.maximum(levels.decibels(power), levels.speech_level(heard) - levels.AUDIBLE_UNDER_SPEECH_DB)
    times = (np.arange(len(heard)) + 0.5) * levels.frame_samples(audio) / audio.sample_rate
    price = _TIMED_DB_PER_SECOND if speech.words else _GUESSED_DB_PER_SECOND
    gaps = [(word.end + following.start) / 2 for word, following in pairwise([*words, words[-1]])]
    expected = [gaps[np.searchsorted(word_ends, end, "right") - 1] for end in accumulate(map(len, texts[:-1]))]
    # Each cut stays nearer to its own place than to any other, so that no cue is left without sound.
    borders = [(one + other) / 2 for one, other in pairwise([0, *expected, audio.duration])]
    cuts = [
        float(times[np.argmin(loudness + price * abs(times - time) + 1000 * ((times <= low) | (times >= high)))])
        for time, (low, high) in zip(expected, pairwise(borders), strict=True)
    ]
    *most, last_part = (speech.between(start, stop) for start, stop in pairwise([0, *cuts, audio.duration]))
    # Half of a short pause is less than a finished take ends with.
    return [*(replace(part, audio=padded(fade_edges(part.audio), 0, levels.TAIL_SECONDS)) for part in most), last_part]


def _runs_into(cue: NarrationSegment, following: NarrationSegment) -> bool:
    is_speakable = all(one.spoken and not one.problem for one in (cue, following))
    runs_on = bool(cue.slot and cue.slot.runs_on and cue.speaker == following.speaker)
    return is_speakable and runs_on and is_unfinished(cue.spoken)


def _spaced(cues: Sequence[NarrationSegment]) -> list[str]:
    return [cue.spoken + space_after(cue.spoken) for cue in cues]
