"""A mono waveform."""

import wave
from dataclasses import dataclass
from os import PathLike

import numpy as np

from vocoloco.arrays import Bytes, Floats
from vocoloco.errors import InputError

_LOWEST_RATE, _HIGHEST_RATE = 4_000, 384_000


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
        with open(path, "wb") as file, wave.open(file, "wb") as writer:
            writer.setparams((1, 2, self.sample_rate, len(self.samples), "NONE", ""))
            writer.writeframes(to_pcm(self.samples))


def to_pcm(samples: Floats) -> bytes:
    """16-bit, little-endian."""
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype("<i2").tobytes()


def from_pcm(pcm: Bytes, sample_rate: int) -> Audio:
    return Audio(np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768), sample_rate)


def mix_down(channels: Floats, sample_rate: int) -> Audio:
    """Averages [channels, samples]. If that cancels the sound, takes the strongest channel instead."""
    if channels.size == 0:
        raise InputError("The recording holds no sound. Choose another file, or record again.")
    if not np.isfinite(channels).all():
        raise InputError("The recording has samples that are not numbers. Export it again.")
    if not _LOWEST_RATE <= sample_rate <= _HIGHEST_RATE:
        raise InputError(f"The sample rate of {sample_rate} Hz is outside 4 to 384 kHz. Export the recording again.")
    mixed, strongest = channels.mean(axis=0), max(channels, key=rms)
    return Audio(strongest if rms(mixed) < 0.1 * rms(strongest) else mixed, sample_rate)


def rms(samples: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(samples))))
