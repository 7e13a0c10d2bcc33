"""Band-limited resampling: of clips with a Hann-windowed sinc, and of streams with the FFT."""

from math import ceil, gcd

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.types.arrays import Floats, ceil_div
from vocoloco.types.audio import Audio

# torchaudio's default. A model that was trained behind that filter gets it.
TORCHAUDIO_ZEROS = 6
_ROLL_OFF = 0.99
_BLOCK_VALUES = 1 << 20
# The stream's filter is flat up to this share of the lower Nyquist frequency, and falls to 0 along a cosine.
_PASS_BAND = 0.95
# Its impulse response has died down to 16-bit noise after this many samples of the lower rate.
_REACH_SAMPLES = 640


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


class Resampler:
    """Resamples a stream in overlapping blocks. The result has no delay, and is the same however the input is cut."""

    def __init__(self, source_rate: int, rate: int) -> None:
        common = gcd(source_rate, rate)
        # A period is the shortest time that holds a whole number of samples at both rates.
        self._step, self._phases = source_rate // common, rate // common
        fewest = min(self._step, self._phases)
        self._margin_periods = ceil_div(_REACH_SAMPLES, fewest)
        self._block_periods = 1 << (ceil_div(16 * _REACH_SAMPLES, fewest) + 2).bit_length()
        frequencies = np.arange(self._block_periods * fewest // 2 + 1) / (self._block_periods * fewest / 2)
        fall = np.clip((frequencies - _PASS_BAND) / (1 - _PASS_BAND), 0, 1)
        self._gains = (np.cos(fall * np.pi / 2) ** 2 * rate / source_rate).astype(np.float32)
        self._pending: Floats = np.zeros(self._margin_periods * self._step, np.float32)

    def push(self, samples: Floats) -> Floats:
        """The output that is final so far. About a second of it is held back."""
        if self._step == self._phases:
            return samples
        self._pending = np.concatenate([self._pending, samples], dtype=np.float32)
        size, margin = self._block_periods * self._step, self._margin_periods * self._phases
        outputs: list[np.ndarray] = [np.empty(0, np.float32)]
        while len(self._pending) >= size:
            spectrum = np.fft.rfft(self._pending[:size])[: len(self._gains)] * self._gains
            outputs.append(np.fft.irfft(spectrum, self._block_periods * self._phases)[margin:-margin])
            self._pending = self._pending[size - 2 * self._margin_periods * self._step :]
        return np.concatenate(outputs)

    def flush(self) -> Floats:
        """The rest. A new stream may follow."""
        owed = ceil_div((len(self._pending) - self._margin_periods * self._step) * self._phases, self._step)
        rest = self.push(np.zeros(self._block_periods * self._step, np.float32))[:owed]
        self._pending = np.zeros(self._margin_periods * self._step, np.float32)
        return rest


def resample_quickly(audio: Audio, rate: int) -> Floats:
    """For any length, where no upstream filter has to be matched."""
    resampler = Resampler(audio.sample_rate, rate)
    return np.concatenate([resampler.push(audio.samples), resampler.flush()])
