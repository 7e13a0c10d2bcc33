"""Writes text/normalise/numbers.json: each language's separators, and its words for signs, units and currencies.

The words are the Unicode CLDR's, from Babel and from unicode-rbnf's rule files. Babel is too large for the page.
"""

import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import unicode_rbnf
from babel import Locale

TARGET = Path(__file__).parents[1] / "py/vocoloco/text/normalise/numbers.json"
# The languages of unicode-rbnf that OmniVoice or Whisper knows, less those whose results are wrong: ga and lt drop
# "thousand" from some numbers, my and zu garble them, and the rules of am, bs, lo and mk have wrong or foreign words.
LANGUAGES = (
    "af ar az be bg ca cs cy da de el eo es et fa ff fi fil fo fr he hi hr hu hy id is it ja ka kk km ko ky lb lv "
    "ms mt ne nl nn no pl pt ro ru sk sl sq sr sr_Latn su sv sw ta th tr uk vi yue zh"
).split()
UNITS = {
    "%": "concentr-percent",
    "°": "angle-degree",
    "°C": "temperature-celsius",
    "°F": "temperature-fahrenheit",
    "km": "length-kilometer",
    "m": "length-meter",
    "cm": "length-centimeter",
    "mm": "length-millimeter",
    "m²": "area-square-meter",
    "km²": "area-square-kilometer",
    "kg": "mass-kilogram",
    "g": "mass-gram",
    "mg": "mass-milligram",
    "l": "volume-liter",
    "ml": "volume-milliliter",
    "km/h": "speed-kilometer-per-hour",
    "min": "duration-minute",
    "MB": "digital-megabyte",
    "GB": "digital-gigabyte",
    "kW": "power-kilowatt",
}
CURRENCIES = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY"}
LOCAL_CURRENCIES = {
    "he": {"₪": "ILS"},
    "hi": {"₹": "INR"},
    "ko": {"₩": "KRW"},
    "pt": {"R$": "BRL"},
    "ru": {"₽": "RUB"},
    "ta": {"₹": "INR"},
    "th": {"฿": "THB"},
    "tr": {"₺": "TRY"},
    "uk": {"₴": "UAH"},
    "vi": {"₫": "VND"},
}
# Where CLDR has only a symbol or a formal name, or builds the word with rules that unicode-rbnf cannot follow.
SPOKEN_UNITS = {
    "ja": {"¥": "{0}円", "$": "{0}ドル"},
    "ko": {"%": "{0} 퍼센트", "₩": "{0} 원", "$": "{0} 달러"},
    "vi": {"%": "{0} phần trăm"},
    "yue": {"%": "百分之{0}", "¥": "{0}元"},
    "zh": {"%": "百分之{0}", "¥": "{0}元"},
}
SPOKEN_SIGNS = {"ko": {"minus": "마이너스"}, "ru": {"point": "запятая"}}


def sign_word(code: str, values: tuple[str, ...]) -> str | None:
    """The plain words in the first rule for one of the values: "Komma" from "←← Komma →→;"."""
    root = ElementTree.parse(Path(unicode_rbnf.__file__).parent / f"rbnf/{code}.xml")
    sets = [each for each in root.iter("ruleset") if re.match("spellout-(numbering$|cardinal)", each.attrib["type"])]
    rules = (rule for value in values for each in sets for rule in each if rule.get("value") == value)
    words = (re.sub("←[^←]*←|→[^→]*→+|[;\u200b\xad]", "", rule.text or "").strip() for rule in rules)
    return next((word for word in words if word and not re.search(r"[=$#\[]", word)), None)


def in_words(patterns: dict[str, str], symbol: str) -> dict[str, str]:
    """Drops the plural forms that are only a symbol, or the same as the general one."""
    spaced = {category: " ".join(pattern.split()) for category, pattern in patterns.items() if category != "per"}
    words = {
        category: pattern
        for category, pattern in spaced.items()
        if pattern.replace("{0}", "").strip() != symbol and not re.search("[%٪°/²]", pattern)
    }
    if "other" not in words:
        return {}
    return {
        category: pattern for category, pattern in words.items() if category == "other" or pattern != words["other"]
    }


def describe(code: str) -> dict[str, Any]:
    locale = Locale.parse(code)
    data: Any = locale._data
    separators = locale.number_symbols["latn"]
    units, symbols = {}, {}
    for symbol, unit in UNITS.items():
        forms = data["unit_patterns"].get(unit, {})
        units[symbol] = in_words(dict(forms.get("long", {})), symbol)
        short = forms.get("short", {}).get("other", "").replace("{0}", "").strip()
        # Not a single letter: the Russian one for a gram also means a year.
        if units[symbol] and re.fullmatch("[а-яА-Я/²]{2,}", short):
            symbols[short] = symbol
    for symbol, currency in (CURRENCIES | LOCAL_CURRENCIES.get(code, {})).items():
        names = {"other": locale.currencies.get(currency, currency), **data["currency_names_plural"].get(currency, {})}
        pattern = data["currency_unit_patterns"]
        patterns = {key: pattern.get(key, pattern["other"]).replace("{1}", name) for key, name in names.items()}
        units[symbol] = in_words(patterns, currency)
    units |= {symbol: {"other": pattern} for symbol, pattern in SPOKEN_UNITS.get(code, {}).items()}
    if code in ("ja", "th", "yue", "zh"):
        units = {symbol: {key: form.replace(" ", "") for key, form in forms.items()} for symbol, forms in units.items()}
    decimal = separators["decimal"]
    signs = {"point": sign_word(code, (f"x{decimal}x", "x.x")), "minus": sign_word(code, ("-x",))}
    return {
        "decimal": decimal,
        "group": separators["group"].strip() or " ",
        **signs,
        **SPOKEN_SIGNS.get(code, {}),
        "units": {symbol: forms for symbol, forms in units.items() if forms},
        "symbols": symbols,
    }


def render() -> str:
    """One language to a line."""
    lines = (f'"{code}":{json.dumps(describe(code), ensure_ascii=False, separators=(",", ":"))}' for code in LANGUAGES)
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    TARGET.write_text(render(), encoding="utf-8")
