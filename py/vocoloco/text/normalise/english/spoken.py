"""Spells out what an English reader would say for digits, symbols and common abbreviations."""

import re
import unicodedata

from vocoloco.text.languages.roman import ROMAN, from_roman
from vocoloco.text.languages.word_lists import DIVISIONS
from vocoloco.text.languages.writing import RAISED_DIGITS, compiled, with_ascii_digits
from vocoloco.text.normalise.english import quantities
from vocoloco.text.normalise.english.numbers import cardinal, ordinal
from vocoloco.text.normalise.english.quantities import Match, Rule, any_of
from vocoloco.text.normalise.english.words import (
    BEFORE_NUMBERS,
    BEFORE_SAINTS,
    LEADING,
    NUMBERED,
    PLAIN_TITLES,
    RULERS,
    SAINTS,
    SYMBOLS,
    TITLES,
    TRAILING,
    UNITS,
)
from vocoloco.text.normalise.readable import with_plain_forms

_FRACTION = re.compile("[¼-¾⅐-⅞]")
_POWER = re.compile(f"[⁺⁻]?[{RAISED_DIGITS}ⁿ]+")
_ROMAN = rf"({ROMAN})\b"
_SMALL_ROMAN = rf"({ROMAN.lower()})\b"
_AFTER_STREETS = ("Station", "Bridge", "Journal", "North", "South", "East", "West")
# Older books put a full stop after a numeral, even inside a sentence.
_IDLE_STOP = r"(?:\.(?=[,;]| [a-z]))?"
_NUMERAL_ALONE = re.compile(rf"{_ROMAN}(\.?)")
_BARE_NUMERAL = re.compile(r"\b(?:[ivx]{2,}|[IVXL]{2,})\b")
# These are as often letters or a name, unless they follow a name.
_DOUBTFUL_NUMERALS = frozenset("IV VI XI XX XXX XL LI LV LX LIV".split())
_DIGIT = re.compile("[0-9]")
_SYMBOL = re.compile(f"[{re.escape(''.join(SYMBOLS))}]")
_PER_UNIT = re.compile(rf"\b(per|in) ({any_of(unit for unit in UNITS if unit[-1] in '²³')})")
_TOKEN = re.compile(r"[A-Za-z]+")


def spelled_out(text: str) -> str:
    """May leave extra spaces."""
    if not text.isascii():
        text = _FRACTION.sub(_decomposed, with_plain_forms(text)).replace("\N{FRACTION SLASH}", "/")
        text = _PER_UNIT.sub(lambda match: f"{match[1]} {UNITS[match[2]][match[1] == 'in']}", text)
        text = with_ascii_digits(_POWER.sub(_power, text))
    if "&c" in text:
        text = re.sub(r"&c\b", "etc", text)
    # Most sentences need no rule at all, and a look at their words is far quicker than trying each.
    if not _SIGNS.isdisjoint(_TOKEN.findall(text)) or _BARE_NUMERAL.search(text):
        text = _apply(_WORD_RULES, text)
    if (heading := _NUMERAL_ALONE.fullmatch(text.strip())) and heading[1] not in ("I", "L", "C"):
        return cardinal(str(from_roman(heading[1]))) + heading[2]
    if _DIGIT.search(text):
        text = _apply(quantities.RULES, text)
    return _SYMBOL.sub(lambda match: f" {SYMBOLS[match[0]]} ", text)


def _power(match: Match) -> str:
    before = match.string[match.start() - 1 : match.start()]
    power = unicodedata.normalize("NFKC", match[0]).lstrip("+").replace("−", "minus ")
    if not (before.isalnum() or before == ")"):
        return f" {power} "
    if power in ("2", "3"):
        # Left for the units, as in "5 m²".
        return match[0]
    return f" to the {ordinal(power)} " if re.fullmatch(r"[1-9]\d{0,2}", power) else f" to the power of {power} "


def _saint_or_street(match: Match) -> str:
    before, after = match["before"] or "", match["after"] or ""
    is_opening = not match.string[max(0, match.start() - 2) : match.start()].strip(" \"'“‘(.!?")
    is_street_name = before[:1].isdigit() or (before and before not in BEFORE_SAINTS and not is_opening)
    is_saint = after.removesuffix("'s").removesuffix("’s") in SAINTS or after.endswith(("'s", "’s"))
    is_street = not after or (is_street_name and not is_saint) or (before and after in _AFTER_STREETS)
    return match[0].removesuffix("St") + "Street" if before and is_street else match[0]


