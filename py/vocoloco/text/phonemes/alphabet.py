"""Kokoro's alphabet, and the small tools by which rules are written in it.

It is IPA with stress directly before the vowel, and a capital for each diphthong: A as in "day", I "die", W "now",
Y "boy", O the American "go" and Q the British.
"""

import re

from vocoloco.text.languages.writing import compiled

ENGLISH_VOWELS = "AIOQWYaiuæɑɐɒɔəɛɜɪʊʌᵻᵊ"
# Patterns and their replacements, applied in order.
Rewrites = tuple[tuple[str, str], ...]

_FIRST_VOWEL = re.compile(f"(?=[{ENGLISH_VOWELS}])")


def table(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


def rewritten(text: str, rewrites: Rewrites) -> str:
    for pattern, replacement in rewrites:
        text = compiled(pattern).sub(replacement, text)
    return text


def starts_with_vowel(phonemes: str) -> bool:
    return bool(phonemes) and phonemes[0] in f"ˈˌ{ENGLISH_VOWELS}"


def unstressed(phonemes: str) -> str:
    return phonemes.replace("ˈ", "").replace("ˌ", "")


def demoted(phonemes: str) -> str:
    """As the weaker half of a compound."""
    return phonemes.replace("ˌ", "").replace("ˈ", "ˌ") if "ˈ" in phonemes else phonemes


def lightly_stressed(phonemes: str) -> str:
    return phonemes if "ˈ" in phonemes or "ˌ" in phonemes else _FIRST_VOWEL.sub("ˌ", phonemes, 1)


def stressed(phonemes: str) -> str:
    return phonemes if "ˈ" in phonemes else lightly_stressed(phonemes).replace("ˌ", "ˈ", 1)
