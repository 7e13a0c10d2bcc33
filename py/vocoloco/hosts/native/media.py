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

from vocoloco.audio.downmix import Downmixer, joined
from vocoloco.audio.formats import not_audio
from vocoloco.audio.pcm_file import AudioStream
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError

# Without playlists and the like, so that a file cannot make FFmpeg open other files or URLs.
_FORMATS = "wav,w64,aiff,au,caf,flac,mp3,aac,ogg,mov,matroska,amr,asf,avi,mpegts"
# Before version 19, PyAV refused a file whose tags were not UTF-8, as Windows recorders write them.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
# These store no times. FFmpeg makes some up, and they go astray when the rate changes.
_UNTIMED_FORMATS = ("mp3", "aac")


@contextmanager
def decoding(source: Path | BinaryIO, name: str | None = None) -> Iterator[AudioStream]:
    """`name` is what errors call the file."""

    async def taking_turns(pieces: Iterator[Audio]) -> AsyncIterator[Audio]:
        """Its turn is as long as the others' was, since a wait for the GPU holds the thread up."""
        until = 0.0
        for piece in pieces:
            yield piece
            if (paused := perf_counter()) >= until:
                await asyncio.sleep(0)
                until = 2 * perf_counter() - paused

    with _opened(source, name) as (pieces, seconds):
        yield AudioStream(taking_turns(pieces), seconds)


def read_audio(source: Path | BinaryIO, max_seconds: float, name: str | None = None) -> Audio:
    """Stops just past `max_seconds`."""
    kept, seconds = [], 0.0
    with _opened(source, name) as (pieces, _):
        for piece in pieces:
            kept.append(piece)
            if (seconds := seconds + piece.duration) > max_seconds:
                break
    return joined(kept)


@contextmanager
def _opened(source: Path | BinaryIO, name: str | None) -> Iterator[tuple[Iterator[Audio], float | None]]:
    name = name or (str(source) if isinstance(source, Path) else "That file")
    with ExitStack() as stack:
        with _explaining(name):
            file = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            if file.seekable():
                file.seek(0)
            container = av.open(file, "r", options={"format_whitelist": _FORMATS}, **_LENIENT_TAGS)
            stack.enter_context(container)
        stream = container.streams.best("audio")
        if not isinstance(stream, av.AudioStream):
            raise not_audio(name, "it has no audio track that can be decoded")
        yield _pieces(container, stream, name), container.duration / av.time_base if container.duration else None


def _pieces(container: InputContainer, stream: av.AudioStream, name: str) -> Iterator[Audio]:
    mixer, converter, form = Downmixer(), av.AudioResampler(), None
    is_timed, origin = container.format.name not in _UNTIMED_FORMATS, max(0, container.start_time or 0) / av.time_base
    with _explaining(name):
        for frame in _frames(container, stream):
            if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
                converter = av.AudioResampler(format="flt")
            start = frame.time - origin if is_timed and frame.time is not None else None
            for converted in converter.resample(frame):
                block = np.asarray(converted.to_ndarray(), np.float32).reshape(converted.samples, -1)
                yield from mixer.push(block, frame.sample_rate, start)
    yield from mixer.flush()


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
