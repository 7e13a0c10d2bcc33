"""Spells out what an English reader would say for digits, symbols and common abbreviations."""

import re
import unicodedata

from vocoloco.text.english import quantities
from vocoloco.text.english.numbers import cardinal, from_roman, ordinal
from vocoloco.text.english.quantities import Match, Rule, any_of
from vocoloco.text.english.words import DIVISIONS, LEADING, PLAIN_TITLES, RULERS, SYMBOLS, TITLES, TRAILING
from vocoloco.text.writing import compiled, with_ascii_digits

_LOOKALIKES = str.maketrans(
    {"’": "'", "‘": "'", "ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L"}
    | {"đ": "d", "Đ": "D", "ð": "th", "þ": "th", "Þ": "Th", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
)
# Fractions, Roman numerals and circled or lowered digits that are one character.
_COMPOSED_NUMBER = re.compile("[¼-¾⅐-⅞Ⅰ-Ⅻ①-⑳₀-₉]")
_ROMAN = r"(?=[IVXLC])(C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))\b(?<=[IVXLC])"
_NUMERAL_ALONE = re.compile(rf"{_ROMAN}(\.?)")
_DOMAINS = ("com", "org", "net", "edu", "gov", "io")
_DIGIT = re.compile("[0-9]")
_SYMBOL = re.compile(f"[{re.escape(''.join(SYMBOLS))}]")
_TOKEN = re.compile(r"[A-Za-z]+")


def spelled_out(text: str) -> str:
    """May leave extra spaces."""
    if not text.isascii():
        text = with_ascii_digits(_COMPOSED_NUMBER.sub(_decomposed, text))
    # Most sentences need no rule at all, and a look at their words is far quicker than trying each.
    if not _SIGNS.isdisjoint(_TOKEN.findall(text)):
        text = _apply(_WORD_RULES, text)
    if (heading := _NUMERAL_ALONE.fullmatch(text.strip())) and heading[1] not in ("I", "L", "C"):
        return cardinal(str(from_roman(heading[1]))) + heading[2]
    if _DIGIT.search(text):
        text = _apply(quantities.RULES, text)
    return _SYMBOL.sub(lambda match: f" {SYMBOLS[match[0]]} ", text)


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text.translate(_LOOKALIKES))
    return re.sub(
        "[^\0-\x7f]", lambda match: match[0] * (unicodedata.category(match[0]) not in ("Mn", "Cf")), decomposed
    )


def spoken_form(text: str) -> str:
    """All that the starter voice needs done to a text that is not split or cleaned."""
    return re.sub(r" (?=[.,;:!?)])", "", " ".join(without_accents(spelled_out(" ".join(text.split()))).split()))


def _decomposed(match: Match) -> str:
    return " " + unicodedata.normalize("NFKD", match[0]).replace("\N{FRACTION SLASH}", "/")


def _apply(rules: tuple[Rule, ...], text: str) -> str:
    needs_digits = rules is quantities.RULES
    for pattern, say in rules:
        text, count = compiled(pattern).subn(say, text)
        if count and needs_digits and not _DIGIT.search(text):
            break
    return text


def _division(match: Match) -> str:
    word, numeral = match.groups()
    # "The part I like", and "Type C".
    is_letter = numeral in ("L", "C") or (numeral == "I" and word.islower())
    return match[0] if is_letter else f"{word} {cardinal(str(from_roman(numeral)))}"


def _ruler(match: Match) -> str:
    title, name, numeral = match.groups()
    # "I told Henry I would", and "John V. Smith".
    is_doubtful = compiled(r"I(?:['’]| (?!of\b)[a-z])|[IVX]\. [A-Z]").match(match.string, match.start(3))
    if numeral in ("L", "C") or (is_doubtful and not title):
        return match[0]
    return f"{title or ''}{name} the {ordinal(from_roman(numeral))}"


_DIVISIONS = [form for word in DIVISIONS for form in (word, word.upper(), word.lower())]
_WORD_RULES: tuple[Rule, ...] = (
    (r"(\b\d+(?:st|nd|rd|th)|\d [A-Z][a-z]+|(?<=[a-z] )[A-Z][a-z]+) St\b", r"\1 Street"),
    (rf"(?<=\w)\.(?=(?:{any_of(_DOMAINS)})\b)", " dot "),
    (r"(\d [A-Z][a-z]+) Dr\b", r"\1 Drive"),
    (r"\b(Street|Drive)\.(?=,| [a-z])", r"\1"),
    (
        rf"\b({any_of(TITLES)})\. ?(?=[A-Z\U000f0000-\U0010ffffÀ-Þ])|\b(St) (?=[A-Z])",
        lambda match: f"{TITLES[match[1] or match[2]]} ",
    ),
    (rf"\b({any_of(PLAIN_TITLES)})\b(?:\.(?= ))?", lambda match: TITLES[match[1]]),
    (rf"\b({any_of(LEADING)})\b\.?", lambda match: f"{LEADING[match[1]]} "),
    (rf"\b({any_of(TRAILING)})\b(?:\.(?=[,;:)'’]| [a-z(]))?", lambda match: TRAILING[match[1]]),
    (rf"\b({any_of(_DIVISIONS)}) +{_ROMAN}", _division),
    (rf"\b((?:King|Queen|Pope|Emperor|Tsar) )?({any_of(RULERS)}) +{_ROMAN}", _ruler),
)
_SIGNS = frozenset([*TITLES, *TRAILING, *_DIVISIONS, *RULERS, *_DOMAINS, *(word.split(".")[-1] for word in LEADING)])
