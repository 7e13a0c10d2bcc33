"""Band-limited resampling with a Hann-windowed sinc."""

from math import ceil, gcd

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.arrays import Floats, ceil_div
from vocoloco.audio.clip import Audio

# torchaudio's default. A model that was trained behind that filter gets it.
TORCHAUDIO_ZEROS = 6
_ROLL_OFF = 0.99
_BLOCK_VALUES = 1 << 20


def resample(audio: Audio, rate: int, zeros: int = 24) -> Floats:
    """`zeros` is how many of the sinc's zero crossings the window spans on each side."""
    if audio.sample_rate == rate:
        return audio.samples
    common = gcd(audio.sample_rate, rate)
    step, phases = audio.sample_rate // common, rate // common
    cutoff = _ROLL_OFF * min(1, phases / step)
    reach = ceil(zeros / cutoff)

    offsets = np.arange(-reach, reach + 2) - np.arange(phases)[:, None] / phases
    crossings = np.clip(offsets * cutoff, -zeros, zeros)
    filters = (cutoff * np.sinc(crossings) * np.cos(crossings * np.pi / (2 * zeros)) ** 2).astype(np.float32)

    windows = sliding_window_view(np.pad(audio.samples, (reach, reach + 1)), filters.shape[1])
    output = np.empty(ceil_div(len(audio.samples) * phases, step), np.float32)
    block = _BLOCK_VALUES // filters.shape[1]
    for start in range(0, len(output), block):
        # Explicitly 64-bit, because NumPy's integers have 32 bits in Pyodide.
        sample, phase = np.divmod(np.arange(start, min(start + block, len(output)), dtype=np.int64) * step, phases)
        output[start : start + block] = np.einsum("nt,nt->n", windows[sample], filters[phase])
    return output
