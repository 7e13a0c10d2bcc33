"""Makes a text fit for a voice that reads phonemes, and so only the Latin alphabet.

What has a reading is given it, and the rest is passed over. Accents stay, because they tell how a word sounds.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from vocoloco.text.normalise.english.words import table

_GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
_GREEK_NAMES = {
    "en": "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon "
    "phi chi psi omega",
    "es": "alfa beta gamma delta épsilon dseta eta zeta iota kappa lambda mi ni xi ómicron pi ro sigma tau ípsilon "
    "fi ji psi omega",
    "it": "alfa beta gamma delta èpsilon zeta eta teta iota kappa lambda mi ni xi òmicron pi ro sigma tau ìpsilon "
    "fi chi psi omèga",
}
# Letters used as symbols, or a society's three capitals. Anything longer, or with an accent, is a Greek word.
_GREEK_SYMBOLS = re.compile(r"(?:(?:[Α-Ω]{3}|[Α-Ωα-ω]{1,2})(?:\W+|\Z))+")
# Latin letters that are not a plain one with an accent, and other scripts' punctuation.
_PLAIN = str.maketrans(
    table("ß ss, æ ae, Æ Ae, œ oe, Œ Oe, ð th, Ð Th, þ th, Þ Th, ŋ ng, Ŋ Ng, ə e, Ə E, ɛ e, ɔ o, ª a, º o, ı i")
    | {"。": ". ", "、": ", ", "،": ",", "؟": "?", "‽": "?", "।": ".", "‐": "-", "‑": "-"}
    | dict.fromkeys("’‘ʼ´", "'")
    | dict.fromkeys("「」『』《》〈〉【】", '"')
    # The marks for a glottal stop, as in Hawaiian, which English does not say.
    | dict.fromkeys("ʻʽʾʿʹˈˌː", "")
)
_LATIN_NAME = re.compile(r"LATIN (SMALL|CAPITAL) LETTER ([A-Z]) (?:WITH|BAR)")
_NOT_ASCII = re.compile("[^\0-\x7f]")
# Each of these is read by a rule of its own, which its parts would not fit.
_KEPT_WHOLE = "ªº´…″‴ⁿ℃℉"
_SIGNS = {"№": "No.", "∆": "Δ", "∑": "Σ", "∏": "Π", "\N{OHM SIGN}": "Ω"}
_UNREADABLE, _MARK = "\1", "\2"
# One run takes in the marks, spaces and commas between its words.
_RUN = re.compile(f"{_UNREADABLE}(?:[{_MARK} ,;:'\"·-]{{0,4}}+{_UNREADABLE})*+{_MARK}*+")
_EMPTY_QUOTES = re.compile(r"(?<!\S)[\"'“«][ ,.]*[\"'”»](?!\w)")
_STRAY_COMMA = re.compile(r"(?<=[,;:(]) *[,;:]|[,;:] *(?=[.!?)])")


def with_plain_forms(text: str) -> str:
    """Writes ligatures, wide and styled letters and squared units in ordinary characters, but keeps powers raised."""
    if text.isascii():
        return text
    return _NOT_ASCII.sub(lambda match: _plain_form(match[0]), unicodedata.normalize("NFC", text))


def readable(text: str, language: str) -> str:
    """Takes text whose numbers and signs have been spelled out. May leave extra spaces."""
    if text.isascii():
        return text
    text = _NOT_ASCII.sub(lambda match: _latin(match[0]), text)
    parts, done = [], 0
    for start, stop in _runs(text):
        parts += [text[done:start], _greek_names(text[start:stop], language)]
        if text.startswith(("-", "'"), stop):
            parts[-1] = parts[-1].rstrip()
        done = stop
    text = _NOT_ASCII.sub(lambda match: match[0] * (_kind(match[0]) != _MARK), "".join([*parts, text[done:]]))
    return _STRAY_COMMA.sub("", _EMPTY_QUOTES.sub("", text)) if parts else text


def unreadable(text: str) -> list[str]:
    """The stretches that `readable` passes over."""
    runs = (text[start:stop] for start, stop in _runs(text))
    return [run for run in runs if not _GREEK_SYMBOLS.fullmatch(run)]


def _runs(text: str) -> Iterator[tuple[int, int]]:
    kinds = _NOT_ASCII.sub(lambda match: _kind(match[0]), re.sub(f"[{_UNREADABLE}{_MARK}]", " ", text))
    return (run.span() for run in _RUN.finditer(kinds))


def _greek_names(run: str, language: str) -> str:
    if not _GREEK_SYMBOLS.fullmatch(run):
        return " "
    names = dict(zip(_GREEK, _GREEK_NAMES.get(language, _GREEK_NAMES["en"]).split(), strict=True))
    return re.sub(r"\w", lambda letter: f" {names.get(letter[0].casefold(), '')} ", run)


@lru_cache(maxsize=4096)
def _plain_form(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    tag, _, codes = unicodedata.decomposition(character).partition("> ")
    category = unicodedata.category(character)
    if not codes or character in _KEPT_WHOLE or tag == "<fraction" or (tag == "<super" and category[0] != "L"):
        return character
    parts = "".join(_plain_form(chr(int(code, 16))) for code in codes.split())
    # Or the 1 of ① would join a number before it.
    return f" {parts}" if category == "No" else parts


@lru_cache(maxsize=4096)
def _latin(character: str) -> str:
    if ord(character) in _PLAIN:
        return character.translate(_PLAIN)
    name = _LATIN_NAME.match(unicodedata.name(character, ""))
    if name and not unicodedata.normalize("NFD", character)[0].isascii():
        return name[2].lower() if name[1] == "SMALL" else name[2]
    return character


@lru_cache(maxsize=4096)
def _kind(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] == "M" or category in ("Cf", "Sk"):
        return _MARK
    is_latin = unicodedata.normalize("NFD", _latin(character))[:1].isascii()
    return _UNREADABLE if category[0] in "LNS" and not is_latin else character
