"""Whisper's log-mel spectrogram."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.types.arrays import Floats

SAMPLE_RATE = 16_000
HOP_SAMPLES = 160
_FFT_SAMPLES = 400


def log_mel(samples: Floats, frames: int, bins: int) -> Floats:
    """[frames, bins] for 16 kHz audio, which is padded with silence to fill the frames."""
    padded = np.pad(np.pad(samples, (0, frames * HOP_SAMPLES - len(samples))), _FFT_SAMPLES // 2, mode="reflect")
    windows = sliding_window_view(padded, _FFT_SAMPLES)[::HOP_SAMPLES][:frames]
    spectrum = np.fft.rfft(windows * np.hanning(_FFT_SAMPLES + 1)[:-1])
    power = spectrum.real**2 + spectrum.imag**2
    # Each filter covers a few frequencies. Pyodide has no BLAS, so a dense product is 10 times slower.
    energies = np.stack([(power[:, band] * weights).sum(axis=1) for band, weights in _filters(bins)], axis=1)
    levels = np.log10(np.maximum(energies, 1e-10))
    scaled: Floats = ((np.maximum(levels, levels.max() - 8) + 4) / 4).astype(np.float32)
    return scaled


@cache
def _filters(bins: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Slaney's triangles of equal area: evenly spaced below 1 kHz, and logarithmically above."""
    octave_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / octave_step, bins + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * octave_step))
    frequencies = np.fft.rfftfreq(_FFT_SAMPLES, 1 / SAMPLE_RATE)
    filters = []
    for corners in sliding_window_view(edges, 3):
        triangle = np.interp(frequencies, corners, [0, 2 / (corners[2] - corners[0]), 0])
        filters.append((np.flatnonzero(triangle), triangle[triangle > 0]))
    return filters