def _decomposed(match: Match) -> str:
    return " " + unicodedata.normalize("NFKD", match[0])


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
    is_letter = (numeral in ("L", "C") and word.lower() != "chapter") or (numeral == "I" and word.islower())
    if len(numeral) == 1 and word.title() in NUMBERED:
        is_letter = is_letter or word.islower() or bool(compiled(r" \w|['’]").match(match.string, match.end()))
    return match[0] if is_letter else f"{word} {cardinal(str(from_roman(numeral)))}"


def _labelled(match: Match) -> str:
    label = {**BEFORE_NUMBERS, "chap": "chapter"}.get(match[1].lower().rstrip("."), match[1])
    return f"{label} {cardinal(str(from_roman(match[2])))}"


def _small_numeral(match: Match) -> str:
    """A full stop after it only parts a chapter from its verse: "Romans xii. 19"."""
    has_verse = match[0].endswith(".") and match.string.startswith(" ", match.end())
    return cardinal(str(from_roman(match[1]))) + "," * has_verse


def _bare_numeral(match: Match) -> str:
    follows_name = compiled(r"\b[A-Z][a-z]{3,} \Z").search(match.string, max(0, match.start() - 20), match.start())
    is_doubtful = match[1] in _DOUBTFUL_NUMERALS and not (follows_name and match[1] in ("IV", "VI", "XI"))
    return match[0] if is_doubtful else cardinal(str(from_roman(match[1])))


def _ruler(match: Match) -> str:
    title, name, numeral = match.groups()
    # "I told Henry I would", and "John V. Smith".
    is_doubtful = compiled(r"I(?:['’]| (?!of\b)[a-z])|[IVX]\. [A-Z]").match(match.string, match.start(3))
    if numeral in ("L", "C") or (is_doubtful and not title):
        return match[0]
    return f"{title or ''}{name} the {ordinal(from_roman(numeral))}"


_DIVISIONS = [form for word in (*DIVISIONS, *NUMBERED) for form in (word, word.upper(), word.lower())]
_WORD_RULES: tuple[Rule, ...] = (
    (
        r"\b(?P<before>\d+(?:st|nd|rd|th)|[A-Z][a-z]+) St\b(?!\.? [\U000f0000-\U0010ffff])"
        r"(?=\.? (?P<after>[A-ZÀ-Þ]\w*(?:['’]s\b)?)|)",
        _saint_or_street,
    ),
    (r"(\d [A-Z][a-z]+) Dr\b", r"\1 Drive"),
    (rf"\b(Street|Drive)\.(?=,| [a-z]| (?:{any_of(_AFTER_STREETS)})\b)", r"\1"),
    (
        rf"\b({any_of(TITLES)})\. ?(?=[A-Z\U000f0000-\U0010ffffÀ-Þ])|\b(St) (?=[A-ZÀ-Þ\U000f0000-\U0010ffff])",
        lambda match: f"{TITLES[match[1] or match[2]]} ",
    ),
    (rf"\b({any_of(PLAIN_TITLES)})\b(?:\.(?=[ ,;]))?", lambda match: TITLES[match[1]]),
    (rf"\b({any_of(LEADING)})\b\.?", lambda match: f"{LEADING[match[1]]} "),
    (rf"\b({any_of(TRAILING)})\b(?:\.(?=[,;:)'’—]|--| [a-z(]))?", lambda match: TRAILING[match[1]]),
    (rf"\b({any_of(_DIVISIONS)}) +{_ROMAN}{_IDLE_STOP}", _division),
    (
        rf"\b((?i:vol|ch|chap|pp?)\.|(?i:chapter|volume|page|scene)(?= [ivx])) +(?!(?i:[lc]\b|i\b(?![.,;)])))"
        rf"((?i:{ROMAN}))\b(?![-'’]|\.[A-Za-z]){_IDLE_STOP}",
        _labelled,
    ),
    (
        rf"(?<![\w.'’-])(?=[ivx]{{2}})(?!(?:xi|vi|xxx?)\b(?!\. \d)){_SMALL_ROMAN}(?:\.(?= \d)|\.(?=[,;]))?",
        _small_numeral,
    ),
    (r"\bper cent\.(?=,| [a-z])", "per cent"),
    (rf"\b((?:King|Queen|Pope|Emperor|Tsar) )?({any_of(RULERS)}) +{_ROMAN}{_IDLE_STOP}", _ruler),
    (rf"(?<![\w.'’-])(?=[IVXL]{{2}}){_ROMAN}{_IDLE_STOP}", _bare_numeral),
)
_SIGNS = frozenset([*TITLES, *TRAILING, *_DIVISIONS, *RULERS, *(word.split(".")[-1] for word in LEADING)])
_SIGNS |= {"cent", "vol", "Vol", "VOL", "ch", "Ch", "chap", "Chap", "CHAP", "p", "pp", "page"}
