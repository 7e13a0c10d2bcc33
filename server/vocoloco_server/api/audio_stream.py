"""Speech as the bytes of a file, a segment at a time."""

import io
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import closing

from vocoloco.audio.encoding import Encoder, Tags, WavEncoder, open_ended_wav_header
from vocoloco.hosts.native.encoder import FfmpegEncoder
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import to_pcm


async def encoded(
    pieces: AsyncIterator[Floats], audio_format: str, sample_rate: int, *, is_streamed: bool
) -> AsyncGenerator[bytes]:
    """Streamed, there is a chunk for each piece. Otherwise there is one, whose header can state its length."""
    file = _Pipe() if is_streamed else io.BytesIO()
    with closing(_encoder(file, audio_format, sample_rate)) as encoder:
        async for samples in pieces:
            await encoder.write(samples)
            if isinstance(file, _Pipe):
                yield file.drain()
        await encoder.finish()
    yield file.getvalue()


def _encoder(file: io.BytesIO, audio_format: str, sample_rate: int) -> Encoder:
    if audio_format == "wav" and file.seekable():
        return WavEncoder(file, sample_rate, Tags())
    if audio_format == "wav":
        file.write(open_ended_wav_header(sample_rate))
    return (
        _PcmEncoder(file) if audio_format in ("wav", "pcm") else FfmpegEncoder(file, audio_format, sample_rate, Tags())
    )


class _Pipe(io.BytesIO):
    def seekable(self) -> bool:
        return False

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


class _PcmEncoder:
    def __init__(self, file: io.BytesIO) -> None:
        self._file = file

    async def write(self, samples: Floats) -> None:
        self._file.write(to_pcm(samples))

    async def finish(self) -> None:
        pass

    def close(self) -> None:
        pass
