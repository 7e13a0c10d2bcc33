"""Writing audio files. WAV is written here; each host supplies the compressed formats."""

import struct
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import BinaryIO, Protocol

from vocoloco.types.arrays import Floats
from vocoloco.types.audio import to_pcm

SYNTHETIC = "Synthetic speech, made with VocoLoco"
# A WAV file's sizes have 32 bits.
MAX_WAV_SAMPLES = 2**31 - 2**16


@dataclass(frozen=True)
class Tags:
    title: str = ""
    comment: str = SYNTHETIC


class Encoder(Protocol):
    """Writes one mono file as its samples arrive."""

    async def write(self, samples: Floats) -> None: ...

    async def finish(self) -> None: ...

    def close(self) -> None:
        """Frees what it holds, whether or not it finished. The file stays open."""


# Takes a file, the suffix of a format, and a sample rate.
OpenEncoder = Callable[[BinaryIO, str, int, Tags], Awaitable[Encoder]]


class WavEncoder:
    def __init__(self, file: BinaryIO, sample_rate: int, tags: Tags) -> None:
        self._file = file
        self._rate = sample_rate
        self._tags = tags
        self._pcm_bytes = 0
        file.write(wav_header(sample_rate, 0))

    async def write(self, samples: Floats) -> None:
        self._pcm_bytes += self._file.write(to_pcm(samples))

    async def finish(self) -> None:
        # The tags come last, for the sake of readers that expect the samples after 44 bytes.
        fields = {b"INAM": self._tags.title, b"ICMT": self._tags.comment}
        info = b"".join(_chunk(name, text.encode() + b"\0") for name, text in fields.items() if text)
        tag_bytes = self._file.write(_chunk(b"LIST", b"INFO" + info))
        self._file.seek(0)
        self._file.write(wav_header(self._rate, self._pcm_bytes, tag_bytes))

    def close(self) -> None:
        pass


def wav_header(sample_rate: int, pcm_bytes: int, trailing_bytes: int = 0) -> bytes:
    form = _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, sample_rate, 2 * sample_rate, 2, 16))
    size = struct.pack("<I", 36 + pcm_bytes + trailing_bytes)
    return b"RIFF" + size + b"WAVE" + form + b"data" + struct.pack("<I", pcm_bytes)


def open_ended_wav_header(sample_rate: int) -> bytes:
    """For a stream. Readers take the largest size to mean "until the end"."""
    header, unknown = wav_header(sample_rate, 0), b"\xff" * 4
    return header[:4] + unknown + header[8:-4] + unknown


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)
