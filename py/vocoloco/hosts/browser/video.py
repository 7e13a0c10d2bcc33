"""Reads a video that the user has picked, and copies its picture, with Mediabunny. See web/worker/video.js."""

import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, BinaryIO

import vocoloco_bridge as bridge

from vocoloco.audio.encoding import Encoder
from vocoloco.audio.pcm_file import Track
from vocoloco.audio.resample import Resampler
from vocoloco.hosts.browser.encoder import MediabunnyEncoder, encoding_failure
from vocoloco.hosts.browser.files import BlobFile
from vocoloco.hosts.browser.interop import to_javascript, translated
from vocoloco.hosts.browser.media import frames_of
from vocoloco.storage.store import ByteFile
from vocoloco.types.arrays import Floats
from vocoloco.types.errors import InputError
from vocoloco.video.formats import VIDEO_FORMATS, not_video
from vocoloco.video.source import BITS_PER_CHANNEL_SECOND, PRE_ROLL_SECONDS, SAMPLE_RATE, Remux, SoundBlock, VideoInfo

_SRT_HEADING = re.compile(r"^\d+\n([\d:]+),(\d+ --> [\d:]+),", re.MULTILINE)
_HEADER_BYTES = 1 << 16
# The browser pads the sound to a whole packet, which could make the video longer. So it gets the nearest number.
_PACKET_AND_LEAD_FRAMES = {"aac": (1024, 0), "opus": (960, 312)}


@asynccontextmanager
async def open_video(file: Any, track: int | None = None) -> AsyncIterator["MediabunnyVideo"]:
    """`track` counts its audio tracks from 1."""
    with translated(lambda error: not_video(file.name, str(error.message).rstrip("."))):
        opened = await bridge.openVideo(file, track)
    try:
        yield MediabunnyVideo(file, opened)
    finally:
        opened.close()


class MediabunnyVideo:
    def __init__(self, file: Any, opened: Any) -> None:
        self._opened = opened
        self.file: ByteFile = BlobFile(file)
        if not opened.seconds > 0:
            raise not_video(file.name, "it is empty")
        self.info = VideoInfo(
            file.name,
            opened.seconds,
            opened.origin,
            "h264" if opened.pictureCodec == "avc" else opened.pictureCodec,
            opened.soundCodec,
            opened.soundLanguage,
            opened.soundChannels,
            tuple(Track(one.title, one.isRead) for one in opened.tracks),
        )

    async def sound(self, start: float) -> AsyncGenerator[SoundBlock]:
        with translated(self._undecodable):
            decoder = await self._opened.decode(max(0, start - PRE_ROLL_SECONDS))
            try:
                while block := await decoder.read():
                    yield SoundBlock(frames_of(block), block.sampleRate, block.start)
            finally:
                decoder.close()

    async def open_muxer(self, file: BinaryIO, remux: Remux) -> Encoder:
        channels, has_srt = self.info.mixed_channels, remux.suffix == "mkv" and bool(remux.subtitles)
        dub = {
            "codec": (codec := VIDEO_FORMATS[remux.suffix].sound_codec),
            "sampleRate": SAMPLE_RATE,
            "numberOfChannels": channels,
            "bitrate": BITS_PER_CHANNEL_SECOND * channels,
        }
        if has_srt:
            remux = replace(remux, subtitles="WEBVTT\n\n" + _SRT_HEADING.sub(r"\1.\2.", remux.subtitles))
        with translated(encoding_failure):
            muxer = await self._opened.mux(to_javascript(remux), to_javascript(dub))
        packet, lead = _PACKET_AND_LEAD_FRAMES[codec]
        frames = round(self.info.seconds * SAMPLE_RATE / packet) * packet - lead
        return _Muxer(file, muxer, frames, has_srt=has_srt)

    def _undecodable(self, error: Any) -> InputError:
        cause = str(error.message).rstrip(".")
        return InputError(f"The sound of {self.info.name} cannot be read ({cause}). Mute it, or choose the file again.")


class _Muxer(MediabunnyEncoder):
    def __init__(self, file: BinaryIO, muxer: Any, frames: int, *, has_srt: bool) -> None:
        super().__init__(file, muxer, Resampler(SAMPLE_RATE, SAMPLE_RATE))
        self._frames_left, self._has_srt = frames, has_srt

    async def write(self, samples: Floats) -> None:
        await super().write(samples[: max(0, self._frames_left)])
        self._frames_left -= len(samples)

    async def finish(self) -> None:
        await super().finish()
        if self._has_srt:  # Mediabunny calls all subtitles WebVTT, by a name that FFmpeg's players do not know
            self._file.seek(0)
            self._file.seek(self._file.read(_HEADER_BYTES).index(b"S_TEXT/WEBVTT"))
            self._file.write(b"S_TEXT/UTF8\0\0")
