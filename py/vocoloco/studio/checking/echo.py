"""Finds a stretch of sound that comes twice running, nearly unchanged, as when a model is caught in a loop.

A speaker who repeats a word never says it so alike. This needs no transcriber, so it works in any language.
"""

import numpy as np

from vocoloco.audio import mel
from vocoloco.audio.resample import resample_quickly
from vocoloco.types.audio import Audio

_BINS = 40
# In frames of 10 ms: from the shortest word to the longest.
_LAGS = range(7, 120)
# In Whisper's scale, where 1 is 40 dB.
_LOUD_RANGE = 0.6
# The two copies' difference, over how much the sound changes within one. Natural speech stays above a third.
_ECHO_RATIO = 0.27


def find_echo(audio: Audio) -> float | None:
    """The time at which the first copy starts."""
    samples = resample_quickly(audio, mel.SAMPLE_RATE)
    frames = mel.log_mel(samples, len(samples) // mel.HOP_SAMPLES + 2, _BINS)
    level = frames.mean(axis=1)
    is_loud = level > level.max() - _LOUD_RANGE
    changes = {lag: np.abs(frames[lag:] - frames[:-lag]).mean(axis=1) for lag in range(1, min(_LAGS.stop, len(frames)))}
    best, start = _ECHO_RATIO, None
    for lag in (lag for lag in _LAGS if 2 * lag <= len(frames)):
        count = len(frames) - 2 * lag + 1
        between, within, loud = (_sums(values, lag)[:count] for values in (changes[lag], changes[lag // 2], is_loud))
        ratios = np.where(loud > lag / 3, between / (within + 1e-3 * lag), np.inf)
        if ratios.min() < best:
            best, start = ratios.min(), int(ratios.argmin())
    return None if start is None else start * mel.HOP_SAMPLES / mel.SAMPLE_RATE


def _sums(values: np.ndarray, length: int) -> np.ndarray:
    totals = np.append(0, np.cumsum(values, dtype=np.float64))
    sums: np.ndarray = totals[length:] - totals[:-length]
    return sums
