"""From a spoken copy to phonemes, for the voices that read those."""

from vocoloco.text.phonemes.english.espeak_style import as_espeak
from vocoloco.text.phonemes.english.lexicon import Lexicon
from vocoloco.text.phonemes.english.sentences import EnglishPhonemizer
from vocoloco.text.phonemes.ipa import require_phonemes
from vocoloco.text.phonemes.italian.sounds import ItalianPhonemizer
from vocoloco.text.phonemes.pronunciation import Accent, Phonemizer, Pronunciation, ReadAsset
from vocoloco.text.phonemes.spanish import SpanishPhonemizer

__all__ = ["Accent", "Phonemizer", "Pronunciation", "as_espeak", "load_phonemizer", "require_phonemes"]


async def load_phonemizer(accent: Accent, read_asset: ReadAsset) -> Phonemizer:
    """Keep the result: it remembers the words that it has seen."""
    if accent == "es":
        return SpanishPhonemizer()
    if accent == "it":
        return ItalianPhonemizer()
    return EnglishPhonemizer(await Lexicon.load(accent, read_asset), accent)
