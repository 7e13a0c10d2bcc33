"""Reads a subtitle file."""

from vocoloco.errors import InputError
from vocoloco.text.encoding import decode
from vocoloco.text.subtitles.cue import Cue, Subtitles


def read_subtitles(content: bytes, name: str, *, encoding: str | None = None, language: str | None = None) -> Subtitles:
    import pysubs2  # noqa: PLC0415

    decoded = decode(content, name, encoding=encoding, language=language)
    try:
        events = sorted(pysubs2.SSAFile.from_string(decoded.text))
    except pysubs2.exceptions.Pysubs2Error as error:
        raise InputError(f"{name} has no subtitles. Choose an SRT, VTT or ASS file.") from error
    cues = [Cue(event.start / 1000, event.end / 1000, event.plaintext, event.name) for event in events]
    return Subtitles(cues, [], decoded.encoding, decoded.is_guess)
