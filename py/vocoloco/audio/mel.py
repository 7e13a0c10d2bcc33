"""Whisper's log-mel spectrogram."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.types.arrays import Floats

SAMPLE_RATE = 16_000
HOP_SAMPLES = 160
_FFT_SAMPLES = 400


class Filter(NamedTuple):
    """It covers a few frequencies. Pyodide has no BLAS, so a dense product is 10 times slower."""

    band: np.ndarray
    weights: np.ndarray

    @staticmethod
    def of(weights: np.ndarray) -> "Filter":
        return Filter(np.flatnonzero(weights), weights[weights > 0])


def filtered(spectrum: np.ndarray, filters: list[Filter]) -> np.ndarray:
    """The power that passes each filter: [frames, filters]."""
    power = spectrum.real**2 + spectrum.imag**2
    return np.stack([(power[:, band] * weights).sum(axis=1) for band, weights in filters], axis=1)


def log_mel(samples: Floats, frames: int, bins: int) -> Floats:
    """[frames, bins] for 16 kHz audio, which is padded with silence to fill the frames."""
    padded = np.pad(np.pad(samples, (0, frames * HOP_SAMPLES - len(samples))), _FFT_SAMPLES // 2, mode="reflect")
    windows = sliding_window_view(padded, _FFT_SAMPLES)[::HOP_SAMPLES][:frames]
    spectrum = np.fft.rfft(windows * np.hanning(_FFT_SAMPLES + 1)[:-1])
    levels = np.log10(np.maximum(filtered(spectrum, _filters(bins)), 1e-10))
    scaled: Floats = ((np.maximum(levels, levels.max() - 8) + 4) / 4).astype(np.float32)
    return scaled


@cache
def _filters(bins: int) -> list[Filter]:
    """Slaney's triangles of equal area: evenly spaced below 1 kHz, and logarithmically above."""
    octave_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / octave_step, bins + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * octave_step))
    frequencies = np.fft.rfftfreq(_FFT_SAMPLES, 1 / SAMPLE_RATE)
    return [
        Filter.of(np.interp(frequencies, corners, [0, 2 / (corners[2] - corners[0]), 0]))
        for corners in sliding_window_view(edges, 3)
    ]
