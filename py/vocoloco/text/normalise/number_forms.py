"""How some languages mark that a number is an ordinal, a year or a count of things, and the CLDR rules that say it."""

import re
from collections.abc import Callable

from vocoloco.text.languages.word_lists import GERMAN_MONTHS

# Takes a number and the name of a set of rules.
Words = Callable[[int, str], str]
Form = tuple[str, Callable[[re.Match[str], Words], str]]

# Where 1987 is "nineteen hundred eighty-seven".
YEARS_IN_HUNDREDS = frozenset("af da de fo is nl nn no sv".split())
# Where "3." before a word means "third".
DOTTED_ORDINALS = frozenset("cs da de et fi fo hr hu is lb lv nn no pl sk sl sr sr_Latn tr".split())

_RUSSIAN_MONTHS = "января|февраля|марта|апреля|мая|июня|июля|августа|сентября|октября|ноября|декабря"
_NUMBER = r"(?<![\d.,])([1-9]\d{0,3})"
_GERMAN_ARTICLE = r"(?i:\b([ai]m|vom|zu[mr]|beim|de[mnrs]|die|das|(?:sein|ihr|mein|jed)e[mnrs]?) )"


def _marked(mark: str, rules: str) -> Form:
    """The mark is dropped, unless it is in a lookahead."""
    return _NUMBER + mark, lambda match, words: words(int(match[1]), rules)


def _german_ordinal(match: re.Match[str], words: Words) -> str:
    article = (match[1] or "").lower()
    rules = "ordinal-r" if not article else "ordinal" if article in ("der", "die", "das") else "ordinal-n"
    # "In der 3. Klasse" is dative.
    if article == "der" and re.search(
        r"(?i)\b(?:in|an|auf|mit|von|bei|nach|seit|aus) \Z", match.string[max(0, match.start() - 6) : match.start()]
    ):
        rules = "ordinal-n"
    said = " ".join(words(int(number), rules) for number in match.groups()[1:])
    return f"{match[1]} {said} " if article else f"{said} "


def _german_time(match: re.Match[str], words: Words) -> str:
    hours, minutes = int(match[1]), int(match[2] or 0)
    return f"{words(hours, 'cardinal-masculine')} Uhr" + (f" {words(minutes, 'numbering')}" if minutes else "")


def _french_time(match: re.Match[str], words: Words) -> str:
    hours, minutes = int(match[1]), int(match[2] or 0)
    said = f"{words(hours, 'cardinal-feminine')} {'heures' if hours > 1 else 'heure'}"
    return f"{said} {words(minutes, 'cardinal-feminine')}" if minutes else said


def _chinese_year(match: re.Match[str], words: Words) -> str:
    return "".join(words(int(digit), "numbering") for digit in match[0])


def _clock(hour: str, minute: str) -> Form:
    """Writes 8:30 with the language's own words, and leaves the digits to later rules."""

    def say(match: re.Match[str], _: Words) -> str:
        return f"{int(match[1])}{hour}" + (f"{int(match[2])}{minute}" if int(match[2]) else "")

    return r"(?<![\d:])(2[0-4]|[01]?\d)[:：]([0-5]\d)(?![\d:])", say


def _chinese(two: str, hour: str) -> tuple[Form, ...]:
    return (
        _clock(hour, "分"),
        (r"(?<![\d.,])[12]\d{3}(?= ?年)", _chinese_year),
        (r"(?<![\d.,第])2(?=[个個只隻本位天次种種张張条條件岁歲点點周年千万萬亿億]|小[时時]|分[钟鐘])", lambda *_: two),
    )


_DOT = r"\.(?= [a-zà-ÿçğışčćđšž])"
_IBERIAN = (_marked(r"\.?º", "ordinal-masculine"), _marked(r"\.?ª", "ordinal-feminine"))
FORMS: dict[str, tuple[Form, ...]] = {
    "ca": (_marked(r"[rntè]\b", "ordinal-masculine"), _marked(r"a\b", "ordinal-feminine")),
    "da": (_marked(_DOT, "ordinal-common"),),
    "de": (
        (r"(?<![\d.,])(\d\d?)(?:[:.](\d\d))? Uhr\b", _german_time),
        (rf"{_GERMAN_ARTICLE}?(?<![\d.,])(\d\d?)\.(0?[1-9]|1[0-2])\.(?=\d{{4}}\b)", _german_ordinal),
        (rf"{_GERMAN_ARTICLE}(\d{{1,3}})\. (?=\w)", _german_ordinal),
        (rf"()(?<![\d.,])(\d\d?)\. (?=(?:{'|'.join(GERMAN_MONTHS)}|Jahrhundert))", _german_ordinal),
    ),
    "el": (
        _marked(r"ος\b", "ordinal-masculine"),
        _marked(r"η\b", "ordinal-feminine"),
        _marked(r"ο\b", "ordinal-neuter"),
    ),
    "es": (*_IBERIAN, _marked(r"\.?er\b", "ordinal-masculine-adjective")),
    "fi": (_marked(_DOT, "ordinal"),),
    "fr": (
        _marked(r"(?:re|ère)\b", "ordinal-feminine"),
        _marked(r"(?:er|e|ème|ᵉʳ?)\b", "ordinal-masculine"),
        (r"(?<![\d.,])(\d\d?) ?h(?: ?(\d\d))?\b", _french_time),
    ),
    # Keyboards have a degree sign, which is typed in place of º.
    "it": (
        *_IBERIAN,
        _marked(r"°(?= (?!sotto|sopra|nord|sud|est|ovest|all|del|nel|con|per|circa)[a-z]{3})", "ordinal-masculine"),
    ),
    "ja": (_clock("時", "分"),),
    "ko": (
        _clock("시 ", "분"),
        _marked(r"(?<!\d{3})(?= ?(?:개(?![월국])|명|살|마리|시|권|잔|번째|사람))", "cardinal-native-attributive"),
    ),
    "nl": (_marked(r"(?:e|de|ste)\b", "ordinal"),),
    "no": (_marked(_DOT, "ordinal-masculine"),),
    "pt": _IBERIAN,
    "ru": (
        _marked(r"(?<=\d{4})(?= году\b)", "ordinal-masculine-locative"),
        _marked(
            rf"(?:(?<=\d{{4}})(?= года\b)|-го\b|(?= (?:{_RUSSIAN_MONTHS})))",
            "ordinal-masculine-genitive",
        ),
        _marked(r"(?:(?<=\d{4})(?= год\b)|-й\b)", "ordinal-masculine"),
        _marked(r"-м\b", "ordinal-masculine-locative"),
        _marked(r"-я\b", "ordinal-feminine"),
        _marked(r"-е\b", "ordinal-neuter"),
    ),
    "sv": (_marked(r":[ae]\b", "ordinal-reale"),),
    "tr": (_marked(_DOT, "ordinal"),),
    "yue": _chinese("兩", "點"),
    "zh": _chinese("两", "点"),
}
