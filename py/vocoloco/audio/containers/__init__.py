"""Opens a file of any format with its tags, cover and chapters. The hosts only compress the sound."""

import io
from base64 import b64encode
from struct import pack
from typing import Any, BinaryIO, cast

from vocoloco.audio.containers.id3 import id3_tag
from vocoloco.audio.containers.m4b import M4bEncoder, M4bFile
from vocoloco.audio.encoding import Encoder, OpenEncoder, PcmEncoder, Tags, WavEncoder
from vocoloco.types.picture import picture_type

_FRONT_COVER = 3


async def open_tagged(
    open_encoder: OpenEncoder,
    file: BinaryIO,
    audio_format: str,
    sample_rate: int,
    tags: Tags,
    bit_rate: int | None = None,
) -> Encoder:
    match audio_format:
        case "pcm":
            return PcmEncoder(file)
        case "wav":
            return WavEncoder(file, sample_rate, tags)
        case "m4b":
            book = M4bFile(file, tags)
            return M4bEncoder(book, await open_encoder(cast(BinaryIO, book), "aac", sample_rate, {}))
        case "mp3":
            rest = cast(BinaryIO, _After(file, file.write(id3_tag(tags))))
            return await open_encoder(rest, "mp3", sample_rate, {}, bit_rate)
    return await open_encoder(file, audio_format, sample_rate, _comments(tags))


def _comments(tags: Tags) -> dict[str, str]:
    comments = {"TITLE": tags.title, "ARTIST": tags.author, "ALBUM": tags.album, "COMMENT": tags.comment}
    comments["TRACKNUMBER"] = str(tags.track or "")
    for number, (start, title) in enumerate(tags.chapters):
        minutes, milliseconds = divmod(round(1000 * start), 60_000)
        comments[f"CHAPTER{number:03}"] = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
        comments[f"CHAPTER{number:03}NAME"] = title
    if tags.cover:
        kind = str(picture_type(tags.cover)).encode()
        # Its description, width, height, depth and colours may all be left as zero.
        head = pack(">2I", _FRONT_COVER, len(kind)) + kind + bytes(20) + pack(">I", len(tags.cover))
        comments["METADATA_BLOCK_PICTURE"] = b64encode(head + tags.cover).decode()
    return {name: text for name, text in comments.items() if text}


class _After(io.RawIOBase):
    """A file from some byte on, since an encoder goes back to what it takes for the start."""

    def __init__(self, file: BinaryIO, start: int) -> None:
        self._file, self._start = file, start

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset + self._start * (whence == io.SEEK_SET), whence) - self._start

    def write(self, data: Any) -> int:
        return self._file.write(data)
