"""Spells out English text's digits by what they stand for: dates, times, money, measures and plain numbers."""

import re
from collections.abc import Callable, Iterable

from vocoloco.text.languages.english_context import is_count, is_plain_word
from vocoloco.text.languages.writing import compiled
from vocoloco.text.normalise.english.numbers import (
    cardinal,
    digit_by_digit,
    fraction,
    ordinal,
    plural,
    two_digits,
    year,
)
from vocoloco.text.normalise.english.old_money import OLD_MONEY, old_money
from vocoloco.text.normalise.english.words import BEFORE_NUMBERS, CURRENCIES, HUNDREDTHS, MONTHS, SCALES, UNITS

Match = re.Match[str]
Rule = tuple[str, str | Callable[[Match], str]]


def any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


# Runs of digits are short once the first rule has passed, so no pattern looks far.
_NUMBER = r"(?:(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d++)(?:\.\d++)?+|(?<![\w.])\.\d++)"
_MONTH = rf"(?:(?:{'|'.join(MONTHS)})\b|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b(?:\.(?= \d| [a-z]|,))?)"
_DAY = r"(3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|(?<=[23])d)?\b"
_CURRENCY = any_of(CURRENCIES)
_SCALE = rf"(?: ?(thousand|million|billion|trillion)\b|({any_of(SCALES)})\b)?"
_HALF_OF_DAY = r"(?: ?([AaPp])\.?[Mm]\b\.?)"
_YEAR = r"(?:1\d{3}|20\d\d)"
_ARTICLE = re.compile(r"\b[Aa]n? \Z")
_NEAR = 40


def _month(name: str) -> str:
    return next(month for month in MONTHS if month.startswith(name[:3]))


def _numeric_date(match: Match) -> str:
    """Month first, unless the date starts with its year or with a number that is no month, or has dots."""
    first, separator, second, third = match.groups()
    if len(first) == 4:
        years, month, day = first, int(second), int(third)
    elif int(first) > len(MONTHS) or separator == ".":
        day, month, years = int(first), int(second), third
    else:
        month, day, years = int(first), int(second), third
    if not (1 <= month <= len(MONTHS) and 1 <= day <= 31 and len(years) in ((2, 4) if separator == "/" else (4,))):
        return match[0]
    return f"{MONTHS[month - 1]} {ordinal(day)}, {year(years) if len(years) == 4 else two_digits(years)}"


def _month_first(match: Match) -> str:
    return f"{_month(match[1])} {' to '.join(ordinal(day) for day in match.group(2, 3) if day)}"


def _day_first(match: Match) -> str:
    days = " to the ".join(ordinal(day) for day in match.group(2, 3) if day)
    return f"{match[1] or 'the '}{days} of {_month(match[4])}"


def _telephone(match: Match) -> str:
    return "plus " * match[0].startswith("+") + ", ".join(map(digit_by_digit, re.findall(r"\d+", match[0])))


def _time(match: Match) -> str:
    hours, minutes, half = match.groups()
    said = cardinal(str(int(hours)))
    if minutes and minutes != "00":
        said += f" {two_digits(minutes)}"
    elif not half:
        said += " o'clock" if 1 <= int(hours) <= 12 else " hundred"
    return f"{said} {half.lower()}.m." if half else said


def _duration(match: Match) -> str:
    parts = zip(match.groups(), ("h", "min", "s"), strict=True)
    return " ".join(_counted(str(int(number)), UNITS[unit]) for number, unit in parts if int(number)) or "zero seconds"


def _counted(number: str, noun: tuple[str, str]) -> str:
    return f"{cardinal(number)} {noun[number != '1']}"


