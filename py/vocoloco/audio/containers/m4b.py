"""Packs a stream of AAC into an MP4 audiobook (ISO 14496-12). No library that runs in the page writes its chapters."""

import io
from array import array
from collections.abc import Iterator
from struct import pack
from typing import Any, BinaryIO

import numpy as np

from vocoloco.audio.containers.mp4 import IDENTITY, box, media, table, text_tables, track_header
from vocoloco.audio.encoding import Encoder, Tags
from vocoloco.types.arrays import Floats
from vocoloco.types.picture import picture_type

_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000)
_FRAME_SAMPLES, _CHUNK_FRAMES = 1024, 1024
_ADTS_HEADER_BYTES = 7
_AUDIOBOOK = 2
_FILE_TYPE = b"M4B " + bytes(4) + b"M4B M4A mp42isom"
# QuickTime's description of text samples, with the defaults that players expect of a chapter track.
_TEXT_FORMAT = pack(">6xHI", 1, 1) + bytes(26) + pack(">I4sHHB", 13, b"ftab", 1, 1, 0)


class M4bFile(io.RawIOBase):
    """Takes ADTS frames. Each chunk's sizes are kept behind it in the file, so that memory does not grow with it."""

    def __init__(self, file: BinaryIO, tags: Tags) -> None:
        self._file, self._tags = file, tags
        self._data_start = file.write(box(b"ftyp", _FILE_TYPE))
        self._position = self._data_start + file.write(bytes(16))
        self._unread, self._frames = bytearray(), list[bytes]()
        self._chunk_starts, self._table_starts = array("Q"), array("Q")
        self._count = self._rate_index = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        unread = self._unread
        unread += data
        while len(unread) >= _ADTS_HEADER_BYTES and len(unread) >= (size := int.from_bytes(unread[3:6]) >> 5 & 0x1FFF):
            self._rate_index, has_checksum = unread[2] >> 2 & 15, not unread[1] & 1
            self._frames.append(bytes(unread[_ADTS_HEADER_BYTES + 2 * has_checksum : size]))
            del unread[:size]
            if len(self._frames) == _CHUNK_FRAMES:
                self._write_chunk()
        return len(data)

    def finish(self) -> None:
        self._write_chunk()
        file, tags = self._file, self._tags
        titles = [pack(">H", len(text)) + text + box(b"encd", pack(">I", 256)) for text in _titles(tags)]
        titles_start = self._append(b"".join(titles))
        file.seek(self._data_start)
        file.write(pack(">I4sQ", 1, b"mdat", self._position - self._data_start))

        # The table of sizes is the last thing in the file, so the boxes around it only need to know its length.
        table_bytes, milliseconds = 4 * self._count, round(1000 * tags.seconds)
        header = pack(">B3x16xIQIH10x", 1, 1000, milliseconds, 1 << 16, 1 << 8) + IDENTITY + bytes(24) + pack(">I", 3)
        chapters = _chapter_track(tags, titles, titles_start) if titles else b""
        self._append(box(b"moov", box(b"mvhd", header), _metadata(tags), chapters, self._sound(), more=table_bytes))
        for index, start in enumerate(self._table_starts):
            file.seek(start)
            sizes = file.read(2 * min(_CHUNK_FRAMES, self._count - index * _CHUNK_FRAMES))
            self._append(np.frombuffer(sizes, ">u2").astype(">u4").tobytes())

    def _write_chunk(self) -> None:
        if frames := self._frames:
            self._chunk_starts.append(self._append(b"".join(frames)))
            self._table_starts.append(self._append(pack(f">{len(frames)}H", *map(len, frames))))
            self._count, self._frames = self._count + len(frames), []

    def _append(self, data: bytes) -> int:
        start = self._file.seek(self._position)
        self._position += self._file.write(data)
        return start

    def _sound(self) -> bytes:
        rate, chunks, more = _RATES[self._rate_index], len(self._chunk_starts), 4 * self._count
        # AAC's low-complexity profile, in mono.
        config = pack(">BBH", 5, 2, 2 << 11 | self._rate_index << 7 | 1 << 3)
        stream = pack(">BBHB", 3, 25, 1, 0) + pack(">BBBB11x", 4, 17, 0x40, 0x15) + config + pack(">3B", 6, 1, 2)
        entry = box(b"mp4a", pack(">6xH8xHH4xH2x", 1, 1, 16, rate), box(b"esds", bytes(4), stream))
        last = (chunks, self._count - (chunks - 1) * _CHUNK_FRAMES, 1)
        tables = (
            box(b"stsd", pack(">4xI", 1), entry),
            table(b"stts", ">2I", [(self._count, _FRAME_SAMPLES)]),
            table(b"stsc", ">3I", [(1, _CHUNK_FRAMES, 1), last][chunks < 2 :]),
            box(b"co64", pack(">4xI", chunks), np.array(self._chunk_starts, ">u8").tobytes()),
            box(b"stsz", pack(">8xI", self._count), more=more),
        )
        # An encoder begins with a frame of silence, which the edit list skips.
        edits = box(b"edts", table(b"elst", ">3I", [(round(1000 * self._tags.seconds), _FRAME_SAMPLES, 1 << 16)]))
        reference = box(b"tref", box(b"chap", pack(">I", 2))) if self._tags.chapters else b""
        content = media(b"soun", box(b"smhd", bytes(8)), rate, self._count * _FRAME_SAMPLES, tables, more)
        header = track_header(1, round(1000 * self._tags.seconds), is_sound=True)
        return box(b"trak", header, edits, reference, content, more=more)


class M4bEncoder:
    def __init__(self, book: M4bFile, aac: Encoder) -> None:
        self._book, self._aac = book, aac

    async def write(self, samples: Floats) -> None:
        await self._aac.write(samples)

    async def finish(self) -> None:
        await self._aac.finish()
        self._book.finish()

    def close(self) -> None:
        self._aac.close()


def _titles(tags: Tags) -> Iterator[bytes]:
    return (title[:200].encode() for _, title in tags.chapters)


def _chapter_track(tags: Tags, titles: list[bytes], start: int) -> bytes:
    """A text track with a sample for each title, which is the form that Apple's players need."""
    edges = [round(1000 * seconds) for seconds in (*(start for start, _ in tags.chapters), tags.seconds)]
    tables = text_tables(box(b"text", _TEXT_FORMAT), titles, edges, start)
    header = box(b"gmhd", box(b"gmin", pack(">4x4H4x", 0x40, *[0x8000] * 3)), box(b"text", IDENTITY))
    return box(b"trak", track_header(2, edges[-1]), media(b"text", header, 1000, edges[-1], tables))


def _metadata(tags: Tags) -> bytes:
    texts = {"©nam": tags.title, "©alb": tags.album or tags.title, "©ART": tags.author, "©cmt": tags.comment}
    items = [(name, 1, text.encode()) for name, text in texts.items() if text] + [("stik", 21, bytes([_AUDIOBOOK]))]
    items += [("trkn", 0, pack(">2xH4x", tags.track))] if tags.track else []
    items += [("covr", 14 if picture_type(tags.cover) == "image/png" else 13, tags.cover)] if tags.cover else []
    listed = (box(name.encode("latin-1"), box(b"data", pack(">I4x", kind), value)) for name, kind, value in items)
    return box(b"udta", box(b"meta", bytes(4), box(b"hdlr", pack(">8x8s9x", b"mdirappl")), box(b"ilst", *listed)))
