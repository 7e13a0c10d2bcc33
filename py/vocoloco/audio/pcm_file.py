"""A recording of any length as 16 kHz, 16-bit mono, in a file, so that any part can be read exactly and at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from io import BytesIO

from vocoloco.audio.channels import ChannelLevels
from vocoloco.audio.downmix import NO_SOUND
from vocoloco.audio.resample import Resampler, resample_quickly
from vocoloco.storage.store import ByteFile, PythonFile
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio, from_pcm, to_pcm
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction

SAMPLE_RATE = 16_000
# 1.4 GB of PCM, whose offsets fit the 32-bit integers of Pyodide.
MAX_HOURS = 12
_BYTES_PER_SECOND = 2 * SAMPLE_RATE
# Only the progress bar of a file without a duration depends on this guess.
_TYPICAL_SECONDS = 600


@dataclass(frozen=True)
class Track:
    title: str
    is_read: bool


@dataclass(frozen=True)
class AudioStream:
    """A file that a host is decoding. The pieces' rate may change. `seconds` is the container's claim, if any."""

    pieces: AsyncIterator[Audio]
    seconds: float | None
    tracks: tuple[Track, ...] = ()
    # It grows as the pieces are taken.
    channels: ChannelLevels = field(default_factory=ChannelLevels)


class PcmFile:
    def __init__(self, file: ByteFile) -> None:
        self._file = file
        # Known only where the file was recorded, since it holds one channel.
        self.channels = ChannelLevels()
        self._reading: asyncio.Task[None] | None = None
        self._claimed_seconds = 0.0
        self._has_grown = asyncio.Event()

    @staticmethod
    def of(audio: Audio) -> "PcmFile":
        pcm_file = PcmFile(PythonFile(BytesIO()))
        pcm_file.append(audio)
        return pcm_file

    @property
    def duration(self) -> float:
        return self._file.size() / _BYTES_PER_SECOND

    @property
    def is_being_read(self) -> bool:
        """Whether `reading` has more to add, or has failed."""
        return bool(self._reading and (not self._reading.done() or self._reading.exception()))

    @property
    def expected_seconds(self) -> float:
        if not self.is_being_read:
            return self.duration
        return max(self._claimed_seconds, self.duration) if self._claimed_seconds else self.duration + _TYPICAL_SECONDS

    async def reach(self, seconds: float) -> None:
        """Waits until it is that long, or is whole. It raises what went wrong in reading it."""
        while self._reading and not self._reading.done() and self.duration < seconds:
            self._has_grown.clear()
            await self._has_grown.wait()
        if self._reading and self._reading.done():
            self._reading.result()

    @asynccontextmanager
    async def reading(self, decoding: AudioStream, report: OnFraction) -> AsyncIterator[None]:
        """Records in the background, so that the start can be used while the rest is decoded."""
        self._claimed_seconds, self._reading = decoding.seconds or 0, asyncio.create_task(self.record(decoding, report))
        self._reading.add_done_callback(lambda _: self._has_grown.set())
        try:
            yield
        finally:
            reading, self._reading = self._reading, None
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)

    def excerpt(self, start: float, stop: float) -> Audio:
        """Between two times in seconds. It is shorter where the recording ends first."""
        first, last = (max(0, round(seconds * SAMPLE_RATE)) for seconds in (start, min(stop, self.duration)))
        return from_pcm(self._file.read(2 * first, 2 * max(0, last - first)), SAMPLE_RATE)

    def append(self, audio: Audio) -> None:
        _require_within_limit(self.duration + audio.duration)
        self._write(resample_quickly(audio, SAMPLE_RATE))

    async def record(self, decoding: AudioStream, report: OnFraction) -> None:
        """Appends a whole file, holding only a few seconds of it at a time."""
        before, self.channels = self.duration, decoding.channels
        _require_within_limit(before + (decoding.seconds or 0))
        rate, resampler = SAMPLE_RATE, Resampler(SAMPLE_RATE, SAMPLE_RATE)
        async for piece in decoding.pieces:
            if piece.sample_rate != rate:
                self._write(resampler.flush())
                rate, resampler = piece.sample_rate, Resampler(piece.sample_rate, SAMPLE_RATE)
            self._write(resampler.push(piece.samples))
            _require_within_limit(self.duration)
            done = self.duration - before
            report(min(done / (decoding.seconds or done + _TYPICAL_SECONDS), 0.99))
        self._write(resampler.flush())
        if self.duration == before:
            raise InputError(NO_SOUND)
        report(1)

    def _write(self, samples: Floats) -> None:
        if len(samples):
            self._file.write(self._file.size(), to_pcm(samples))
            self._has_grown.set()


def _require_within_limit(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"The recording lasts more than {MAX_HOURS} hours, which is the limit. Cut it into parts.")