def _money(symbol: str, amount: str, upper: str | None, scale: str | None, short_scale: str | None) -> str:
    names = CURRENCIES[symbol]
    scale = SCALES[short_scale] if short_scale else scale
    if scale or upper:
        return " ".join(filter(None, (cardinal(amount), upper and f"to {cardinal(upper)}", scale, names[1]))) + " "
    whole, _, decimals = amount.partition(".")
    hundredths = HUNDREDTHS.get(names[0].split()[-1])
    if len(decimals) != 2 or not hundredths:
        return f"{_counted(amount, names)} "
    parts = [_counted(whole or "0", names)] if whole.strip("0") or decimals == "00" else []
    parts += [_counted(str(int(decimals)), hundredths)] if decimals != "00" else []
    return f"{' and '.join(parts)} "


def _measure(match: Match) -> str:
    number, joint, unit = match.groups()
    # "The 90s" and "Apartment 4L" are not seconds and liters; "a 5-km run" has no plural.
    if not joint and unit in ("s", "l", "L", "W", "V") and number.isdigit() and (unit == "s" or len(number) == 1):
        return match[0]
    is_adjective = joint == "-" or _ARTICLE.search(match.string, max(0, match.start() - 3), match.start())
    return f"{cardinal(number)} {UNITS[unit][0]}" if is_adjective else _counted(number, UNITS[unit])


def _fraction(match: Match) -> str:
    whole, numerator, denominator = match[1], int(match[2]), int(match[3])
    is_proper = 0 < numerator < denominator and (denominator <= 10 or denominator in (12, 16, 32, 64, 100))
    if not is_proper:
        return match[0].replace("/", " " if match[0] in ("24/7", "9/11", "50/50", "20/20") else " over ")
    said = fraction(numerator, denominator)
    if whole:
        said = f"{cardinal(whole)} and {re.sub('^one', 'an' if denominator == 8 else 'a', said)}"
    if not match[4]:
        return said
    return f"{said} {UNITS[match[4]][1]}" if whole else f"{said} of a {UNITS[match[4]][0]}"


def _year(match: Match) -> str:
    return match[0] if is_count(*_around(match)) else year(match[0])


def _label(match: Match) -> str:
    word, (before, after) = match[1], _around(match)
    # A capital alone is an initial, as in "Vitamin C. 20", and CA a state.
    is_initial = word in ("C", "CA") or (word == "P" and compiled(r"[A-Z]\. \Z").search(before))
    return match[0] if is_initial or is_plain_word(word, before, after) else f"{BEFORE_NUMBERS[word.lower()]} "


def _around(match: Match) -> tuple[str, str]:
    text, (start, stop) = match.string, match.span()
    return text[max(0, start - _NEAR) : start], text[stop : stop + _NEAR]


def _plain(match: Match) -> str:
    """Keeps the words apart from letters beside them, as in "A4" and "3D"."""
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    return " " * before.isalnum() + cardinal(match[0]) + " " * after.isalnum()


