"""Spells out a stretch of plain text in its language, and tidies what removing decoration left behind."""

import re

from vocoloco.text.languages.writing import UNSPACED, WIDE_PUNCTUATION, compiled, with_plain_apostrophes
from vocoloco.text.normalise.addresses import spell_addresses
from vocoloco.text.normalise.english.spoken import spelled_out
from vocoloco.text.normalise.numbers import spell_numbers
from vocoloco.text.normalise.readable import readable, unreadable, with_plain_forms
from vocoloco.text.normalise.signs import spell_abbreviations, spell_signs
from vocoloco.text.pronunciations.overrides import replace_overrides, spoken_override, without_overrides

_WRAP_INSIDE_WORDS = rf"(?<=[{UNSPACED}{WIDE_PUNCTUATION}])[ \t]*+\n[ \t]*+(?=[{UNSPACED}])"
_EMPTY_BRACKETS = re.compile(r"\( ?\)|\[ ?\]|（ ?）")
_SPACE_BY_PUNCTUATION = re.compile(rf" (?:(?=[.,;:!?)](?!\w)|[{WIDE_PUNCTUATION}،؟।])|(?<=[(¿¡] ))")
_REPEATED_MARK = re.compile(r"([^\w\s])\1{3,}")
# A private-use character, which keeps an override's place while the rest is spelled.
_PLACE = "\U00100000"


def spelled(text: str, language: str | None, *, reads_phonemes: bool) -> str:
    if "\n" in text and not text.isascii():
        text = compiled(_WRAP_INSIDE_WORDS).sub("", text)
    text = " ".join(text.replace("\N{ZERO WIDTH SPACE}", "").split())
    text = _for_phonemes(text, language or "en") if reads_phonemes else _in_words(text, language)
    text = " ".join(_EMPTY_BRACKETS.sub("", " ".join(text.split())).split())
    return _REPEATED_MARK.sub(r"\1\1\1", _SPACE_BY_PUNCTUATION.sub("", text)).lstrip(",;:，、 ")


def raw_spoken(text: str, language: str) -> str:
    """A text as a phonemizer takes it, with its overrides, but not split or cleaned. It may be empty."""
    overrides: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        overrides.append(spoken_override(match))
        return _PLACE

    text = replace_overrides(" ".join(with_plain_apostrophes(text).replace(_PLACE, "").split()), set_aside)
    # What still has the form is a link, whose address a phonemizer would take for sounds.
    said = _for_phonemes(without_overrides(text), language)
    said = re.sub(r" (?=[.,;:!?)])", "", " ".join(said.split()))
    return "".join(words + sound for words, sound in zip(said.split(_PLACE), [*overrides, ""], strict=True))


def passed_over_in(text: str, language: str) -> list[str]:
    """The stretches that a voice that reads phonemes has no reading for."""
    return [] if text.isascii() else unreadable(_with_signs_in_words(text, language))


def _for_phonemes(text: str, language: str) -> str:
    return readable(_with_signs_in_words(text, language), language)


def _with_signs_in_words(text: str, language: str) -> str:
    """Other models read a language's signs and abbreviations by themselves."""
    return spell_signs(_in_words(spell_abbreviations(with_plain_forms(text), language), language), language)


def _in_words(text: str, language: str | None) -> str:
    text = spell_addresses(text, language)
    if language == "en":
        return spelled_out(text)
    return spell_numbers(text, language) if language else text
