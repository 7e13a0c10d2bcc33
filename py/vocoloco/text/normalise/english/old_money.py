"""Reads pounds, shillings and pence: £3 10s. 6d."""

import re

from vocoloco.text.normalise.english.numbers import cardinal

_POUNDS = r"\d{1,3}(?:,\d{3}){1,4}|\d++"
_FARTHINGS = "1/4|1/2|3/4"
# Each full stop but the last is taken with its part, because the last may end the sentence.
_NEXT = r"(?:\.?,? ?(?=\d\d?(?:[ -]\d/\d)? ?[sd]\b|\d/\dd\b))?"
OLD_MONEY = (
    rf"(?<![\w.,/$€£])(?=[£\d])(?:(?:£ ?(?P<pounds>{_POUNDS})|(?P<librae>{_POUNDS})l(?=\.))(?!\d){_NEXT})?"
    rf"(?:(?P<shillings>\d{{1,3}}) ?s\b{_NEXT})?"
    rf"(?:(?:(?P<pence>\d\d?)(?:[ -](?P<farthings>{_FARTHINGS}))?|(?P<only_farthings>{_FARTHINGS})) ?d\b)?"
    r"(?<=[lsd])(?!['’]\w)(?P<stop>\.(?=[,;:)]| [a-z(]|--|—))?"
)
_FRACTIONS = {"1/4": " and a quarter", "1/2": " and a half", "3/4": " and three quarters", None: ""}
_COINS = {"1/4": "a farthing", "1/2": "a halfpenny", "3/4": "three farthings"}
# A decade, an age or a drawing: "the 20s.", "in 3d."
_NOT_PRICE = re.compile(r"(?i)(?:\b(?:the|his|her|their|my|our|your|early|late|mid|in|took|after|within)[ -]|['’])\Z")
_PRICE = re.compile(
    r"(?i)£|\dd\.|\b(?:costs?|paid|pay|price|worth|sold|sell|bought|owe[ds]?|rent|fined?|wages?|pounds)\b"
)
_NEAR = 80


def old_money(match: re.Match[str]) -> str:
    pounds, shillings, pence = match["pounds"] or match["librae"], match["shillings"], match["pence"]
    parts = [_counted(pounds, "pound", "pounds")] if pounds else []
    parts += [_counted(shillings, "shilling", "shillings")] if shillings else []
    if pence:
        fraction = _FRACTIONS[match["farthings"]]
        parts.append(f"{cardinal(pence)}{fraction} pence" if fraction else _counted(pence, "penny", "pence"))
    elif match["only_farthings"]:
        parts.append(_COINS[match["only_farthings"]])
    if not parts or (len(parts) == 1 and not _is_price(match)):
        return match[0]
    return (
        " and ".join(filter(None, (" ".join(parts[:-1]), parts[-1])))
        if match[0].rstrip(".")[-1] == "d"
        else " ".join(parts)
    )


def _counted(number: str, one: str, many: str) -> str:
    return f"{cardinal(number)} {one if number == '1' else many}"


def _is_price(match: re.Match[str]) -> bool:
    """For a sum in one coin, whose letter could also mean seconds, days or liters."""
    if match["farthings"] or match["only_farthings"]:
        return True
    text, (start, stop) = match.string, match.span()
    has_dot = match["stop"] or text.startswith(".", stop)
    if not has_dot or _NOT_PRICE.search(text, max(0, start - _NEAR), start):
        return False
    is_among_prices = _PRICE.search(f"{text[max(0, start - _NEAR) : start]} {text[stop : stop + _NEAR]}")
    return bool(match["pence"] or is_among_prices or (match["shillings"] and match["stop"]))