# In order: each rule sees what the earlier ones left.
RULES: tuple[Rule, ...] = (
    (r"(?<=\d)\.(?=\d{16})", " point "),
    (r"\d{16,}", lambda match: f" {digit_by_digit(match[0])} "),
    # Not the last of some initials, as in "D.C. 20".
    (rf"(?i)(?<![\w&])(?<![a-z]\.)({any_of(BEFORE_NUMBERS)})\. ?(?=\d)", _label),
    (r"#(?=\d)", "number "),
    (r"(?<=\d)/(?=(?:hour|day|night|week|month|year|person)\b)", " per "),
    (r"(?<=\d)\^(?=-?\d)", " to the power of "),
    (r"(?i)\b(call|dial) (911|999|112)\b", lambda match: f"{match[1]} {digit_by_digit(match[2])}"),
    (r"~ ?(?=[\d$€£])", "about "),
    (r"(?<![\w./-])(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)\b(?![-/.]\d)", _numeric_date),
    (r"(?<![\w.,-])(?:\+\d{1,3}[ .-]?|1-)?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}\b", _telephone),
    (
        r"(?<![\w.,$€£-])(?:\d{3}-(?!\d\d00)\d{4}|"
        r"(?:\+\d{1,3}|0\d{2,4})(?:[ -]\d{2,8}){2,4}|\d{7,}\d{3}(?<!000))\b(?![.,]\d)",
        _telephone,
    ),
    (rf"\b({_MONTH}) {_DAY}(?: ?[-–] ?{_DAY})?(?![.,:]\d|%)", _month_first),
    (rf"(\b[Tt]he )?(?<![\w.,:$€£]){_DAY}(?: ?[-–] ?{_DAY})? (?:of )?({_MONTH})", _day_first),
    (rf"\b({_MONTH})(?= {_YEAR}\b)", lambda match: _month(match[1])),
    (r"(?<![\w./])(\d\d?)/[-–](?!\w)", lambda match: _counted(match[1], ("shilling", "shillings"))),
    (OLD_MONEY, old_money),
    (r"(?<![\d.])\d+(?:\.\d+){2,}+", lambda match: f" {' point '.join(map(cardinal, match[0].split('.')))} "),
    (r"(?<![\w-])\d+(?:-\d+){2,}+", _telephone),
    (r"(?<![\w.,%°)-])[-−](?=\.?\d|[$€£]\d)", "minus "),
    (
        rf"(?<![A-Za-z])({_CURRENCY}) ?({_NUMBER})(?:[-–]({_NUMBER}))?{_SCALE}(?:[-–](?=[$€£])())?",
        lambda match: _money(*match.group(1, 2, 3, 4, 5)) + "to " * (match[6] is not None),
    ),
    (
        rf"(?<![\w.,])({_NUMBER}){_SCALE} ?({_CURRENCY})(?!\w)",
        lambda match: _money(match[4], match[1], None, match[2], match[3]),
    ),
    (r"(?:(?<=[\d%°])|(?<=\d[ap]m)|(?<=\d [ap]m))(?:-| ?– ?)(?=\d)", " to "),
    (r"(?<![\d:])(\d\d?):([0-5]\d):([0-5]\d)\b", _duration),
    (rf"(?<![\d:.,])(1[0-2]|0?\d)(?:[:.]([0-5]\d))?{_HALF_OF_DAY}", _time),
    (r"(?<![\d:])(2[0-4]|[01]?\d):([0-5]\d)()(?![\d:])", _time),
    (r"(?<=\d):(?=\d)", " to "),
    (r"(?<=\d) ?[x*] ?(?=\d)|(?<=\d)x\b", " times "),
    (r"(?<=\d) - (?=\d+ =)| ?− ?", " minus "),
    (r"< ?(?=\d)", " less than "),
    (r"> ?(?=\d)", " more than "),
    (r"\b(\d)['′] ?(\d\d?)(?:[\"″]|'')", lambda match: f"{cardinal(match[1])} foot {cardinal(match[2])}"),
    (
        rf"(?<![\d/.,])(?:(\d+) )?(\d{{1,3}})/(\d{{1,3}})(?:th|rd)?s?(?![\d/])(?: ?({any_of(UNITS)})(?![\w'’]))?",
        _fraction,
    ),
    (r"\b(\d{1,3}(?:,\d{3}){1,4}|\d+)(?:st|nd|rd|th|ST|ND|RD|TH)\b", lambda match: ordinal(match[1])),
    (r"\b(took|takes?|after|within|every|waits?|waited|lasts|lasted) (\d++)s\b", r"\1 \2 s"),
    (r"\b1,?(000?)s\b", lambda match: "hundreds" if match[1] == "00" else "thousands"),
    (rf"(?:['’]|\b)({_YEAR}|[1-9]\d)(?<=0)['’]?s\b", lambda match: plural(year(match[1]))),
    (rf"(?<![\w.])({_NUMBER})([ -]?)({any_of(UNITS)})(?![\w'’&]|-[A-Za-z]|\.[A-Za-z])(?:\.(?=,| [a-z\d]))?", _measure),
    (rf"(?<![\w.])({_NUMBER})(k|M|bn)\b", lambda match: f"{cardinal(match[1])} {SCALES[match[2]]}"),
    (rf"(?<!\d[.,])\b{_YEAR}\b(?![.,]\d)", _year),
    (r"(?<=\d),(?=\d\d?\b)", ", "),
    (_NUMBER, _plain),
)
