"""What the right side of a dictionary entry becomes in a spoken copy: words, or for some voices an override."""

from vocoloco.text.pronunciations.overrides import ipa_in, override
from vocoloco.text.pronunciations.respelling import respelled


def entry_spoken(written: str, said: str, language: str | None, *, reads_phonemes: bool) -> str | None:
    """None where the voice cannot follow the entry, and reads what is written."""
    sounds = respelled(said, written)
    if sounds:
        return override(written, sounds) if reads_phonemes else said.lower().replace("ə", "uh")
    if phonemes := ipa_in(said, is_plain_latin=reads_phonemes or language == "en"):
        return override(written, respelled(phonemes, written) or phonemes) if reads_phonemes else None
    return " ".join(_word_spoken(word, written, reads_phonemes=reads_phonemes) for word in said.split())


def _word_spoken(word: str, written: str, *, reads_phonemes: bool) -> str:
    """For a respelling among ordinary words, as in "Doctor shiv-AWN". Capitals alone are an abbreviation there."""
    sounds = "-" in word and respelled(word, written)
    if not sounds:
        return word
    return override(word.lower(), sounds) if reads_phonemes else word.lower().replace("ə", "uh")
