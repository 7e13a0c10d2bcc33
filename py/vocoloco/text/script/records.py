"""What a model asks for, and then what each stage hands to the next. With these, no stage need import another."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from vocoloco.text.pronunciations.dictionary import Dictionary
from vocoloco.text.pronunciations.overrides import without_overrides

# What a mask has in place of markup. DOT is the full stop that ends a dictionary entry: it may end a sentence, but
# is not read. A stand-in is a private-use character for something to say.
REST, NOTHING, GAP, BREAK, PAUSE, DOT, SCENE = "\0\1\2\3\4\5\6"
SILENT = REST + NOTHING + GAP
STAND_IN = re.compile("[\U000f0000-\U0010ffff]")


def cover(length: int, kind: str) -> str:
    """Nothing is ever cut before REST, which keeps the masked stretch whole."""
    return kind.ljust(length, REST)


@dataclass(frozen=True)
class Reading:
    """How one model and voice want their text."""

    # The estimated seconds to say some words. It must add up over concatenation.
    estimate: Callable[[str], float]
    language: str | None = None
    # The hard cap on a segment's seconds, and the length under which it joins a neighbour.
    longest: float = 20
    shortest: float = 0.8
    # With "laughter" here, "[laughter]" stays in the spoken copy.
    tags: frozenset[str] = frozenset()
    # Pronunciations, from written to said.
    dictionary: Mapping[str, str] = field(default_factory=dict)
    # For a voice that is given phonemes: it reads only the Latin alphabet, and follows `[word](/phonemes/)`.
    reads_phonemes: bool = False
    # How much of the language the model was trained on, where its makers say.
    training_hours: float | None = None
    # False where `language` is only the voice's own, and the text may be in another.
    is_language_named: bool = True

    def seconds(self, spoken: str) -> float:
        """The estimated time to say a spoken copy."""
        return self.estimate(without_overrides(spoken))

    @cached_property
    def pronunciations(self) -> Dictionary:
        return Dictionary(self.dictionary)


class Turn(NamedTuple):
    speaker: str
    reading: Reading
    # Guessed from the whole text, for a reading that names no language.
    likely_language: str | None
    # Its place in the whole text.
    start: int
    # With plain line ends, and the label masked.
    text: str


class Mask(NamedTuple):
    """A turn with its markup covered. `text` is as long as the turn's, so a place in one is the same in the other."""

    turn: Turn
    text: str
    # Seconds, by the place of the marker.
    pauses: Mapping[int, float]
    # Tables for str.translate. The first gives plain words. The second puts back tags and overrides, after spelling.
    words: Mapping[int, str]
    verbatim: Mapping[int, str]


class Ending(IntEnum):
    CUT = 0
    SENTENCE = 1
    # A short sentence has its line to itself, before or after this place.
    LINE = 2
    PARAGRAPH = 3
    SCENE = 4


class Sentence(NamedTuple):
    """A stretch of a mask: a whole sentence, or a part of one that was cut."""

    mask: Mask
    start: int
    stop: int
    ending: Ending


class Utterance(NamedTuple):
    """A sentence with its spoken form. It may take in those that follow, and then ends as the last of them does."""

    sentence: Sentence
    spoken: str
    seconds: float
    # A place in the whole text.
    stop: int
    ending: Ending
    # The seconds that a marker asks for.
    pause: float | None

    @property
    def turn(self) -> Turn:
        return self.sentence.mask.turn


@dataclass(frozen=True)
class Segment:
    text: str
    spoken: str
    pause_after: float
    # A name in the cast, or "" for the narrator.
    speaker: str = ""
    # The seconds that the speech must fill, where something else sets them.
    duration: float | None = None
