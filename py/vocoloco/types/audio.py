"""A mono waveform."""

import io
import wave
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from typing import IO

import numpy as np

from vocoloco.types.arrays import Bytes, Floats
from vocoloco.types.errors import InputError
from vocoloco.types.safe_write import checked_path, replacing

# A WAV file's sizes have 32 bits.
_MAX_WAV_SAMPLES = 2**31 - 2**16


@dataclass(frozen=True, eq=False)
class Audio:
    """Mono float32 samples, nominally between -1 and 1."""

    samples: Floats
    sample_rate: int

    @property
    def duration(self) -> float:
        """In seconds."""
        return len(self.samples) / self.sample_rate

    def between(self, start: float, stop: float) -> "Audio":
        """Internal. The part between two times in seconds."""
        first, last = (max(0, round(seconds * self.sample_rate)) for seconds in (start, stop))
        return Audio(self.samples[first:last], self.sample_rate)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a 16-bit WAV file. If that fails, a file that was there stays as it was."""
        with replacing(checked_path(path)) as file:
            write_wav(self, file)


def well_formed(given: Audio) -> Audio:
    """A caller's, which may hold anything."""
    rate = given.sample_rate
    if not (isinstance(rate, Real) and 1 <= float(rate) < 2**30):
        raise InputError(f"The sample rate is {rate!r}. Give a number such as 24000.")
    with suppress(ValueError):
        samples = np.atleast_1d(np.squeeze(given.samples))
        if samples.ndim == 1 and samples.dtype.kind == "f":
            return Audio(samples.astype(np.float32, copy=False), round(rate))
    raise InputError("The samples are not one channel of floats. Give those, from -1 to 1.")


def write_wav(audio: Audio, file: IO[bytes]) -> None:
    audio = well_formed(audio)
    require_wav_length(len(audio.samples))
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, audio.sample_rate, len(audio.samples), "NONE", ""))
        writer.writeframes(to_pcm(audio.samples))


def read_wav(content: bytes) -> Audio:
    """Only of the kind that `write_wav` makes."""
    with wave.open(io.BytesIO(content)) as reader:
        if (reader.getnchannels(), reader.getsampwidth()) != (1, 2):
            raise ValueError("it is not 16-bit mono")
        return from_pcm(reader.readframes(reader.getnframes()), reader.getframerate())


def require_wav_length(sample_count: float) -> None:
    if sample_count > _MAX_WAV_SAMPLES:
        raise InputError("This is too long for a WAV file, which holds 4 GB. Write it by chapter, or as MP3 or Opus.")


def to_pcm(samples: Floats) -> bytes:
    """16-bit, little-endian."""
    if np.isnan(samples).any():
        raise InputError("The audio has samples that are not numbers (NaN), so it is not written. Make it again.")
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype("<i2").tobytes()


def from_pcm(pcm: Bytes, sample_rate: int) -> Audio:
    return Audio(np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768), sample_rate)


def rms(samples: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(samples))))
