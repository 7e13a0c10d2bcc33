"""Spells out numbers, money and measures in languages other than English, by the Unicode CLDR's rules and words.

numbers.json is written by scripts/make_numbers.py.
"""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vocoloco.text.languages.writing import is_unspaced, with_ascii_digits
from vocoloco.text.normalise.number_forms import DOTTED_ORDINALS, FORMS, YEARS_IN_HUNDREDS
from vocoloco.text.normalise.number_grammar import spell_agreeing, spell_fractions, spell_numerals, with_plain_fractions

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

# In digits. A longer number is read digit by digit.
LONGEST_NUMBER = 15
# The Khmer and Sundanese rules stop sooner.
_LONGEST_NUMBERS = {"km": 12, "su": 12}
_SYNONYMS = {"arb": "ar", "nb": "no", "npi": "ne", "tl": "fil"}
_CURRENCY_SIGNS = "$€£¥₹₽₩₺₴₪₫฿"
_LOOKALIKES = str.maketrans({"％": "%", "٪": "%", "￥": "¥", "＄": "$", "℃": "°C", "٬": ""})
_DIGIT = re.compile(r"\d")


def reads_numbers(code: str) -> bool:
    return code == "en" or _SYNONYMS.get(code, code) in _table()


def spell_numbers(text: str, code: str) -> str:
    """Takes text with single spaces. In a language without rules it stays as it is."""
    code = _SYNONYMS.get(code, code)
    if code not in _table():
        return text
    text = spell_numerals(with_plain_fractions(text), code, partial(by_rules, code))
    if not _DIGIT.search(text):
        return text
    is_latin_serbian = code == "sr" and not re.search("[а-я]", text)
    return _language("sr_Latn" if is_latin_serbian else code).spell(with_ascii_digits(text).translate(_LOOKALIKES))


@lru_cache(maxsize=8192)
def by_rules(code: str, number: int, rules: str = "numbering") -> str:
    words = _engine(code).format_number(number, ruleset_names=[f"spellout-{rules}"]).text
    # The round Chinese zero is for writing only.
    return str(words).replace("\N{ZERO WIDTH SPACE}", "").replace("〇", "零")


@cache
def _engine(code: str) -> "RbnfEngine":
    from unicode_rbnf import RbnfEngine  # noqa: PLC0415

    return RbnfEngine.for_language(code)


