"""What a model asks of its text, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from vocoloco.text.pronunciations.dictionary import Dictionary
from vocoloco.text.pronunciations.overrides import without_overrides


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


@dataclass(frozen=True)
class Segment:
    text: str
    spoken: str
    pause_after: float
    # A name in the cast, or "" for the narrator.
    speaker: str = ""
    # The seconds that the speech must fill, where something else sets them.
    duration: float | None = None
