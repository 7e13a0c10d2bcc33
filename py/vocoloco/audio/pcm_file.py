"""A recording of any length as 16 kHz, 16-bit mono, in a file, so that any part can be read exactly and at once."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from io import BytesIO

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
class AudioStream:
    """A file that a host is decoding. The pieces' rate may change. `seconds` is the container's claim, if any."""

    pieces: AsyncIterator[Audio]
    seconds: float | None


class PcmFile:
    def __init__(self, file: ByteFile) -> None:
        self._file = file

    @staticmethod
    def of(audio: Audio) -> "PcmFile":
        pcm_file = PcmFile(PythonFile(BytesIO()))
        pcm_file.append(audio)
        return pcm_file

    @property
    def duration(self) -> float:
        return self._file.size() / _BYTES_PER_SECOND

    def excerpt(self, start: float, stop: float) -> Audio:
        """Between two times in seconds. It is shorter where the recording ends first."""
        first, last = (max(0, round(seconds * SAMPLE_RATE)) for seconds in (start, min(stop, self.duration)))
        return from_pcm(self._file.read(2 * first, 2 * max(0, last - first)), SAMPLE_RATE)

    def append(self, audio: Audio) -> None:
        _require_within_limit(self.duration + audio.duration)
        self._write(resample_quickly(audio, SAMPLE_RATE))

    async def record(self, decoding: AudioStream, report: OnFraction) -> None:
        """Appends a whole file, holding only a few seconds of it at a time."""
        before = self.duration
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


def _require_within_limit(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"The recording lasts more than {MAX_HOURS} hours, which is the limit. Cut it into parts.")
