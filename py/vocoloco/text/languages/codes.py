"""Language codes and names. codes.tsv lists OmniVoice's 646, from its Apache-2.0 source."""

import difflib
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from vocoloco.types.errors import InputError

# Whisper's codes for languages that OmniVoice lists under another.
_SYNONYMS = {"ar": "arb", "jw": "jv", "mg": "plt", "ne": "npi", "tl": "fil"}
# Only standard forms. A transcript of a dialect would differ from its text at every turn.
_BROADER = {own: whispers for whispers, own in _SYNONYMS.items()} | {"nb": "no", "uzn": "uz", "ydd": "yi"}

# What people call a language that a model lists under another name.
OTHER_NAMES = {
    "arabic": "ar", "bangla": "bn", "castilian": "es", "farsi": "fa", "filipino": "tl", "flemish": "nl",
    "malagasy": "mg", "mandarin": "zh", "oriya": "ory", "pashto": "ps", "punjabi": "pa", "putonghua": "zh",
    "tagalog": "tl",
}  # fmt: skip


@cache
def _table() -> dict[str, tuple[str, float]]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    return {code: (name, float(hours)) for code, name, hours in (line.split("\t") for line in lines)}


@cache
def language_names() -> dict[str, str]:
    """English names by code."""
    return {code: name for code, (name, _) in _table().items()}


def training_hours(code: str) -> float | None:
    """How much speech in the language OmniVoice was trained on. None if it does not list the language."""
    row = _table().get(_SYNONYMS.get(code, code))
    return row[1] if row else None


def find_language(wanted: str, names: Mapping[str, str]) -> str | None:
    """The code for a code, a tag such as en-GB, or an English name, in any case."""
    key = wanted.strip().lower()
    by_name = {name.lower(): code for code, name in names.items()}
    tag = re.fullmatch(r"([a-z]{2,3})([-_][a-z0-9]{2,4})*", key)
    if key in by_name and key not in names:
        return by_name[key]
    code = tag[1] if tag else OTHER_NAMES.get(key, "")
    return next((known for known in (code, _SYNONYMS.get(code), _BROADER.get(code)) if known in names), None)


def require_language(wanted: str | None, names: Mapping[str, str], model: str) -> str | None:
    """None, which leaves the choice to the model, stays None."""
    if wanted is None:
        return None
    code = find_language(wanted, names)
    if code is None:
        key = wanted.strip().lower()
        codes = {name.lower(): code for code, name in names.items()}
        close = difflib.get_close_matches(key, codes, cutoff=0.75) + [name for name in codes if key in name.split()]
        guesses = " or ".join(f"{names[codes[name]]} ({codes[name]})" for name in list(dict.fromkeys(close))[:4])
        advice = f"Did you mean {guesses}?" if close else "Give a code such as en, or a name such as English."
        raise InputError(f"Unknown language {wanted!r} for {model}. {advice}")
    return code


def broader_language(code: str | None) -> str | None:
    """The code under which transcribers know a language that OmniVoice names more narrowly."""
    return _BROADER.get(code, code) if code else None
