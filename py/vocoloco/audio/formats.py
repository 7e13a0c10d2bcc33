"""The audio formats that are written and read. Every list of them, in a message or in the page, comes from here."""

from dataclasses import dataclass

from vocoloco.types.errors import InputError


@dataclass(frozen=True)
class AudioFormat:
    """`container` and `codec` are FFmpeg's names, and are empty where we write the bytes ourselves."""

    title: str
    media_type: str
    container: str = ""
    codec: str = ""
    bits_per_second: int | None = None
    # Those that a browser's encoder takes. FFmpeg knows its own.
    sample_rates: tuple[int, ...] = ()


# By suffix. The page and the commands write these.
EXPORT_FORMATS = {
    "wav": AudioFormat("WAV", "audio/wav"),
    "mp3": AudioFormat("MP3", "audio/mpeg", "mp3", "libmp3lame", 96_000, (16000, 22050, 24000, 32000, 44100, 48000)),
    "opus": AudioFormat("Opus", "audio/ogg", "ogg", "libopus", 48_000, (48000,)),
}
# Only a whole project becomes one of these: AAC in MP4 with chapters, and an EPUB 3 that is read along with.
BOOK_FORMATS = {"m4b": AudioFormat("M4B", "audio/mp4"), "epub": AudioFormat("EPUB", "application/epub+zip")}
# The API writes all that OpenAI's does.
FORMATS = EXPORT_FORMATS | {
    "aac": AudioFormat("AAC", "audio/aac", "adts", "aac", 64_000, (44100, 48000)),
    "flac": AudioFormat("FLAC", "audio/flac", "flac", "flac"),
    "pcm": AudioFormat("PCM", "audio/pcm"),
}
# Both hosts decode at least these.
READ_FORMATS = ("WAV", "MP3", "M4A", "Ogg", "FLAC", "WebM", "MP4")


def _either(*titles: str) -> str:
    return f"{', '.join(titles[:-1])} or {titles[-1]}"


EXPORT_TITLES = _either(*(known.title for known in (EXPORT_FORMATS | BOOK_FORMATS).values()))


def require_export_format(suffix: str) -> None:
    if suffix not in EXPORT_FORMATS | BOOK_FORMATS:
        raise InputError(f"Speech is written as {EXPORT_TITLES}, not {suffix}. Give a name such as speech.wav.")


def not_audio(name: str, cause: str = "") -> InputError:
    reason = f" ({cause})" if cause else ""
    return InputError(f"{name} is not audio that can be read{reason}. Give a {_either(*READ_FORMATS)} file.")
