"""Reads and adds MP4's timed text (3GPP TS 26.245), which is the form of subtitles that every player knows."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, islice, pairwise, repeat
from struct import calcsize, iter_unpack, pack, unpack, unpack_from

from vocoloco.audio.containers.mp4 import box, boxes, media, text_tables, track_header
from vocoloco.storage.store import ByteFile
from vocoloco.text.subtitles import MAX_CUES, Cue
from vocoloco.video.subtitle_tracks.track import MAX_SAMPLE_BYTES, SubtitleTrack

Boxes = dict[bytes, range]

# There is an empty sample between two cues. One more than the limit allows is read, so that it can be refused.
_MOST_SAMPLES, _MOST_BOXES = 2 * MAX_CUES + 3, 1000
_ALL_FORCED = 0x80
# Centred at the bottom, white, in the player's plain font.
_FORMAT = pack(">6xH4xbb16xHBB4s", 1, 1, -1, 1, 0, 18, b"\xff" * 4) + box(
    b"ftab", pack(">HHB", 1, 1, 10), b"Sans-Serif"
)


def tracks(file: ByteFile) -> list[SubtitleTrack]:
    movie = _inside(file, range(file.size())).get(b"moov", range(0))
    every = [_flattened(file, part) for name, part in islice(boxes(file, movie), _MOST_BOXES) if name == b"trak"]
    chapters = {_read(file, track[b"chap"])[:4] for track in every if b"chap" in track}
    found = []
    for track in every:
        entry = _read(file, track.get(b"stsd", range(0)))
        if entry[12:16] == b"tx3g" and _after_dates(file, track[b"tkhd"])[:4] not in chapters:
            clock = _after_dates(file, track[b"mdhd"])
            rate, letters = int.from_bytes(clock[:4]), int.from_bytes(clock[-4:-2])
            language = "".join(chr(96 + (letters >> shift & 31)) for shift in (10, 5, 0)) if letters >> 10 else "und"
            found.append(SubtitleTrack(language, "", bool(entry[24] & _ALL_FORCED), partial(_cues, file, track, rate)))
    return found


def add_track(file: ByteFile, cues: Sequence[Cue], language: str) -> None:
    """To a finished file whose index is at its end. Its samples cannot overlap, so cues that do share theirs."""
    spans = [(round(1000 * cue.start), round(1000 * cue.end)) for cue in cues]
    edges = sorted({0, *chain.from_iterable(spans)})
    shown: list[list[str]] = [[] for _ in edges[1:]]
    for cue, (start, end) in zip(cues, spans, strict=True):
        for texts in shown[bisect_left(edges, start) : bisect_left(edges, end)]:
            texts.append(cue.text)
    encoded = ("\n".join(texts)[: MAX_SAMPLE_BYTES // 2].encode() for texts in shown)
    samples = [pack(">H", len(text)) + text for text in encoded]

    movie = _inside(file, range(file.size()))[b"moov"]
    assert movie.stop == file.size(), "both muxers write the index last"
    header = _inside(file, movie)[b"mvhd"]
    rate, number = int.from_bytes(_after_dates(file, header)[:4]), int.from_bytes(_read(file, header)[-4:])

    def track(start: int) -> bytes:
        tables = text_tables(box(b"tx3g", _FORMAT), samples, edges, start)
        content = media(b"sbtl", box(b"nmhd", bytes(4)), 1000, edges[-1], tables, language=language)
        return box(b"trak", track_header(number, edges[-1] * rate // 1000), content)

    stop = movie.stop + len(track(0))
    file.write(movie.stop, track(stop + 8) + box(b"mdat", *samples))
    file.write(header.stop - 4, pack(">I", number + 1))
    file.write(movie.start - 8, pack(">I", stop - movie.start + 8))


def _cues(file: ByteFile, track: Boxes, rate: int) -> Iterator[Cue]:
    size, count = unpack_from(">4x2I", _read(file, track[b"stsz"]))
    sizes = repeat(size, count) if size else (size for (size,) in _rows(file, track[b"stsz"][4:], ">I"))
    lengths = chain.from_iterable(repeat(ticks, count) for count, ticks in _rows(file, track[b"stts"], ">2I"))
    spans = islice(pairwise(accumulate(lengths, initial=0)), _MOST_SAMPLES)
    samples = zip(sizes, spans, strict=False)
    # Each row of stsc gives the samples in a chunk, from that chunk on.
    counts, count = {first: count for first, count, _ in _rows(file, track[b"stsc"], ">3I")}, 0
    chunks = _rows(file, track[b"co64"], ">Q") if b"co64" in track else _rows(file, track[b"stco"], ">I")
    for number, (offset,) in enumerate(chunks, 1):
        count, start = counts.get(number, count), offset
        for size, (begin, end) in islice(samples, count):
            sample = bytes(file.read(start, min(size, MAX_SAMPLE_BYTES))) if size > 2 else b""
            if text := sample[2 : 2 + int.from_bytes(sample[:2])]:
                encoding = "utf-16" if text.startswith(b"\xfe\xff") else "utf-8"
                yield Cue(begin / rate, end / rate, text.decode(encoding, "replace"))
            start += size


def _inside(file: ByteFile, part: range) -> Boxes:
    return dict(islice(boxes(file, part), _MOST_BOXES))


def _flattened(file: ByteFile, track: range) -> Boxes:
    found = _inside(file, track)
    for parent in (b"tref", b"mdia", b"minf", b"stbl"):
        found |= _inside(file, found.get(parent, range(0)))
    return found


def _rows(file: ByteFile, table: range, row_format: str) -> Iterator[tuple[int, ...]]:
    content, size = _read(file, table, 8 + _MOST_SAMPLES * calcsize(row_format)), calcsize(row_format)
    return iter_unpack(row_format, content[8:][: size * unpack(">I", content[4:8])[0]])


def _after_dates(file: ByteFile, header: range) -> bytes:
    content = _read(file, header)
    return content[20 if content[0] else 12 :]


def _read(file: ByteFile, part: range, most: int = 200) -> bytes:
    return bytes(file.read(part.start, min(part.stop - part.start, most)))
