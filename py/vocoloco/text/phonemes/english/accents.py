"""What a written accent says of a word's sound. The lexicons have none, and would read "rosé" as "rose"."""

import re
import unicodedata

from vocoloco.text.phonemes.alphabet import Rewrites, rewritten
from vocoloco.text.phonemes.folding import folded

_FRENCH_ENDING = re.compile("(?P<stem>[^-]+?(?P<vowel>[éà]))e?(?P<suffix>'?s|d|)")
# French spelling as English speakers say it, in IPA. Capitals keep a sound from a later rule.
_FRENCH: Rewrites = (
    ("'", ""),
    ("ç|c(?=[eiéy])", "S"),
    ("ch", "ʃ"),
    ("ph", "f"),
    ("h", ""),
    ("j|g(?=[eiéy])", "ʒ"),
    ("gn", "nj"),
    ("qu|[cq]", "k"),
    ("gu(?=[eié])", "g"),
    ("x", "ks"),
    ("(?<=[aeiouyé])s(?=[aeiouyéà])", "z"),
    ("S", "s"),
    (r"([^aeiou])\1", r"\1"),
    ("oi", "wɑː"),
    ("ou", "u"),
    ("e?au|o", "O"),
    ("[ae]i", "ɛ"),
    ("eu", "ɜː"),
    ("e(?=[mn][^aeiouyéàɛ])|a", "ɑː"),
    ("e", "ɛ"),
    ("y", "i"),
    ("(?=[éà]$)", "ˈ"),
    ("é", "A"),
    ("à", "ɑː"),
)


def french_reading(written: str, phonemes: str) -> tuple[str, str] | None:
    """IPA for the stem, and the suffix, of a word whose last é or à is missing from `phonemes`."""
    word = _FRENCH_ENDING.fullmatch(folded(written.lower(), "éàç"))
    if not word or re.search("Az?d?$" if word["vowel"] == "é" else "[ɑə]ː?z?$", phonemes):
        return None
    return rewritten(word["stem"], _FRENCH), word["suffix"].lstrip("'")


def with_sounded_ed(written: str, phonemes: str) -> str:
    """Verse marks the extra syllable of "belovèd"."""
    is_marked = unicodedata.normalize("NFC", written).lower().endswith("èd")
    return re.sub("(?<![ɪᵻə])[dt]$", "ɪd", phonemes) if is_marked else phonemes
