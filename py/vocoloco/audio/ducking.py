"""Lowers one sound under another. The gain depends only on the time, so any part can be mixed by itself."""

from collections.abc import Iterable

import numpy as np

from vocoloco.types.arrays import Floats

DEPTH_DB = 18
_FALL_SECONDS, _RISE_SECONDS = 0.15, 0.3
# Coming up for less than this would sound like pumping.
_SHORTEST_RETURN_SECONDS = 0.2


class Ducking:
    def __init__(self, spans: Iterable[tuple[float, float]]) -> None:
        """The sound is all the way down from the start to the stop of each span, in seconds."""
        joined: list[tuple[float, float]] = []
        for start, stop in sorted(spans):
            is_near = joined and start - joined[-1][1] < _RISE_SECONDS + _SHORTEST_RETURN_SECONDS + _FALL_SECONDS
            first, last = joined.pop() if is_near else (start, stop)
            joined.append((first, max(last, stop)))
        corners = [(start - _FALL_SECONDS, start, stop, stop + _RISE_SECONDS) for start, stop in joined]
        self._times, self._depths = np.append(-1, corners), np.append(0, np.tile([0, 1, 1, 0], len(joined)))

    def gains(self, first: int, count: int, sample_rate: int) -> Floats:
        depth = np.interp(np.arange(count) / sample_rate + first / sample_rate, self._times, self._depths)
        gains: Floats = (10 ** (-DEPTH_DB / 20 * depth)).astype(np.float32)
        return gains
