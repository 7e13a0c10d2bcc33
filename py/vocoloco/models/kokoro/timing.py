"""How many frames each symbol gets, which of them are kept, and when each word is said."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from vocoloco.audio import levels
from vocoloco.text.phonemes import Pronunciation
from vocoloco.types.arrays import Floats, Ints
from vocoloco.types.audio import Audio
from vocoloco.types.transcript import Word

FRAMES_PER_SECOND = 40
# The sound runs this far ahead of the sums of the durations. The figure is upstream's.
_AHEAD_FRAMES = 3
# The silence that is kept before the first phoneme's frames, and after the last one's.
_LEAD_FRAMES, _TAIL_FRAMES = 7, 3
# The mean frames of a symbol that the network can be asked for; about 2.3 is natural. Past these, speech is stretched.
_FEWEST_FRAMES, _MOST_FRAMES = 1.5, 4.0


@dataclass(frozen=True)
class Timing:
    """The frames of each id, the two boundary ids included. `kept` of them are played, to last `seconds`."""

    frames: Ints
    kept: range
    seconds: float


def as_upstream(durations: Floats, speed: float, seconds: float | None) -> Timing:
    """Rounding makes this miss a speed: 2 gives about 1.8."""
    frames = _rounded(durations / np.float32(speed))
    if seconds is not None:
        frames = _apportioned(durations, max(len(durations), ceil(seconds * FRAMES_PER_SECOND)))
    return Timing(frames, range(frames.sum()), seconds or frames.sum() / FRAMES_PER_SECOND)


def trimmed(durations: Floats, speed: float, seconds: float | None, final_marks: int) -> Timing:
    """Without the third of a second of silence at each end, which the pauses between segments replace.

    Only the speech between them is hurried or slowed: a slowed boundary gains a stray vowel.
    `final_marks` counts the symbols after the last word.
    """
    frames, inner = _rounded(durations), slice(1, -1 - final_marks)
    lead, tail = min(_LEAD_FRAMES, int(frames[0])), min(_TAIL_FRAMES, int(frames[inner.stop :].sum()))
    natural, count = int(frames[inner].sum()), len(frames[inner])
    seconds = seconds or (lead + natural + tail) / FRAMES_PER_SECOND / speed
    wanted = ceil(round(seconds * FRAMES_PER_SECOND, 6)) - lead - tail
    possible = min(max(wanted, min(natural, ceil(_FEWEST_FRAMES * count))), max(natural, int(_MOST_FRAMES * count)))
    frames[inner] = _apportioned(durations[inner], possible)
    return Timing(frames, range(frames[0] - lead, frames[0] + possible + tail), seconds)


def word_times(pronunciation: Pronunciation, timing: Timing, clip: Audio) -> tuple[Word, ...]:
    """`clip` is the finished speech. A space is shared between its neighbours."""
    frame_seconds = clip.duration / len(timing.kept)
    edges = np.clip((np.cumsum(timing.frames) - _AHEAD_FRAMES - timing.kept.start) * frame_seconds, 0, clip.duration)
    loudness = levels.frame_levels(clip)
    audible = np.flatnonzero(loudness > levels.speech_level(loudness) - levels.AUDIBLE_UNDER_SPEECH_DB)
    sound_ends = (audible + 1) * levels.FRAME_SECONDS

    words, first, follows_space = [], 0, False
    for token in pronunciation.tokens:
        stop = first + len(token.phonemes)
        after = min(stop + token.has_space_after, len(edges) - 2)
        if token.is_word and token.phonemes:
            start, end = (edges[first - follows_space] + edges[first]) / 2, (edges[stop] + edges[after]) / 2
            # A word before a pause is given the pause's frames too, so it ends where its sound does.
            end = sound_ends[(start < sound_ends) & (sound_ends <= end + levels.FRAME_SECONDS)].max(initial=0) or end
            words.append(Word(f" {token.text}", round(float(start), 3), round(float(min(end, edges[after])), 3), 1.0))
        first, follows_space = after, token.has_space_after
    return tuple(words)


def _rounded(durations: Floats) -> Ints:
    return np.maximum(np.rint(durations), 1).astype(np.int32)


def _apportioned(durations: Floats, total: int) -> Ints:
    """At least one frame each, and `total` in all: the rounding of whichever multiple of the durations gives that.

    This is Webster's method. A symbol's claim to a further frame is its duration over the half that it must pass.
    """
    most = ceil(2 * total * durations.max() / durations.sum()) + 1
    claims = durations[:, None] / (np.arange(1, most) + 0.5)
    granted = np.argsort(-claims, axis=None, kind="stable")[: total - len(durations)] // claims.shape[1]
    return (1 + np.bincount(granted, minlength=len(durations))).astype(np.int32)
