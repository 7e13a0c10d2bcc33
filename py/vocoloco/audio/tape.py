"""A recording of any length as 16 kHz, 16-bit mono, in a file, so that any part can be read exactly and at once."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from vocoloco.arrays import Bytes
from vocoloco.audio.clip import Audio, from_pcm, to_pcm
from vocoloco.audio.resample import resample
from vocoloco.progress import OnFraction

SAMPLE_RATE = 16_000
_BYTES_PER_SECOND = 2 * SAMPLE_RATE


class ByteFile(Protocol):
    def size(self) -> int: ...

    def read(self, offset: int, size: int) -> Bytes: ...

    def write(self, offset: int, data: Bytes) -> None: ...


@dataclass(frozen=True)
class Decoding:
    """A file that a host is decoding. `seconds` is what its container claims, if anything."""

    pieces: AsyncIterator[Audio]
    seconds: float | None


class MemoryFile:
    def __init__(self) -> None:
        self._content = bytearray()

    def size(self) -> int:
        return len(self._content)

    def read(self, offset: int, size: int) -> Bytes:
        return self._content[offset : offset + size]

    def write(self, offset: int, data: Bytes) -> None:
        self._content[offset : offset + len(data)] = data


class Tape:
    def __init__(self, file: ByteFile) -> None:
        self._file = file

    @staticmethod
    def of(audio: Audio) -> "Tape":
        tape = Tape(MemoryFile())
        tape.append(audio)
        return tape

    @property
    def duration(self) -> float:
        return self._file.size() / _BYTES_PER_SECOND

    def excerpt(self, start: float, stop: float) -> Audio:
        """Between two times in seconds. It is shorter where the tape ends first."""
        first, last = (max(0, round(seconds * SAMPLE_RATE)) for seconds in (start, min(stop, self.duration)))
        return from_pcm(self._file.read(2 * first, 2 * max(0, last - first)), SAMPLE_RATE)

    def append(self, audio: Audio) -> None:
        self._file.write(self._file.size(), to_pcm(resample(audio, SAMPLE_RATE)))

    async def record(self, decoding: Decoding, report: OnFraction) -> None:
        pieces = [piece async for piece in decoding.pieces]
        self.append(Audio(np.concatenate([piece.samples for piece in pieces]), pieces[0].sample_rate))
        report(1)
