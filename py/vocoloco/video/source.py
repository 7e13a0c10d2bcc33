"""What a host's media library does with a video. Times are in seconds from the start of the video."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, BinaryIO, Protocol

from vocoloco.audio.encoding import Encoder
from vocoloco.audio.pcm_file import Track
from vocoloco.storage.store import ByteFile
from vocoloco.types.arrays import Floats

# Opus has no other.
SAMPLE_RATE = 48_000
BITS_PER_CHANNEL_SECOND = 96_000
# A decoder needs some sound before its output is right.
PRE_ROLL_SECONDS = 0.5


@dataclass(frozen=True)
class VideoInfo:
    name: str
    seconds: float
    # The file's own first timestamp.
    origin: float
    picture_codec: str
    # Of the sound track that is read. A video without one has no codec.
    sound_codec: str = ""
    sound_language: str = "und"
    sound_channels: int = 0
    tracks: tuple[Track, ...] = ()

    @property
    def track(self) -> int | None:
        """The number of the one that is read, from 1."""
        return next((number for number, track in enumerate(self.tracks, 1) if track.is_read), None)

    @property
    def facts(self) -> dict[str, Any]:
        """Those that a dub's head keeps."""
        return {"video_name": self.name, "video_seconds": self.seconds, "video_track": self.track}

    @property
    def mixed_channels(self) -> int:
        return 2 if self.sound_channels > 1 else 1


@dataclass(frozen=True)
class SoundBlock:
    """`frames` is [frames, channels]."""

    frames: Floats
    sample_rate: int
    start: float


@dataclass(frozen=True)
class Remux:
    """What goes into a new file with the copied picture. Languages have three letters."""

    suffix: str
    title: str
    comment: str
    language: str
    # If the original sound is copied too, as a second track.
    original_language: str | None = None
    # SRT for MKV, and WebVTT for WebM.
    subtitles: str = ""


class Video(Protocol):
    info: VideoInfo
    file: ByteFile

    def sound(self, start: float) -> AsyncGenerator[SoundBlock]:
        """From that time, or a little before it."""

    async def open_muxer(self, file: BinaryIO, remux: Remux) -> Encoder:
        """It takes the new sound, as [frames, channels] at SAMPLE_RATE, and copies the picture as far as that goes."""
