"""English words for one number, given as ASCII digits."""

import re

from vocoloco.text.normalise.numbers import LONGEST_NUMBER, by_rules

_SCALES = ("", " thousand", " million", " billion", " trillion")
_DIGITS = {
    ord(str(digit)): f"{word} "
    for digit, word in enumerate("zero one two three four five six seven eight nine".split())
}
_PARTS = {2: ("half", "halves"), 4: ("quarter", "quarters")}


def digit_by_digit(digits: str) -> str:
    return digits.translate(_DIGITS).rstrip()


def cardinal(number: str) -> str:
    """Takes group commas and a decimal point."""
    whole, _, decimals = number.replace(",", "").partition(".")
    if decimals:
        return f"{cardinal(whole or '0')} point {digit_by_digit(decimals)}"
    if len(whole) > LONGEST_NUMBER or whole.startswith("0"):
        return digit_by_digit(whole)
    # In threes, because the rules are slow and a thousand results are soon all remembered.
    groups = [int(group) for group in f"{int(whole):,}".split(",")]
    scales = reversed(_SCALES[: len(groups)])
    return " ".join(by_rules("en", group) + scale for group, scale in zip(groups, scales, strict=True) if group)


def ordinal(number: str | int) -> str:
    return by_rules("en", int(str(number).replace(",", "")), "ordinal")


def year(digits: str) -> str:
    return by_rules("en", int(digits), "numbering-year").replace("oh-", "oh ")


def plural(words: str) -> str:
    """Of a number, as in "the nineties"."""
    return re.sub("xs$", "xes", re.sub("ys$", "ies", words + "s"))


def fraction(numerator: int, denominator: int) -> str:
    one, many = _PARTS.get(denominator) or (part := ordinal(denominator).removeprefix("one "), f"{part}s")
    return f"{cardinal(str(numerator))} {one if numerator == 1 else many}"


def two_digits(digits: str) -> str:
    """Minutes, or the end of a year."""
    return f"oh {cardinal(digits[1])}" if digits[0] == "0" else cardinal(digits)
