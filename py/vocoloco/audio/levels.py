"""How loud a clip is from moment to moment, relative to its own speech, so that quiet and loud ones are alike."""

import numpy as np

from vocoloco.audio.resample import resample
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio

FRAME_SECONDS = 0.01
_FLOOR_DB = -120
AUDIBLE_UNDER_SPEECH_DB = 40
_ENDING_SECONDS = 0.05
# Speech rises and falls by much more. A hum, a tone or a hiss does not.
_STEADY_RANGE_DB = 8
# Under 1 kHz there is the voice, and no hiss of an S. It has died away well before a finished take ends.
_VOICE_RATE, _DYING_FRAMES, _DIED_DB = 2000, 12, 13
# With less of its own silence after it, a finished take could seem to be cut off.
TAIL_SECONDS = _DYING_FRAMES * FRAME_SECONDS


def frame_levels(audio: Audio) -> Floats:
    """Decibels below full scale, for each whole frame, and for one at least."""
    size = frame_samples(audio)
    samples = np.pad(audio.samples, (0, max(0, size - len(audio.samples))))
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    return decibels(frames.var(axis=1))  # the variance, since some microphones add a constant offset


def frame_samples(audio: Audio) -> int:
    return round(FRAME_SECONDS * audio.sample_rate)


def decibels(power: np.ndarray) -> Floats:
    levels: Floats = (10 * np.log10(np.maximum(power, 10 ** (_FLOOR_DB / 10)))).astype(np.float32)
    return levels


def speech_level(levels: Floats) -> float:
    """The level of the vowels: the loud end of the frames that are audible at all."""
    return float(np.percentile(levels[levels > levels.max() - AUDIBLE_UNDER_SPEECH_DB], 90))


def noise_level(levels: Floats) -> float:
    return float(np.percentile(levels, 3))


def is_steady(levels: Floats) -> bool:
    heard = levels[levels > _FLOOR_DB]
    return len(heard) == 0 or float(np.ptp(np.percentile(heard, [10, 90]))) < _STEADY_RANGE_DB


def runs(is_set: np.ndarray) -> list[tuple[int, int]]:
    """The (start, stop) of each stretch of true values."""
    edges = np.flatnonzero(np.diff(is_set, prepend=False, append=False))
    return [(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def audible_span(audio: Audio) -> tuple[int, int]:
    """The samples from the first sound to the last."""
    levels = frame_levels(audio)
    audible = np.flatnonzero(levels > speech_level(levels) - AUDIBLE_UNDER_SPEECH_DB)
    stop = (int(audible[-1]) + 1) * frame_samples(audio) if audible[-1] + 1 < len(levels) else len(audio.samples)
    return int(audible[0]) * frame_samples(audio), stop


def ends_abruptly(audio: Audio, fade_db: float) -> bool:
    """Whether the clip ends before its speech has faded by `fade_db`. Padding with zeros does not hide that."""
    sounding = np.trim_zeros(audio.samples, "b")
    if len(sounding) == 0:
        return False
    levels = frame_levels(Audio(sounding, audio.sample_rate))
    ending = float(decibels(sounding[-round(_ENDING_SECONDS * audio.sample_rate) :].var()))
    is_above_noise = ending > noise_level(levels) + _STEADY_RANGE_DB
    return is_above_noise and ending > speech_level(levels) - fade_db


def ends_after_vowel(audio: Audio) -> bool:
    """Whether the voice was at full strength a moment before the end, as when a word is cut in the hush before a T."""
    levels = frame_levels(Audio(resample(audio, _VOICE_RATE), _VOICE_RATE))
    return bool(levels[-_DYING_FRAMES:].max() > speech_level(levels) - _DIED_DB)
