"""The boxes of an MP4 file (ISO 14496-12) that audiobooks and subtitle tracks are both made of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from struct import pack, unpack

from vocoloco.storage.store import ByteFile

IDENTITY = pack(">9I", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)


def boxes(file: ByteFile, within: range) -> Iterator[tuple[bytes, range]]:
    """The name of each, and where its content lies."""
    start = within.start
    while start + 8 <= within.stop:
        size, name, long_size = unpack(">I4sQ", bytes(file.read(start, 16)).ljust(16))
        header, size = (16, long_size) if size == 1 else (8, size or within.stop - start)
        if size < header:
            return
        yield name, range(start + header, min(start + size, within.stop))
        start += size


def box(name: bytes, *parts: bytes, more: int = 0) -> bytes:
    """`more` bytes of it are still to be written."""
    content = b"".join(parts)
    return pack(">I4s", 8 + len(content) + more, name) + content


def table(name: bytes, row_format: str, rows: Sequence[tuple[int, ...]]) -> bytes:
    return box(name, pack(">4xI", len(rows)), *(pack(row_format, *row) for row in rows))


def text_tables(entry: bytes, samples: Sequence[bytes], edges: Sequence[int], start: int) -> tuple[bytes, ...]:
    """For samples that lie end to end from the byte `start`, each lasting from one edge to the next."""
    return (
        box(b"stsd", pack(">4xI", 1), entry),
        table(b"stts", ">2I", [(1, stop - begin) for begin, stop in pairwise(edges)]),
        table(b"stsc", ">3I", [(1, len(samples), 1)]),
        table(b"co64", ">Q", [(start,)]),
        box(b"stsz", pack(f">8xI{len(samples)}I", len(samples), *map(len, samples))),
    )


def track_header(number: int, ticks: int, *, is_sound: bool = False) -> bytes:
    """Only sound is switched on from the start."""
    fields = pack(">B2xB16xI4xQ12xH2x", 1, 2 + is_sound, number, ticks, is_sound << 8)
    return box(b"tkhd", fields, IDENTITY, bytes(8))


def media(
    kind: bytes, header: bytes, rate: int, length: int, tables: Iterable[bytes], more: int = 0, language: str = "und"
) -> bytes:
    in_this_file = box(b"dinf", box(b"dref", pack(">4xI", 1), box(b"url ", pack(">I", 1))))
    information = box(b"minf", header, in_this_file, box(b"stbl", *tables, more=more), more=more)
    letters = sum((ord(letter) & 31) << shift for letter, shift in zip(language, (10, 5, 0), strict=True))
    clock = box(b"mdhd", pack(">B3x16xIQH2x", 1, rate, length, letters))
    return box(b"mdia", clock, box(b"hdlr", pack(">8x4s13x", kind)), information, more=more)
