"""Which channel is loudest when, for a call that has one person on each."""

from itertools import pairwise

import numpy as np

from vocoloco.types.arrays import Floats
from vocoloco.types.errors import InputError
from vocoloco.types.transcript import Turn

_STEPS_PER_SECOND = 10
# Every so many samples are enough for a level.
_SAMPLE_STEP = 7
# A channel leads if it has this many times the power of the next, and is this near to its own loudest.
_LEAD, _SPEECH_DECIBELS = 2, 25
_NONE = 255


class ChannelLevels:
    """It keeps two bytes for each tenth of a second: the channel that leads, and how far that is under full scale."""

    def __init__(self) -> None:
        self._leaders, self._decibels, self._seconds = bytearray(), bytearray(), 0.0

    def add(self, frames: Floats, rate: int) -> None:
        self._seconds += len(frames) / rate
        some, steps = frames[::_SAMPLE_STEP, :_NONE], round(self._seconds * _STEPS_PER_SECOND) - len(self._leaders)
        if steps and some.shape[1] > 1:
            starts = np.arange(steps) * len(some) // steps
            powers = np.add.reduceat(np.square(np.clip(np.nan_to_num(some), -1, 1)), starts) * steps / len(some)
            second, first = np.sort(powers)[:, -2:].T
            self._leaders += np.where(first > _LEAD * second, powers.argmax(axis=1), _NONE).astype(np.uint8).tobytes()
            self._decibels += np.abs(10 * np.log10(first + 1e-12)).astype(np.uint8).tobytes()
        else:
            self._leaders += bytes([_NONE]) * steps
            self._decibels += bytes(steps)

    def turns(self) -> list[Turn]:
        leaders, decibels = np.array(self._leaders, np.int16), np.array(self._decibels)
        for channel in set(self._leaders) - {_NONE}:
            own = leaders == channel
            leaders[own & (decibels > np.percentile(decibels[own], 2) + _SPEECH_DECIBELS)] = _NONE
        edges = np.flatnonzero(np.diff(leaders, prepend=-1, append=-1)).tolist()
        runs = [(start, stop, int(leaders[start])) for start, stop in pairwise(edges)]
        turns = [
            Turn(a / _STEPS_PER_SECOND, b / _STEPS_PER_SECOND, channel) for a, b, channel in runs if channel != _NONE
        ]
        if not turns:
            raise InputError(
                "The recording has one channel, or the same sound on each. Tell its speakers apart with auto."
            )
        return turns
