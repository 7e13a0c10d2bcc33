"""Silero VAD for 16 kHz. A row is a chunk of 32 ms, with its four frames side by side."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.types.arrays import Floats
from vocoloco.weights.loaded import Weights

CHUNK_SAMPLES, CHUNK_FRAMES = 512, 4
STRIDES = (1, 2, 2, 1)
_CONTEXT_SAMPLES, _FFT_SAMPLES, _HOP_SAMPLES = 64, 256, 128


def spectra(samples: Floats) -> Floats:
    """[chunks, frames x 129] magnitudes. A chunk has the samples before it in front, and its own mirrored behind."""
    padded = np.pad(samples, (_CONTEXT_SAMPLES, -len(samples) % CHUNK_SAMPLES))
    chunks = sliding_window_view(padded, _CONTEXT_SAMPLES + CHUNK_SAMPLES)[::CHUNK_SAMPLES]
    mirrored = np.pad(chunks, ((0, 0), (0, _CONTEXT_SAMPLES)), mode="reflect")
    frames = sliding_window_view(mirrored, _FFT_SAMPLES, axis=1)[:, ::_HOP_SAMPLES]
    magnitudes: Floats = np.abs(np.fft.rfft(frames * np.hanning(_FFT_SAMPLES + 1)[:-1].astype(np.float32)))
    return magnitudes.reshape(len(chunks), -1)


def speech_chances(w: Weights, x: Tensor) -> Tensor:
    """Spectra to [chunks, 1]. A convolution reaches only within its chunk, so it is one banded matrix over a row."""
    segments, x = x.segments, x.holding(None)
    for layer in range(len(STRIDES)):
        x = ops.linear(x, w.matrix(f"conv{layer + 1}"), "relu")
    x = ops.lstm(x.holding(segments), w.matrix("inputs"), w.matrix("recurrent")).holding(None)
    return ops.linear(ops.activate(x, "relu"), w.matrix("final_conv"), "sigmoid")