@cache
def _table() -> dict[str, dict[str, Any]]:
    return dict(json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8")))


@cache
def _language(code: str) -> "_Language":
    return _Language(code, **_table()[code])


@dataclass
class _Language:
    code: str
    # The separators, and the words for the decimal one and for a minus sign.
    decimal: str
    group: str
    point: str
    minus: str
    # By symbol and then by plural category, patterns such as "{0} Prozent".
    units: dict[str, dict[str, str]]
    # The language's own symbols, such as км for km.
    symbols: dict[str, str]

    def spell(self, text: str) -> str:
        for pattern, say in FORMS.get(self.code, ()):
            text = re.sub(pattern, lambda match, say=say: say(match, self._words), text)  # type: ignore[misc]
        text = spell_agreeing(spell_fractions(text, self.code, self._words), self.code, self._words)
        # The parts of a date, a time or a version are read one by one.
        text = re.sub(r"(?<![\d.:/-])\d{1,4}(?:([./-])\d\d?\1\d{1,4}|(?::\d\d){1,2})(?![.:/-]?\d)", self._parts, text)
        return self._quantity.sub(self._say, text)

    @cached_property
    def _space(self) -> str:
        return "" if is_unspaced(self._words(1)[0]) else " "

    @cached_property
    def _digits(self) -> dict[int, str]:
        return {ord(str(digit)): self._words(digit) + self._space for digit in range(10)}

    @cached_property
    def _quantity(self) -> re.Pattern[str]:
        # Where the comma is decimal, people also group by spaces. Two commas in one number can only be grouping.
        group = "[. ]" if self.group == "." else re.escape(self.group)
        # India groups in twos above the thousands. A point that cannot be grouping is a decimal point anywhere.
        lakhs = rf"(?:{group}\d\d){{0,5}}" if self.code in ("hi", "ne", "ta") else ""
        whole = rf"[1-9]\d{{0,2}}(?:{lakhs}(?:{group}\d{{3}}){{1,4}}|(?:,\d{{3}}){{2,4}})(?!\d)|\d++"
        units = "|".join(map(re.escape, sorted([*self.units, *self.symbols], key=len, reverse=True))) or "(?!)"
        leading = "|".join(re.escape(sign) for sign in self.units if sign[-1] in _CURRENCY_SIGNS + "%") or "(?!)"
        # Japanese and Korean, for two, write on after a unit without a space.
        word_end = r"(?![A-Za-z/²³])" if not self._space or self.code == "ko" else r"(?![\w/])"
        return re.compile(
            rf"(?P<minus>(?<![^\s(（:、，はが为是到])[-−])?(?:(?P<leading>{leading}) ?)?(?P<whole>{whole})"
            rf"(?:[{self.decimal}.٫．](?P<decimals>\d++))?(?P<scale> (?i:m[ií]l[lhijy]|billi|миллио|миллиа)\w{{0,8}})?"
            rf"(?: ?(?P<unit>{units})(?:(?<=\W)|{word_end}))?"
        )

    def _words(self, number: int, rules: str = "numbering") -> str:
        return by_rules(self.code, number, rules)

    def _parts(self, match: re.Match[str]) -> str:
        parts = [int(part) for part in re.findall(r"\d+", match[0].removesuffix(":00"))]
        return " ".join(self._count(str(part), None) for part in parts)

    def _say(self, match: re.Match[str]) -> str:
        text, whole, decimals = match.string, re.sub(r"\D", "", match["whole"]), match["decimals"] or ""
        symbol = match["leading"] or match["unit"]
        symbol = self.symbols.get(symbol, symbol)
        is_dotted = text.startswith(". ", match.end()) and text[match.end() + 2 : match.end() + 3].islower()
        if is_dotted and self.code in DOTTED_ORDINALS and not symbol:
            # We have no rules for this ordinal. A cardinal would be wrong, and the model may know better.
            return match[0]
        cents = ""
        is_price = symbol and symbol[-1] in _CURRENCY_SIGNS and len(decimals) == 2 and not match["scale"]
        if is_price and (self._space or decimals == "00"):
            cents, decimals = "" if decimals == "00" else f" {self._words(int(decimals))}", ""
        words = [self.minus] if match["minus"] else []
        words.append(
            self._count(whole, None if decimals else symbol, is_grouped=whole != match["whole"] or bool(decimals))
        )
        words += [self.point, self._digit_by_digit(decimals)] if decimals else []
        said = self._space.join(words) + (match["scale"] or "")
        if symbol:
            amount = "1000000" if match["scale"] else f"{whole[-LONGEST_NUMBER:]}.{decimals[:6]}"
            said = self._pattern(symbol, amount).replace("{0}", said) + cents
        if match["leading"] and match["unit"]:
            said += match["unit"]
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        gap = self._space * (self.code != "ko")
        return gap * before.isalnum() + said + gap * after.isalnum()

    def _count(self, digits: str, symbol: str | None, *, is_grouped: bool = False) -> str:
        if len(digits) > _LONGEST_NUMBERS.get(self.code, LONGEST_NUMBER) or (
            digits.startswith("0") and len(digits) > 1
        ):
            return self._digit_by_digit(digits)
        number = int(digits)
        if symbol and "spellout-cardinal-masculine" in _engine(self.code).rulesets:
            # "Ein Kilometer", not "eins". The names of these units are masculine in most languages.
            return self._words(number, "cardinal-masculine")
        is_year = self.code in YEARS_IN_HUNDREDS and 1100 <= number < 2000 and not (symbol or is_grouped)
        return self._words(number, "numbering-year" if is_year else "numbering")

    def _digit_by_digit(self, digits: str) -> str:
        return digits.translate(self._digits).rstrip()

    def _pattern(self, symbol: str, number: str) -> str:
        from unicode_rbnf.plural_rules import get_plural_category  # noqa: PLC0415

        patterns = self.units[symbol]
        category = get_plural_category(self.code, Decimal(number)) if len(patterns) > 1 else "other"
        return patterns.get(category, patterns["other"])
