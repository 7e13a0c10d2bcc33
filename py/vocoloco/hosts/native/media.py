"""Decodes audio and video files with FFmpeg's libraries. A file is known by its content, not by its name."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import perf_counter
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer

from vocoloco.audio.containers import ogg
from vocoloco.audio.downmix import Downmixer, joined
from vocoloco.audio.formats import not_audio
from vocoloco.audio.pcm_file import AudioStream, Track
from vocoloco.storage.file_part import FilePart
from vocoloco.storage.store import PythonFile
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError

# Without playlists and the like, so that a file cannot make FFmpeg open other files or URLs.
_FORMATS = "wav,w64,aiff,au,caf,flac,mp3,aac,ogg,mov,matroska,amr,asf,avi,mpegts,mpeg,flv"
# Before version 19, PyAV refused a file whose tags were not UTF-8, as Windows recorders write them.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
# These store no times. FFmpeg makes some up, and they go astray when the rate changes.
_UNTIMED_FORMATS = ("mp3", "aac")


@contextmanager
def decoding(source: Path | BinaryIO, name: str | None = None, track: int | None = None) -> Iterator[AudioStream]:
    """`name` is what errors call the file, and `track` counts its audio tracks from 1."""

    async def taking_turns(pieces: Iterator[Audio]) -> AsyncIterator[Audio]:
        """Its turn is as long as the others' was, since a wait for the GPU holds the thread up."""
        until = 0.0
        for piece in pieces:
            yield piece
            if (paused := perf_counter()) >= until:
                await asyncio.sleep(0)
                until = 2 * perf_counter() - paused

    mixer = Downmixer()
    with _opened(source, name, track, mixer) as (pieces, seconds, tracks):
        yield AudioStream(taking_turns(pieces), seconds, tracks, mixer.channels)


def read_audio(source: Path | BinaryIO, max_seconds: float, name: str | None = None) -> Audio:
    """Stops just past `max_seconds`."""
    kept, seconds = [], 0.0
    with _opened(source, name, None, Downmixer()) as (pieces, *_):
        for piece in pieces:
            kept.append(piece)
            if (seconds := seconds + piece.duration) > max_seconds:
                break
    return joined(kept)


@contextmanager
def _opened(
    source: Path | BinaryIO, name: str | None, track: int | None, mixer: Downmixer
) -> Iterator[tuple[Iterator[Audio], float | None, tuple[Track, ...]]]:
    name = name or (str(source) if isinstance(source, Path) else "That file")

    def pieces() -> Iterator[Audio]:
        with _explaining(name):
            yield from _pieces(container, stream, mixer)
            for part in later:
                with suppress(av.FFmpegError, InputError), open_container(part) as link:  # it may be cut short
                    yield from _pieces(link, audio_track(link, name, track), mixer, is_timed=False)
        yield from mixer.flush()

    with ExitStack() as stack:
        with _explaining(name):
            file = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            links = ogg.links(PythonFile(file)) if file.seekable() else []
            parts = [FilePart(PythonFile(file), link) for link in links]
            container, later = stack.enter_context(open_container(parts[0] if parts else file)), parts[1:]
        stream, seconds = audio_track(container, name, track), None if later else container.duration
        yield pieces(), seconds / av.time_base if seconds else None, audio_tracks(container, stream)


def open_container(file: FilePart | BinaryIO) -> InputContainer:
    opened: InputContainer = av.open(file, "r", options={"format_whitelist": _FORMATS}, **_LENIENT_TAGS)
    return opened


def audio_track(container: InputContainer, name: str, track: int | None) -> av.AudioStream:
    streams = container.streams.audio
    if track and track > len(streams):
        raise InputError(f"{name} has no audio track {track}. It has {len(streams)}.")
    stream = streams[track - 1] if track else container.streams.best("audio")
    if not isinstance(stream, av.AudioStream):
        raise not_audio(name, "it has no audio track that can be decoded")
    return stream


def audio_tracks(container: InputContainer, read: av.AudioStream) -> tuple[Track, ...]:
    return tuple(Track(_title(stream), stream is read) for stream in container.streams.audio)


def origin_of(container: InputContainer) -> float:
    return max(0, container.start_time or 0) / av.time_base


def _title(stream: av.AudioStream) -> str:
    names = (stream.metadata.get("title"), stream.language)
    return ", ".join(" ".join(name.split())[:60] for name in names if name and name != "und")


def _pieces(
    container: InputContainer, stream: av.AudioStream, mixer: Downmixer, *, is_timed: bool = True
) -> Iterator[Audio]:
    is_timed &= container.format.name not in _UNTIMED_FORMATS
    for block, rate, start in sound_blocks(container, stream):
        yield from mixer.push(block, rate, start if is_timed else None)


def sound_blocks(container: InputContainer, stream: av.AudioStream) -> Iterator[tuple[Floats, int, float | None]]:
    """[frames, channels], their rate, and their time in the file."""
    converter, form, origin = av.AudioResampler(), None, origin_of(container)
    for frame in _frames(container, stream):
        if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
            converter = av.AudioResampler(format="flt")
        start = None if frame.time is None else frame.time - origin
        for converted in converter.resample(frame):
            block = np.asarray(converted.to_ndarray(), np.float32).reshape(converted.samples, -1)
            yield block, frame.sample_rate, start


def _frames(container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    """Skips damaged packets, and stops at a damaged end. It fails only if nothing at all can be decoded."""
    has_decoded, failure = False, None
    with suppress(av.InvalidDataError, av.EOFError):
        for packet in container.demux(stream):
            try:
                frames = stream.decode(packet)
            except av.FFmpegError as error:
                frames, failure = [], error
            has_decoded |= bool(frames)
            yield from frames
    if failure and not has_decoded:
        raise failure


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, LookupError) as error:
        raise not_audio(name) from error
    except OSError as error:
        raise InputError(f"Could not read {name} ({error.strerror}). Check the path.") from error
