"""A mono waveform."""

import wave
from dataclasses import dataclass
from os import PathLike
from typing import IO

import numpy as np

from vocoloco.types.arrays import Bytes, Floats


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
        """Writes a 16-bit WAV file."""
        with open(path, "wb") as file:
            write_wav(self, file)


def write_wav(audio: Audio, file: IO[bytes]) -> None:
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, audio.sample_rate, len(audio.samples), "NONE", ""))
        writer.writeframes(to_pcm(audio.samples))


def to_pcm(samples: Floats) -> bytes:
    """16-bit, little-endian."""
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype("<i2").tobytes()


def from_pcm(pcm: Bytes, sample_rate: int) -> Audio:
    return Audio(np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768), sample_rate)


def rms(samples: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(samples))))
