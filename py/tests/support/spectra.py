"""Compares speech whose waveforms cannot match, because it is made from angles that wrap."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_WINDOW, _HOP, _BANDS, _RANGE_DB = 1024, 256, 80, 80


def log_mel_gap(actual, expected, sample_rate):
    """The mean difference in dB. What is more than 80 dB under the expected peak counts as that quiet."""
    ours, theirs = _levels(expected, sample_rate), _levels(actual, sample_rate)
    floor = ours.max() - _RANGE_DB
    return float(np.abs(np.maximum(ours, floor) - np.maximum(theirs, floor)).mean())


def _levels(samples, sample_rate):
    windows = sliding_window_view(np.pad(samples, _WINDOW // 2), _WINDOW)[::_HOP]
    power = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW + 1)[:-1])) ** 2
    mels = np.log1p(np.fft.rfftfreq(_WINDOW, 1 / sample_rate) / 700)
    corners = sliding_window_view(np.linspace(0, mels[-1], _BANDS + 2), 3)
    filters = np.array([np.interp(mels, three, [0, 1, 0]) for three in corners])
    return 10 * np.log10(np.maximum(power @ filters.T, 1e-20))
