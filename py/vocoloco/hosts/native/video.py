"""Reads a video, and copies its picture into another container, with FFmpeg's libraries."""

import io
from collections.abc import AsyncGenerator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from heapq import merge
from math import inf
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition, Stream

from vocoloco.audio.encoding import Encoder
from vocoloco.hosts.native.media import audio_track, audio_tracks, open_container, origin_of, sound_blocks
from vocoloco.storage.file_part import FilePart
from vocoloco.storage.store import ByteFile, PythonFile
from vocoloco.types.arrays import Floats
from vocoloco.types.errors import InputError, explaining
from vocoloco.video.formats import VIDEO_FORMATS, not_video
from vocoloco.video.source import BITS_PER_CHANNEL_SECOND, PRE_ROLL_SECONDS, SAMPLE_RATE, Remux, SoundBlock, VideoInfo

# Its types allow every time to be None, which `_packets` rules out.
Packet = Any

_ENCODERS = {"aac": "aac", "opus": "libopus"}


@contextmanager
def open_video(path: Path, track: int | None = None) -> Iterator["FfmpegVideo"]:
    """`track` counts its audio tracks from 1."""
    with ExitStack() as stack:
        with explaining(InputError, f"Could not read {path}", "Check the path."):
            file = PythonFile(stack.enter_context(path.open("rb")))
            try:
                video = FfmpegVideo(file, path.name, track)
            except av.FFmpegError as error:
                raise not_video(str(path)) from error
        yield video


class FfmpegVideo:
    def __init__(self, file: ByteFile, name: str, track: int | None) -> None:
        self.file = file
        with self._open() as container:
            pictures = [one for one in container.streams.video if not one.disposition & Disposition.attached_pic]
            if not pictures or not pictures[0].codec_context:
                raise not_video(name, "it has no picture")
            sound = audio_track(container, name, track) if container.streams.audio or track else None
            self._copied = [stream.index for stream in (pictures[0], sound) if stream]
            if not (seconds := _seconds(container)):
                raise not_video(name, "it is empty")
            about_sound = sound and (
                _codec(sound),
                sound.language or "und",
                sound.channels,
                audio_tracks(container, sound),
            )
            self.info = VideoInfo(name, seconds, origin_of(container), _codec(pictures[0]), *(about_sound or ()))

    async def sound(self, start: float) -> AsyncGenerator[SoundBlock]:
        with self._open() as container:
            stream, clock = container.streams[self._copied[1]], start
            assert isinstance(stream, av.AudioStream)
            if start > PRE_ROLL_SECONDS:
                with suppress(av.FFmpegError):  # it is read from its start instead
                    container.seek(round((self.info.origin + start - PRE_ROLL_SECONDS) * av.time_base))
            try:
                for frames, rate, time in sound_blocks(container, stream):
                    yield (block := SoundBlock(frames, rate, clock if time is None else time))
                    clock = block.start + len(frames) / rate
            except av.FFmpegError as error:
                raise InputError(f"The sound of {self.info.name} cannot be decoded. Use --original mute.") from error

    async def open_muxer(self, file: BinaryIO, remux: Remux) -> Encoder:
        with ExitStack() as stack:
            muxer = _Muxer(stack.enter_context(self._open()), self._copied, self.info, file, remux, stack)
            muxer.opened = stack.pop_all()
        return muxer

    def _open(self) -> InputContainer:
        return open_container(FilePart(self.file, range(self.file.size())))


