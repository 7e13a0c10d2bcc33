"""The containers that a dubbed video is written in, and what can be copied into each. Codecs have FFmpeg's names."""

from dataclasses import dataclass

from vocoloco.types.errors import InputError


@dataclass(frozen=True)
class VideoFormat:
    title: str
    container: str
    sound_codec: str
    # Those that players expect to find in it. Matroska holds any.
    copied_codecs: tuple[str, ...] | None = None

    def holds(self, codec: str) -> bool:
        return self.copied_codecs is None or codec in self.copied_codecs


# By suffix, in the order in which they are recommended.
VIDEO_FORMATS = {
    "mp4": VideoFormat(
        "MP4", "mp4", "aac", ("h264", "hevc", "av1", "vp9", "mpeg4", "aac", "mp3", "opus", "ac3", "eac3", "alac")
    ),
    "webm": VideoFormat("WebM", "webm", "opus", ("vp8", "vp9", "av1", "opus", "vorbis")),
    "mkv": VideoFormat("MKV", "matroska", "opus"),
}


def formats_for(*codecs: str) -> list[str]:
    return [suffix for suffix, known in VIDEO_FORMATS.items() if all(map(known.holds, filter(None, codecs)))]


def require_copyable(name: str, suffix: str, picture_codec: str, sound_codec: str = "") -> None:
    codecs = {part: codec for part, codec in (("picture", picture_codec), ("sound", sound_codec)) if codec}
    for part, codec in codecs.items():
        if not VIDEO_FORMATS[suffix].holds(codec):
            others = [f".{other}" for other in formats_for(*codecs.values())]
            raise InputError(
                f"The {part} of {name} is {codec.upper()}, which cannot be copied into {VIDEO_FORMATS[suffix].title}. "
                f"Write {' or '.join(others)} instead."
            )


def not_video(name: str, cause: str = "") -> InputError:
    reason = f" ({cause})" if cause else ""
    return InputError(f"{name} is not a video that can be read{reason}. Give an MP4, MOV, WebM or MKV file.")
