"""Speech as the bytes of a file, a segment at a time."""

import io
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import closing

from vocoloco.audio.containers import open_tagged
from vocoloco.audio.encoding import Tags
from vocoloco.hosts.native.encoder import open_encoder
from vocoloco.types.arrays import Floats


async def encoded(
    pieces: AsyncIterator[Floats], audio_format: str, sample_rate: int, *, is_streamed: bool
) -> AsyncGenerator[bytes]:
    """Streamed, there is a chunk for each piece. Otherwise there is one, whose header can state its length."""
    file = _Pipe() if is_streamed else io.BytesIO()
    with closing(await open_tagged(open_encoder, file, audio_format, sample_rate, Tags())) as encoder:
        async for samples in pieces:
            await encoder.write(samples)
            if isinstance(file, _Pipe):
                yield file.drain()
        await encoder.finish()
    yield file.getvalue()


class _Pipe(io.BytesIO):
    def seekable(self) -> bool:
        return False

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written
