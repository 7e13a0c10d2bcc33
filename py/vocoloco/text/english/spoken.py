"""Spells out what an English reader would say for digits, symbols and common abbreviations."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from unicode_rbnf import RbnfEngine

_LONGEST_NUMBER = 15
_CURRENCIES = {"$": ("dollar", "cent", "cents"), "€": ("euro", "cent", "cents"), "£": ("pound", "penny", "pence")}
_SYMBOLS = {"&": "and", "%": "percent", "+": "plus", "=": "equals", "@": "at", "°": "degrees", "×": "times"}
_TITLES = {"Mr": "Mister", "Mrs": "Missus", "Ms": "Miz", "Dr": "Doctor", "Prof": "Professor", "Mt": "Mount"}
_ABBREVIATIONS = {"e.g.": "for example", "i.e.": "that is", "vs.": "versus", "Jr.": "Junior", "Sr.": "Senior"}
_UNITS = {
    "kg": "kilogram",
    "km": "kilometer",
    "cm": "centimeter",
    "mm": "millimeter",
    "mg": "milligram",
    "μm": "micrometer",
    "μg": "microgram",
}
_LOOKALIKES = str.maketrans(
    {"’": "'", "‘": "'", "ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L"}
    | {"đ": "d", "Đ": "D", "ð": "th", "þ": "th", "Þ": "Th", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
    | {"½": " one half ", "¼": " one quarter ", "¾": " three quarters ", "²": " squared", "³": " cubed"}
)
_WHOLE = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)"
_NUMBER = rf"{_WHOLE}(?:\.[0-9]+)*"


def spoken_form(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.translate(_LOOKALIKES))
    text = "".join(character for character in decomposed if unicodedata.category(character) not in ("Mn", "Cf"))
    for pattern, say in _RULES:
        text = re.sub(pattern, say, text)
    return re.sub(r" (?=[.,;:!?)])", "", " ".join(text.split()))


@cache
def _engine() -> RbnfEngine:
    return RbnfEngine.for_language("en")


def _spell(digits: str, rules: str = "spellout-numbering") -> str:
    digits = digits.replace(",", "")
    if len(digits) > _LONGEST_NUMBER or (len(digits) > 1 and digits[0] == "0"):
        return " ".join(map(_spell, digits))
    return str(_engine().format_number(int(digits), ruleset_names=[rules]).text)


def _number(number: str) -> str:
    whole, *fractions = number.split(".")
    return " point ".join([_spell(whole), *(" ".join(map(_spell, fraction)) for fraction in fractions)])


def _counted(number: str, unit: str) -> str:
    return f"{_number(number)} {unit}{'' if number == '1' else 's'}"


def _money(match: re.Match[str]) -> str:
    symbol, amount, scale = match.groups()
    unit, small_unit, small_units = _CURRENCIES[symbol]
    whole, _, fraction = amount.partition(".")
    if scale:
        return f" {_number(amount)}{scale} {unit}s "
    if len(fraction) != 2 or not fraction.isdigit():
        return f" {_counted(amount, unit)} "
    cents = int(fraction)
    parts = [_counted(whole, unit)] if whole != "0" or not cents else []
    parts += [f"{_spell(str(cents))} {small_unit if cents == 1 else small_units}"] if cents else []
    return f" {' and '.join(parts)} "


def _time(match: re.Match[str]) -> str:
    minutes = "o'clock" if match[2] == "00" else _spell(match[2]).replace("zero", "oh")
    return f" {_spell(str(int(match[1])))} {minutes} "


def _year(match: re.Match[str]) -> str:
    year = _spell(match[1], "spellout-numbering-year")
    return re.sub(r"ys$", "ies", year + match[2])


def _any_of(words: dict[str, str]) -> str:
    return "|".join(map(re.escape, words))


# In order: each rule sees what the earlier ones left.
_RULES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (rf"\b({_any_of(_TITLES)})\b\.?", lambda match: f"{_TITLES[match[1]]} "),
    (rf"\b({_any_of(_ABBREVIATIONS)})", lambda match: f"{_ABBREVIATIONS[match[1]]} "),
    (r"\bSt\.? (?=[A-Z])", "Saint "),
    (r"\bSt\b", "Street"),
    (r"\betc\b", "et cetera"),
    (r"(?:\bNo\. ?|#)(?=[0-9])", "number "),
    (r"(?<![\w.])[-\N{MINUS SIGN}](?=[0-9$€£])", "minus "),
    (rf"([$€£])({_NUMBER})( (?:thousand|million|billion|trillion)\b)?", _money),
    (r"\b([01]?[0-9]|2[0-3]):([0-5][0-9])(?![0-9])", _time),
    (rf"\b({_WHOLE})(?:st|nd|rd|th)\b", lambda match: _spell(match[1], "spellout-ordinal")),
    (rf"\b({_NUMBER}) ?({_any_of(_UNITS)})\b", lambda match: _counted(match[1], _UNITS[match[2]])),
    (r"(?<![0-9][.,])\b(1[1-9][0-9]{2}|20[0-9]{2}|[2-9]0(?=s))(s?)\b(?![.,][0-9])", _year),
    (r"(?<![\w.])\.(?=[0-9])", "0."),
    (_NUMBER, lambda match: f" {_number(match[0])} "),
    (f"[{''.join(_SYMBOLS)}]", lambda match: f" {_SYMBOLS[match[0]]} "),
)
