"""Gives a sentence its spoken form, in which numbers, signs and abbreviations are words."""

import re

from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.languages.roman import ROMAN, from_roman
from vocoloco.text.languages.writing import closed
from vocoloco.text.normalise.numbers import reads_numbers
from vocoloco.text.normalise.spelling import spelled
from vocoloco.text.script.records import BREAK, PAUSE, REST, STAND_IN, Ending, Mask, Sentence, Utterance

_SPEAKABLE = re.compile(rf"[^\W_]|{STAND_IN.pattern}")
# A numeral alone, or before a title on its line. L and C are rather letters, and so is V in "V. Smith".
_NUMBERED_HEADING = re.compile(
    rf"[\0-\3 \t]{{0,200}}+(?![LC]\b)(?:{ROMAN}\.?[\0-\2 \t]*+[\n\3]|(?![VX]\. [A-Z][a-z]+\b(?<! The))"
    rf"{ROMAN}(?:\.(?: ++|--|—)|:? ?[:–—] ?)(?![A-Z]\.|I\b)"
    rf"[\0\1\"“'‘]*+[A-ZÀ-Þ][^\n\3.!?]{{2,80}}+[.!?]?[\0\1\"”'’ ]*+(?:[\n\3]|\Z))"
)
_LETTER_HEADING = re.compile(r"[\0-\3 \t]{0,200}+([LC])\.?[\0-\2 \t]*+[\n\3]")
_LONGEST_CHAPTER = 100_000


def verbalise(sentence: Sentence) -> Utterance:
    """The spoken form is empty if there is nothing to say."""
    mask, start, stop, ending = sentence
    spoken = _spelled(mask, start, stop) if _SPEAKABLE.search(mask.text, start, stop) else ""
    spoken = closed(spoken, is_cut=ending is Ending.CUT) if _SPEAKABLE.search(spoken) else ""
    seconds = mask.turn.reading.seconds(spoken) if spoken else 0.0
    pause = mask.pauses.get(mask.text.find(PAUSE, start, stop))
    return Utterance(sentence, spoken, seconds, mask.turn.start + stop, ending, pause)


def _spelled(mask: Mask, start: int, stop: int) -> str:
    reading, likely_language = mask.turn.reading, mask.turn.likely_language
    language = reading.language or ("en" if reading.reads_phonemes else None)
    words = mask.text[start:stop].translate(mask.words)
    if _opens_heading(mask.text, start) and reads_numbers(language or likely_language or ""):
        words = re.sub(ROMAN, lambda numeral: str(from_roman(numeral[0])), words, count=1)
    language = language or (re.search(r"\d", words) and guess_language(words)) or likely_language
    spoken = spelled(words, language, reads_phonemes=reading.reads_phonemes)
    return spoken.translate(mask.verbatim) if mask.verbatim else spoken


def _opens_heading(text: str, place: int) -> bool:
    """Whether a Roman numeral opens a heading here. Anywhere else, "I." is a word."""
    if not (_NUMBERED_HEADING.match(text, place) or _is_fifty_or_hundred(text, place)):
        return False
    return not place or text[max(0, place - 40) : place].rstrip(" \t" + REST)[-1:] in ("", "\n", BREAK)


def _is_fifty_or_hundred(text: str, place: int) -> bool:
    """L or C alone is a letter's signature, unless it opens the text or the heading before it counts up to it."""
    if not (letter := _LETTER_HEADING.match(text, place)):
        return False
    before, earliest = "XLIX" if letter[1] == "L" else "XCIX", max(0, place - _LONGEST_CHAPTER)
    return (not place and letter.end() < len(text)) or text.rfind(before, earliest, place) >= 0
