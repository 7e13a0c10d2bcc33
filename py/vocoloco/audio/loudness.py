"""Loudness as ITU-R BS.1770 defines it, and a limiter. Both work on a stream of blocks."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.types.arrays import Floats, round_up

# The standard's two filters, as numerators and denominators at 48 kHz: a shelf for the head, and a high-pass.
_K_WEIGHTING = (
    ((1.53512485958697, -2.69169618940638, 1.19839281085285), (1, -1.69065929318241, 0.73248077421585)),
    ((1, -2, 1), (1, -1.99004745483398, 0.99007225036621)),
)
_OFFSET_DB = -0.691
_ABSOLUTE_GATE_LUFS, _RELATIVE_GATE_DB = -70, -10
_STEP_SECONDS, _STEPS_PER_BLOCK = 0.1, 4
_FFT_SAMPLES = 1 << 16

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
        self._powers: list[float] = []

    def add(self, samples: Floats) -> None:
        held, step = np.concatenate([self._held, samples]), self._step
        while len(held) >= 2 * step:
            stop = min(len(held), _FFT_SAMPLES) // step * step
            weighted = np.fft.irfft(np.fft.rfft(held[:stop], _FFT_SAMPLES) * _response(self._rate))[step:stop]
            self._powers += np.square(weighted).reshape(-1, step).mean(axis=1).tolist()
            held = held[stop - step :]
        self._held = held

    def loudness(self) -> float | None:
        """In LUFS. None for silence."""
        if not self._powers:
            return None
        blocks = sliding_window_view(self._powers, min(_STEPS_PER_BLOCK, len(self._powers))).mean(axis=1)
        blocks = blocks[blocks > 10 ** ((_ABSOLUTE_GATE_LUFS - _OFFSET_DB) / 10)]
        if len(blocks) == 0:
            return None
        return float(_OFFSET_DB + 10 * np.log10(blocks[blocks > blocks.mean() * 10 ** (_RELATIVE_GATE_DB / 10)].mean()))


@cache
def _response(sample_rate: int) -> np.ndarray:
    delay = np.exp(-2j * np.pi * np.fft.rfftfreq(_FFT_SAMPLES, 1 / sample_rate) / 48_000)
    responses = [np.polyval(top[::-1], delay) / np.polyval(bottom[::-1], delay) for top, bottom in _K_WEIGHTING]
    response: np.ndarray = np.prod(responses, axis=0).astype(np.complex64)
    return response


def limited(blocks: Iterable[Floats], sample_rate: int) -> Iterator[Floats]:
    """The same samples, turned down smoothly around each peak that would pass CEILING."""
    frame = round(_LIMITER_FRAME_SECONDS * sample_rate)
    context = (2 * _LIMITER_REACH_FRAMES + 2) * frame
    held = np.zeros(context, np.float32)
    for block in blocks:
        held = np.concatenate([held, block])
        if (ready := (len(held) - 2 * context) // frame * frame) > 0:
            yield _limit(held, frame)[context : context + ready]
            held = held[ready:]
    yield _limit(held, frame)[context:]


def _limit(samples: Floats, frame: int) -> Floats:
    peaks = np.abs(np.pad(samples, (0, round_up(len(samples), frame) - len(samples)))).reshape(-1, frame).max(axis=1)
    if peaks.max() <= CEILING:
        return samples
    reach = _LIMITER_REACH_FRAMES
    # Held one frame wider than it is smoothed, so that even between frames no gain exceeds what a peak allows.
    allowed = np.pad(CEILING / np.maximum(peaks, CEILING), 2 * reach + 1, constant_values=1)
    held = sliding_window_view(allowed, 2 * reach + 3).min(axis=1)
    gains = sliding_window_view(held, 2 * reach + 1).mean(axis=1)
    smooth = np.interp(np.arange(len(samples)), (np.arange(len(gains)) + 0.5) * frame, gains)
    result: Floats = samples * smooth.astype(np.float32)
    return result