class _Muxer:
    opened: ExitStack

    def __init__(
        self, source: InputContainer, copied: list[int], info: VideoInfo, file: BinaryIO, remux: Remux, stack: ExitStack
    ) -> None:
        known, self._info, self._written = VIDEO_FORMATS[remux.suffix], info, 0
        self._failure = f"{info.name} could not be copied into {known.title}"
        # Or the whole would be moved by the encoder's lead-in.
        options = {"avoid_negative_ts": "disabled"}
        self._output = stack.enter_context(av.open(file, "w", format=known.container, container_options=options))
        self._output.metadata.update(title=remux.title, comment=remux.comment)
        self._targets: dict[Stream, Stream] = {}
        picture, *sounds = (source.streams[index] for index in copied)
        with self._explaining():
            self._copy(picture, picture.language or "und", Disposition.default)
            self._dub = self._add_dub(_ENCODERS[known.sound_codec], remux.language)
            if remux.original_language:
                self._copy(sounds[0], remux.original_language, Disposition.original)
            sources = [_packets(source, list(self._targets), info.origin)]
            if remux.subtitles:
                text_format = "webvtt" if remux.suffix == "webm" else "srt"
                text = stack.enter_context(av.open(io.BytesIO(remux.subtitles.encode()), "r", format=text_format))
                self._copy(text.streams[0], remux.language, Disposition(0))
                sources.append(_packets(text, [text.streams[0]], 0))
            self._output.start_encoding()
        self._waiting = merge(*sources, key=_time)

    async def write(self, samples: Floats) -> None:
        if len(samples):
            packed = np.ascontiguousarray(samples).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(packed, format="flt", layout=self._dub.layout.name)
            frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), self._written
            self._written += len(samples)
            self._mux(frame, self._written / SAMPLE_RATE)

    async def finish(self) -> None:
        self._mux(None, inf)
        self._output.close()

    def close(self) -> None:
        with suppress(av.FFmpegError, OSError):  # after a failure, which is the one to report
            self.opened.close()

    def _add_dub(self, encoder: str, language: str) -> av.AudioStream:
        channels = self._info.mixed_channels
        dub = self._output.add_stream(encoder, rate=SAMPLE_RATE, layout="stereo" if channels == 2 else "mono")
        assert isinstance(dub, av.AudioStream)
        dub.bit_rate, dub.disposition = BITS_PER_CHANNEL_SECOND * channels, Disposition.default
        dub.metadata["language"] = language
        return dub

    def _copy(self, stream: Any, language: str, disposition: Disposition) -> None:
        target = self._targets[stream] = self._output.add_stream_from_template(stream, opaque=True)
        target.metadata["language"], target.disposition = language, disposition
        if stream.type == "video" and stream.codec_tag == "hvc1" and self._output.format.name == "mp4":
            target.codec_context.codec_tag = "hvc1"  # Apple's players refuse the other name of HEVC

    def _mux(self, frame: av.AudioFrame | None, until: float) -> None:
        with self._explaining():
            self._output.mux(self._dub.encode(frame))
            for packet in self._waiting:
                is_last, packet.stream = _time(packet) >= until, self._targets[packet.stream]
                self._output.mux(packet)
                if is_last:
                    return

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            raise
        except (av.FFmpegError, ValueError) as error:
            raise InputError(f"{self._failure} ({error}). Convert it to H.264 in MP4 first.") from error


def _packets(container: InputContainer, streams: list[Stream], origin: float) -> Iterator[Packet]:
    """As far as they can be read, and timed from the origin."""
    with suppress(av.InvalidDataError, av.EOFError):
        for packet in container.demux(streams):
            shown = packet.dts if packet.pts is None else packet.pts
            if packet.size and packet.time_base and shown is not None:
                shift = round(origin / packet.time_base)
                packet.pts = shown - shift
                packet.dts = None if packet.dts is None else packet.dts - shift
                yield packet


def _time(packet: Packet) -> float:
    return float((packet.pts if packet.dts is None else packet.dts) * packet.time_base)


def _seconds(container: InputContainer) -> float:
    """A live recording does not state its length."""
    if container.duration:
        return container.duration / av.time_base
    packets = _packets(container, list(container.streams), origin_of(container))
    return max((float((packet.pts + (packet.duration or 0)) * packet.time_base) for packet in packets), default=0)


def _codec(stream: av.VideoStream | av.AudioStream) -> str:
    return str(stream.codec_context.codec.canonical_name)
