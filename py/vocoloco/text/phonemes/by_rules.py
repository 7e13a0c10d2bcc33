"""The sentence around the words of a language whose spelling tells its sound."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import lru_cache

from vocoloco.text.phonemes.folding import folded
from vocoloco.text.phonemes.ipa import in_alphabet
from vocoloco.text.phonemes.pronunciation import Accent, Pronunciation
from vocoloco.text.phonemes.scanner import CACHED_WORDS, Span, scan, tokens_of

_LONGEST_INITIALISM = 3
# The rules look along a word, so their time grows with the square of its length.
_PART = re.compile("[^-]{1,40}")


class RulePhonemizer(ABC):
    accent: Accent
    # The letters beyond ASCII that the rules read, in lower case.
    accented_letters: str
    letter_names: Mapping[str, str]

    def __init__(self) -> None:
        self._cached = lru_cache(CACHED_WORDS)(self._written_word)

    @abstractmethod
    def word(self, letters: str) -> str:
        """The phonemes of a word in lower case, which may hold apostrophes."""

    def in_phrase(self, previous: str, phonemes: str, following: str) -> str:
        """A word's phonemes between those of its neighbours. A pause is an empty neighbour."""
        return phonemes

    def __call__(self, spoken: str) -> Pronunciation:
        spans = scan(spoken)
        has_lower_case = not spoken.isupper()
        words = ["", *(self._alone(span, has_lower_case) for span in spans), ""]
        sounds = []
        for span, previous, phonemes, following in zip(spans, words, words[1:], words[2:], strict=False):
            is_by_rules = phonemes and not span.override
            sound = self.in_phrase(previous, phonemes, following) if is_by_rules else span.symbol or phonemes
            sounds.append((sound, False))
        return Pronunciation(tokens_of(spoken, spans, sounds))

    def _alone(self, span: Span, has_lower_case: bool) -> str:
        if span.symbol:
            return ""
        if span.override:
            return in_alphabet(span.override, self.accent) + "s" * span.is_possessive
        return self._cached(span.plain if has_lower_case else span.plain.lower())

    def _written_word(self, word: str) -> str:
        parts = _PART.findall(folded(word.lower(), self.accented_letters))
        return " ".join(filter(None, (self._part(part, word) for part in parts)))

    def _part(self, letters: str, written: str) -> str:
        has_vowel = any(letter in "aeiouy" or not letter.isascii() for letter in letters.replace("ñ", ""))
        # "ONU" is a word, and "UE" and "DNI" are not.
        is_sayable = re.fullmatch("[^aeiou]?[aeiou][^aeiou][aeiou]?|[^aeiou][aeiou]+|.*[^a-z].*", letters)
        is_initialism = written.isupper() and 1 < len(letters) <= _LONGEST_INITIALISM and not is_sayable
        if has_vowel and not is_initialism and "." not in written:
            return self.word(letters)
        names = [self.word(self.letter_names.get(letter, letter)) for letter in letters if letter != "'"]
        return "".join([*(name.replace("ˈ", "ˌ") for name in names[:-1]), *names[-1:]])
