"""Lays clips on a timeline. Only the clips that are sounding are in memory, however long it is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vocoloco.audio.resample import resample_quickly
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio

_BLOCK_SECONDS = 5


@dataclass(frozen=True)
class Placement:
    start: float
    read: Callable[[], Audio]
    gain: float = 1.0


def mixed(placements: Iterable[Placement], seconds: float, sample_rate: int) -> Iterator[Floats]:
    """Blocks that add up to `seconds`. The clips come in order, and each is placed by its own time."""
    waiting = iter(placements)
    placement = next(waiting, None)
    length, size = round(seconds * sample_rate), _BLOCK_SECONDS * sample_rate
    sounding: list[tuple[int, Floats]] = []
    for first in range(0, length, size):
        block = np.zeros(min(size, length - first), np.float32)
        while placement and (start := round(placement.start * sample_rate)) < first + len(block):
            sounding.append((start, np.float32(placement.gain) * resample_quickly(placement.read(), sample_rate)))
            placement = next(waiting, None)
        for start, samples in sounding:
            part = samples[max(0, first - start) : first + len(block) - start]
            block[max(0, start - first) :][: len(part)] += part
        sounding = [(start, samples) for start, samples in sounding if start + len(samples) > first + size]
        yield block
