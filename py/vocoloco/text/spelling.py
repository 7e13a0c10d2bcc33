"""Spells out a stretch of plain text in its language, and tidies what removing decoration left behind."""

import re

from vocoloco.text.english.spoken import spelled_out, without_accents
from vocoloco.text.numbers import spell_numbers
from vocoloco.text.writing import UNSPACED, WIDE_PUNCTUATION, compiled

_WRAP_INSIDE_WORDS = rf"(?<=[{UNSPACED}{WIDE_PUNCTUATION}])[ \t]*+\n[ \t]*+(?=[{UNSPACED}])"
_EMPTY_BRACKETS = re.compile(r"\( ?\)|\[ ?\]|（ ?）")
_SPACE_BY_PUNCTUATION = re.compile(rf" (?:(?=[.,;:!?)](?!\w)|[{WIDE_PUNCTUATION}،؟।])|(?<=\( ))")
_REPEATED_MARK = re.compile(r"([^\w\s])\1{3,}")


def spelled(text: str, language: str | None, *, reads_phonemes: bool) -> str:
    if "\n" in text and not text.isascii():
        text = compiled(_WRAP_INSIDE_WORDS).sub("", text)
    text = " ".join(text.replace("\N{ZERO WIDTH SPACE}", "").split())
    if language == "en":
        text = spelled_out(text)
    elif language:
        text = spell_numbers(text, language)
    if reads_phonemes:
        text = without_accents(text)
    text = " ".join(_EMPTY_BRACKETS.sub("", text).split())
    return _REPEATED_MARK.sub(r"\1\1\1", _SPACE_BY_PUNCTUATION.sub("", text)).lstrip(",;:，、 ")
