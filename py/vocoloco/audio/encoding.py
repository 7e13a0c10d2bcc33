"""Writing audio files. WAV is written here; each host supplies the compressed formats."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import BinaryIO, Protocol

from vocoloco.types.arrays import Floats
from vocoloco.types.audio import to_pcm

SYNTHETIC = "Synthetic speech, made with VocoLoco"
# What readers take the largest size to mean.
_UNTIL_THE_END = 2**32 - 1


@dataclass(frozen=True)
class Tags:
    title: str = ""
    comment: str = SYNTHETIC
    author: str = ""
    # For a file that has one chapter: the book's title, and its own place in that, from 1.
    album: str = ""
    track: int = 0
    cover: bytes | None = None
    # Each one's start in seconds, and its title.
    chapters: tuple[tuple[float, str], ...] = ()
    seconds: float = 0.0


class Encoder(Protocol):
    """Writes one mono file as its samples arrive."""

    async def write(self, samples: Floats) -> None: ...

    async def finish(self) -> None: ...

    def close(self) -> None:
        """Frees what it holds, whether or not it finished. The file stays open."""


class OpenEncoder(Protocol):
    async def __call__(
        self,
        file: BinaryIO,
        audio_format: str,
        sample_rate: int,
        comments: Mapping[str, str],
        bit_rate: int | None = None,
    ) -> Encoder:
        """A host's, for a compressed format. `comments` are its tags, by their names in Ogg."""


class PcmEncoder:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._pcm_bytes = 0

    async def write(self, samples: Floats) -> None:
        self._pcm_bytes += self._file.write(to_pcm(samples))

    async def finish(self) -> None:
        pass

    def close(self) -> None:
        pass


class WavEncoder(PcmEncoder):
    """A file that cannot seek gets a stream, which has no tags and whose header does not state its length."""

    def __init__(self, file: BinaryIO, sample_rate: int, tags: Tags) -> None:
        super().__init__(file)
        self._rate = sample_rate
        self._tags = tags
        self._write_header(_UNTIL_THE_END, _UNTIL_THE_END)

    async def finish(self) -> None:
        if not self._file.seekable():
            return
        # The tags come last, for the sake of readers that expect the samples after 44 bytes.
        fields = {b"INAM": self._tags.title, b"IART": self._tags.author, b"ICMT": self._tags.comment}
        info = b"".join(_chunk(name, text.encode() + b"\0") for name, text in fields.items() if text)
        tag_bytes = self._file.write(_chunk(b"LIST", b"INFO" + info))
        self._file.seek(0)
        self._write_header(36 + self._pcm_bytes + tag_bytes, self._pcm_bytes)

    def _write_header(self, riff_bytes: int, pcm_bytes: int) -> None:
        form = _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, self._rate, 2 * self._rate, 2, 16))
        riff, data = b"RIFF" + struct.pack("<I", riff_bytes), b"data" + struct.pack("<I", pcm_bytes)
        self._file.write(riff + b"WAVE" + form + data)


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)
