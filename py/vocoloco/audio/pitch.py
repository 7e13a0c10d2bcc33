"""A speaker's typical pitch, by autocorrelation."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.audio.resample import resample_quickly
from vocoloco.types.audio import Audio

_RATE = 8000
_WINDOW, _HOP = 400, 160
_LOWEST_HERTZ, _HIGHEST_HERTZ = 60, 500
_VOICED_CORRELATION = 0.6
# Under half a second of vowels says more about the intonation than about the speaker.
_FEWEST_FRAMES = 25


def median_pitch(audio: Audio) -> float | None:
    """In hertz. None if too little of the clip is voiced."""
    samples = resample_quickly(audio, _RATE)
    if len(samples) < _WINDOW + _FEWEST_FRAMES * _HOP:
        return None
    frames = sliding_window_view(samples, _WINDOW)[::_HOP]
    correlation = np.fft.irfft(np.abs(np.fft.rfft(frames - frames.mean(axis=1, keepdims=True), 2 * _WINDOW)) ** 2)
    shortest = _RATE // _HIGHEST_HERTZ
    # The overlap shrinks with the lag, which favours the period over its multiples.
    by_lag, energy = correlation[:, shortest : _RATE // _LOWEST_HERTZ], correlation[:, 0]
    is_voiced = (by_lag.max(axis=1) > _VOICED_CORRELATION * energy) & (energy > 0.01 * energy.max())
    if is_voiced.sum() < _FEWEST_FRAMES:
        return None
    return float(_RATE / np.median(shortest + by_lag.argmax(axis=1)[is_voiced]))
