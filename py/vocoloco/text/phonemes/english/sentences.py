"""Says English words in their sentence: homographs, weak forms and capitals."""

from functools import lru_cache

from vocoloco.text.phonemes.alphabet import lightly_stressed, starts_with_vowel, stressed
from vocoloco.text.phonemes.english import accents, affixes
from vocoloco.text.phonemes.english.lexicon import Lexicon
from vocoloco.text.phonemes.english.words import Sound, Words
from vocoloco.text.phonemes.folding import folded
from vocoloco.text.phonemes.homographs import Homographs
from vocoloco.text.phonemes.homographs.readings import EnglishAccent
from vocoloco.text.phonemes.ipa import in_alphabet
from vocoloco.text.phonemes.pronunciation import Pronunciation
from vocoloco.text.phonemes.scanner import CACHED_WORDS, PAUSES, Span, scan, tokens_of

# Before a consonant, a vowel and a pause.
_WEAK_FORMS = {
    "a": ("ɐ", "ɐ", "ˈA"),
    "an": ("ɐn", "ɐn", "ɐn"),
    "am": ("ɐm", "ɐm", ""),
    "i": ("ˌI", "ˌI", "ˌI"),
    "in": ("ɪn", "ɪn", "ˈɪn"),
    "the": ("ðə", "ði", "ðə"),
    "to": ("tə", "tʊ", ""),
}
_CONSONANT, _VOWEL, _PAUSE = range(3)
_DETERMINERS = frozenset("a an the my your his its our their".split())
# In capitals these are nearly always emphasis, though gold also lists each as an initialism.
_EMPHASISED = frozenset("AH AM AS BE ER HE HI HM IN IS IT ME MM OH OR".split())
# After these, "that" points at something, and is stressed.
_BEFORE_DEMONSTRATIVE = frozenset("about after at by for from in into like of on than to with".split())
_AFTER_DEMONSTRATIVE = frozenset("is was isn't wasn't one way".split())


class EnglishPhonemizer:
    def __init__(self, lexicon: Lexicon, accent: EnglishAccent) -> None:
        self._lexicon = lexicon
        self._accent: EnglishAccent = accent
        self._words = Words(lexicon)
        self._homographs = Homographs()
        self._alone = lru_cache(CACHED_WORDS)(self._alone_uncached)

    def __call__(self, spoken: str) -> Pronunciation:
        spans = scan(spoken, lambda word: self._words.is_elided(folded(word)))
        words = [span.plain if span.symbol or span.text.isascii() else folded(span.plain) for span in spans]
        sounds: list[tuple[str, bool]] = []
        # From the right, because a weak form depends on the next sound.
        before = _PAUSE
        for first, stop in reversed(_sentences(spans)):
            sentence = words[first:stop]
            for index in reversed(range(len(sentence))):
                span = spans[first + index]
                if span.symbol:
                    sounds.append((span.symbol, False))
                    before = _PAUSE if span.symbol[0] in PAUSES else before
                    continue
                phonemes, is_guess = self._overridden(span) if span.override else self._word(sentence, index, before)
                if not (span.override or span.text.isascii()):
                    phonemes, is_guess = self._accented(span.plain, Sound(phonemes, is_guess))
                sounds.append((phonemes.replace("ɾ", "T").replace("ʔ", "t"), is_guess))
                if phonemes:
                    before = _VOWEL if starts_with_vowel(phonemes) else _CONSONANT
        return Pronunciation(tokens_of(spoken, spans, sounds[::-1]))

    def _overridden(self, span: Span) -> Sound:
        phonemes = in_alphabet(span.override, self._accent)
        return Sound(self._words.with_suffix("", phonemes, affixes.S) if span.is_possessive else phonemes)

    def _accented(self, written: str, sound: Sound) -> Sound:
        if french := accents.french_reading(written, sound.phonemes):
            stem, ending = in_alphabet(french[0], self._accent), {"s": "z"}.get(french[1], french[1])
            return Sound(stem + ending, is_guess=True)
        return Sound(accents.with_sounded_ed(written, sound.phonemes), sound.is_guess)

    def _word(self, sentence: list[str], index: int, before: int) -> Sound:
        word = sentence[index]
        lower = word.lower()
        if not word:
            return Sound("")
        is_emphasised = False
        if word.isupper() and "." not in word:
            if self._is_letters(sentence, index, before):
                return Sound(self._lexicon.spell(word))
            is_emphasised = len(word) > 1 and word[:2] != "I'" and not _is_among_capitals(sentence, index)
        if lower in _WEAK_FORMS and not is_emphasised and (weak := _WEAK_FORMS[lower][before]):
            return Sound(weak)
        phonemes, is_guess = self._homographs.pronounce(sentence, index, self._accent), False
        if not phonemes:
            tag = (
                "DT" if lower == "that" and _is_demonstrative(sentence, index, before) else "None" * (before == _PAUSE)
            )
            phonemes, is_guess = self._alone(word, tag)
        if is_emphasised:
            return Sound(stressed(phonemes), is_guess)
        return Sound(
            lightly_stressed(phonemes) if word.istitle() or word[1:].islower() != word.islower() else phonemes, is_guess
        )

    def _alone_uncached(self, word: str, tag: str) -> Sound:
        """`tag` names one of gold's other readings. "None" is its name for the form before a pause."""
        if "." in word:
            return Sound(self._lexicon.spell(word))
        if not tag:
            return self._words.pronounce(word)
        reading = self._lexicon.gold_reading(word.lower(), tag)
        return Sound(reading) if reading else self._alone(word, "")

    def _is_letters(self, sentence: list[str], index: int, before: int) -> bool:
        """For capitals that could be a word or letters: "plan A", "the US" and "an LED"."""
        word = sentence[index]
        previous, following = _neighbours(sentence, index)
        if word == "A":
            return previous.isalpha() and following.islower()
        if self._lexicon.gold_reading(word, "NOUN") != "":
            return False
        if previous.lower() in _DETERMINERS:
            return word == "US" or not previous.isupper() or len(previous) == 1
        if word == "AM":
            return "I" not in (previous, following)
        if _is_among_capitals(sentence, index) or (word == "US" and before == _PAUSE):
            return False
        return len(word) == 2 and word not in _EMPHASISED


def _sentences(spans: list[Span]) -> list[tuple[int, int]]:
    stops = [index for index, span in enumerate(spans[:-1], 1) if span.symbol in (".", "!", "?")]
    return list(zip([0, *stops], [*stops, len(spans)], strict=True))


def _neighbours(sentence: list[str], index: int) -> tuple[str, str]:
    return sentence[index - 1] if index else "", sentence[index + 1] if index + 1 < len(sentence) else ""


def _is_among_capitals(sentence: list[str], index: int) -> bool:
    """As in a heading, where capitals say nothing about one word."""
    return any(len(word) > 1 and word.isupper() for word in _neighbours(sentence, index))


def _is_demonstrative(sentence: list[str], index: int, before: int) -> bool:
    previous, following = _neighbours(sentence, index)
    if not previous[:1].isalpha():
        return sentence[index] == "That"
    return before == _PAUSE or previous.lower() in _BEFORE_DEMONSTRATIVE or following in _AFTER_DEMONSTRATIVE
