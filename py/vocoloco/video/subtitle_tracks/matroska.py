"""Reads the text tracks of Matroska and WebM (RFC 9559). Their cues are spread through the whole file."""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from functools import partial
from io import BufferedReader

from vocoloco.storage.file_part import FilePart
from vocoloco.storage.store import ByteFile
from vocoloco.text.subtitles import Cue
from vocoloco.text.subtitles.substation import without_overrides
from vocoloco.video.subtitle_tracks.track import MAX_SAMPLE_BYTES, SubtitleTrack


class Id(IntEnum):
    SEGMENT, INFO, TIMESTAMP_SCALE = 0x18538067, 0x1549A966, 0x2AD7B1
    TRACKS, TRACK_ENTRY, TRACK_NUMBER, CODEC = 0x1654AE6B, 0xAE, 0xD7, 0x86
    NAME, LANGUAGE, IS_FORCED, CONTENT_ENCODINGS = 0x536E, 0x22B59C, 0x55AA, 0x6D80
    CLUSTER, TIMESTAMP, BLOCK_GROUP, BLOCK, BLOCK_DURATION = 0x1F43B675, 0xE7, 0xA0, 0xA1, 0x9B


MAGIC = b"\x1a\x45\xdf\xa3"
_PARENTS = frozenset({Id.SEGMENT, Id.INFO, Id.TRACKS, Id.TRACK_ENTRY, Id.CLUSTER, Id.BLOCK_GROUP})
_CODECS = ("S_TEXT/UTF8", "S_TEXT/ASS", "S_TEXT/SSA", "S_TEXT/WEBVTT", "D_WEBVTT/SUBTITLES", "D_WEBVTT/CAPTIONS")
# A read costs the page a millisecond, however small it is.
_BUFFER_BYTES = 1 << 20
_MOST_HEADER_ELEMENTS = 100_000


def tracks(file: ByteFile) -> list[SubtitleTrack]:
    stream, entries, tick_seconds = _stream(file), list[dict[int, bytes]](), 0.001
    for _, (element, size) in zip(range(_MOST_HEADER_ELEMENTS), _elements(stream), strict=False):
        if element == Id.CLUSTER:
            break
        if element == Id.TIMESTAMP_SCALE:
            tick_seconds = int.from_bytes(stream.read(min(size, 8))) / 1e9
        elif element == Id.TRACK_ENTRY:
            entries.append({})
        elif entries and element not in _PARENTS:
            entries[-1].setdefault(element, stream.read(min(size, 200)))
    return [
        SubtitleTrack(
            _text(entry.get(Id.LANGUAGE, b"eng")),
            _text(entry.get(Id.NAME, b"")),
            any(entry.get(Id.IS_FORCED, b"")),
            partial(_cues, file, int.from_bytes(entry[Id.TRACK_NUMBER]), codec, tick_seconds),
        )
        for entry in entries
        if (codec := _text(entry.get(Id.CODEC, b""))) in _CODECS and Id.CONTENT_ENCODINGS not in entry
    ]


def _cues(file: ByteFile, track: int, codec: str, tick_seconds: float) -> Iterator[Cue | float]:
    stream, file_bytes, cluster_ticks = _stream(file), file.size(), 0
    cue: Cue | None = None
    seconds: float | None = None
    for element, size in _elements(stream):
        if element == Id.TIMESTAMP:
            cluster_ticks = int.from_bytes(stream.read(min(size, 8)))
            yield stream.tell() / file_bytes
        elif element == Id.BLOCK_GROUP:
            cue = seconds = None
        elif element == Id.BLOCK_DURATION:
            seconds = tick_seconds * int.from_bytes(stream.read(min(size, 8)))
        elif element == Id.BLOCK and (found := _number(stream)) and _unmarked(found) == track:
            block = stream.read(max(0, min(size - len(found), MAX_SAMPLE_BYTES)))
            start = tick_seconds * (cluster_ticks + int.from_bytes(block[:2], signed=True))
            cue = _cue(start, _text(block[3:]), codec)
        if cue and seconds is not None:
            yield replace(cue, end=cue.start + seconds)
            cue = None


def _cue(start: float, text: str, codec: str) -> Cue:
    if codec.endswith(("ASS", "SSA")):
        _order, _layer, _style, speaker, *_, event = text.split(",", 8)
        return Cue(start, start, without_overrides(event)[0], speaker.strip())
    # WebM has a line for the cue's name and one for its settings.
    return Cue(start, start, text.split("\n", 2)[-1] if codec.startswith("D_") else text)


def _elements(stream: BufferedReader) -> Iterator[tuple[int, int]]:
    """Each one's id and size, with the stream at its content. It goes into parents, whose size may be unknown."""
    while (element := _number(stream)) and (size := _number(stream)):
        start = stream.tell()
        yield int.from_bytes(element), _unmarked(size)
        stream.seek(start if int.from_bytes(element) in _PARENTS else start + _unmarked(size))


def _number(stream: BufferedReader) -> bytes:
    """The zeros before its first one tell its length. It is empty at the end of the file, or at damage."""
    first = stream.read(1)
    return first + stream.read(8 - first[0].bit_length()) if any(first) else b""


def _unmarked(number: bytes) -> int:
    return int.from_bytes(number) & (1 << 7 * len(number)) - 1


def _stream(file: ByteFile) -> BufferedReader:
    return BufferedReader(FilePart(file, range(file.size())), _BUFFER_BYTES)


def _text(content: bytes) -> str:
    return content.rstrip(b"\0").decode(errors="replace").replace("\r\n", "\n")
