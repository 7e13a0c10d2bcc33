"""Kaldi's log filter bank, as CAM++ was trained on it."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.audio.mel import HOP_SAMPLES, SAMPLE_RATE, Filter, filtered
from vocoloco.types.arrays import Floats

BINS = 80
_FRAME_SAMPLES, _FFT_SAMPLES = 400, 512
_PRE_EMPHASIS, _LOWEST_HERTZ = 0.97, 20


def filter_bank(samples: Floats) -> Floats:
    """[frames, bins], less each bin's mean."""
    frames = sliding_window_view(samples, _FRAME_SAMPLES)[::HOP_SAMPLES]
    frames = frames - frames.mean(axis=1, keepdims=True)
    emphasised = frames - _PRE_EMPHASIS * np.hstack([frames[:, :1], frames[:, :-1]])
    spectrum = np.fft.rfft(emphasised * np.hanning(_FRAME_SAMPLES) ** 0.85, _FFT_SAMPLES)
    levels = np.log(np.maximum(filtered(spectrum, _filters()), np.finfo(np.float32).eps))
    centred: Floats = (levels - levels.mean(axis=0)).astype(np.float32)
    return centred


@cache
def _filters() -> list[Filter]:
    mels = np.log1p(np.fft.rfftfreq(_FFT_SAMPLES, 1 / SAMPLE_RATE) / 700)
    edges = np.linspace(np.log1p(_LOWEST_HERTZ / 700), mels[-1], BINS + 2)
    return [Filter.of(np.interp(mels, corners, [0, 1, 0])) for corners in sliding_window_view(edges, 3)]
