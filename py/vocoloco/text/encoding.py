"""Turns the bytes of a text file into text."""

import codecs
from dataclasses import dataclass

from vocoloco.errors import InputError

ENCODINGS = {"utf-8": "Unicode (UTF-8)", "utf-16-le": "Unicode (UTF-16 LE)", "cp1252": "Western (Windows-1252)"}


@dataclass(frozen=True)
class Decoded:
    """`text` has no byte order mark, and its lines end in "\\n"."""

    text: str
    encoding: str
    is_guess: bool


def decode(content: bytes, name: str, *, encoding: str | None = None, language: str | None = None) -> Decoded:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for codec in [encoding] if encoding else ["utf-16"] if is_wide else ["utf-8", "cp1252"]:
        try:
            text = content.decode(codec).removeprefix("\ufeff")
        except (UnicodeError, LookupError):
            continue
        return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), codec, codec == "cp1252" and not encoding)
    raise InputError(f"{name} cannot be read as text. Save it as UTF-8.")
