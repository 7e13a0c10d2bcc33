"""What a phonemizer gives."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

Accent = Literal["en-us", "en-gb", "es", "it"]
# Reads a file under web/.
ReadAsset = Callable[[str], Awaitable[bytes]]


@dataclass(frozen=True)
class Token:
    """A word or a punctuation mark. `start` and `stop` are its place in the spoken copy."""

    text: str
    start: int
    stop: int
    phonemes: str
    is_word: bool = True
    has_space_after: bool = True
    # No lexicon and no rule knew the word.
    is_guess: bool = False


@dataclass(frozen=True)
class Pronunciation:
    tokens: tuple[Token, ...]

    @property
    def phonemes(self) -> str:
        return "".join(token.phonemes + " " * token.has_space_after for token in self.tokens).rstrip()


Phonemizer = Callable[[str], Pronunciation]
