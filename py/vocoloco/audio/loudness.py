"""Loudness as ITU-R BS.1770 defines it, and a limiter. Both work on a stream of blocks."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.types.arrays import Floats, ceil_div

# The standard's two filters, as numerators and denominators at 48 kHz: a shelf for the head, and a high-pass.
_K_WEIGHTING = (
    ((1.53512485958697, -2.69169618940638, 1.19839281085285), (1, -1.69065929318241, 0.73248077421585)),
    ((1, -2, 1), (1, -1.99004745483398, 0.99007225036621)),
)
_OFFSET_DB = -0.691
_ABSOLUTE_GATE_LUFS, _RELATIVE_GATE_DB = -70, -10
_STEP_SECONDS, _STEPS_PER_BLOCK = 0.1, 4
_FFT_SAMPLES = 1 << 16
_BINS_PER_DB, _BINS = 50, 4000

# Leaves room for the peaks between samples, and for those that lossy coding adds.
CEILING = 10 ** (-2 / 20)
_LIMITER_FRAME_SECONDS = 0.002
_LIMITER_REACH_FRAMES = 8


class Meter:
    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._step = round(_STEP_SECONDS * sample_rate)
        # What comes before the next step. The filters have forgotten anything older than one step.
        self._held = np.zeros(self._step, np.float32)
        self._recent = np.empty(0)
        # The count and the total power of the blocks at each level, which takes the same memory at any length.
        self._counts, self._totals = np.zeros((2, _BINS))

    def add(self, samples: Floats) -> None:
        held, step = np.concatenate([self._held, samples]), self._step
        while len(held) >= 2 * step:
            stop = min(len(held), _FFT_SAMPLES) // step * step
            weighted = np.fft.irfft(np.fft.rfft(held[:stop], _FFT_SAMPLES) * _response(self._rate))[step:stop]
            powers = np.concatenate([self._recent, np.square(weighted).reshape(-1, step).mean(axis=1)])
            if len(powers) >= _STEPS_PER_BLOCK:
                self._count(sliding_window_view(powers, _STEPS_PER_BLOCK).mean(axis=1))
            held, self._recent = held[stop - step :], powers[1 - _STEPS_PER_BLOCK :]
        self._held = held

    def loudness(self) -> float | None:
        """In LUFS. None for silence."""
        if not self._counts.any() and len(self._recent):  # it may be shorter than a block
            self._count(self._recent.mean(keepdims=True))
        if not self._counts.any():
            return None
        gate = self._totals.sum() / self._counts.sum() * 10 ** (_RELATIVE_GATE_DB / 10)
        kept = self._totals > gate * self._counts
        return float(_OFFSET_DB + 10 * np.log10(self._totals[kept].sum() / self._counts[kept].sum()))

    def _count(self, blocks: np.ndarray) -> None:
        blocks = blocks[blocks > 10 ** ((_ABSOLUTE_GATE_LUFS - _OFFSET_DB) / 10)]
        levels = _OFFSET_DB + 10 * np.log10(blocks) - _ABSOLUTE_GATE_LUFS
        bins = np.minimum(levels * _BINS_PER_DB, _BINS - 1).astype(int)
        np.add.at(self._counts, bins, 1)
        np.add.at(self._totals, bins, blocks)


class RmsMeter:
    """Unweighted and ungated, as audiobook shops measure."""

    def __init__(self) -> None:
        self.peak = self._energy = 0.0
        self._count = 0

    def add(self, samples: Floats) -> None:
        self._energy += float(np.square(samples, dtype=np.float64).sum())
        self._count += len(samples)
        self.peak = max(self.peak, float(np.abs(samples).max(initial=0)))

    def loudness(self) -> float | None:
        """In dB of full scale. None for silence."""
        return float(10 * np.log10(self._energy / self._count)) if self._energy else None


@cache
def _response(sample_rate: int) -> np.ndarray:
    delay = np.exp(-2j * np.pi * np.fft.rfftfreq(_FFT_SAMPLES, 1 / sample_rate) / 48_000)
    responses = [np.polyval(top[::-1], delay) / np.polyval(bottom[::-1], delay) for top, bottom in _K_WEIGHTING]
    response: np.ndarray = np.prod(responses, axis=0).astype(np.complex64)
    return response


class Limiter:
    """Turns a stream down smoothly around each peak that would pass the ceiling, in all of its channels alike."""

    def __init__(self, sample_rate: int, ceiling: float = CEILING, channels: tuple[int, ...] = ()) -> None:
        self._frame, self._ceiling = round(_LIMITER_FRAME_SECONDS * sample_rate), ceiling
        self._context = (2 * _LIMITER_REACH_FRAMES + 2) * self._frame
        self._held: Floats = np.zeros((self._context, *channels), np.float32)

    def push(self, block: Floats) -> Floats:
        held, context = np.concatenate([self._held, block]), self._context
        ready = max(0, (len(held) - 2 * context) // self._frame * self._frame)
        self._held = held[ready:]
        return _limit(held, self._frame, self._ceiling)[context : context + ready]

    def flush(self) -> Floats:
        return _limit(self._held, self._frame, self._ceiling)[self._context :]


def limited(blocks: Iterable[Floats], sample_rate: int, ceiling: float = CEILING) -> Iterator[Floats]:
    limiter = Limiter(sample_rate, ceiling)
    yield from map(limiter.push, blocks)
    yield limiter.flush()


def _limit(samples: Floats, frame: int, ceiling: float) -> Floats:
    frames = ceil_div(len(samples), frame)
    peaks = np.abs(np.pad(samples.ravel(), (0, frames * frame * samples[0].size - samples.size))).reshape(frames, -1)
    peaks = peaks.max(axis=1)
    if peaks.max() <= ceiling:
        return samples
    reach = _LIMITER_REACH_FRAMES
    # Held one frame wider than it is smoothed, so that even between frames no gain exceeds what a peak allows.
    allowed = np.pad(ceiling / np.maximum(peaks, ceiling), 2 * reach + 1, constant_values=1)
    held = sliding_window_view(allowed, 2 * reach + 3).min(axis=1)
    gains = sliding_window_view(held, 2 * reach + 1).mean(axis=1)
    smooth = np.interp(np.arange(len(samples)), (np.arange(len(gains)) + 0.5) * frame, gains)
    result: Floats = (samples.T * smooth.astype(np.float32)).T
    return result
