"""The phonemes of a project's segments, and the words among them whose sound no lexicon knew."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.phonemic import PhonemeModel
from vocoloco.studio.narration.casting import cast_of
from vocoloco.studio.narration.project import Narration
from vocoloco.text.phonemes import Pronunciation

_SEGMENTS_BETWEEN_PAUSES = 50
_POSSESSIVE_SOUND = re.compile("(?:(?<=[szʃʒʧʤ])[ᵻɪ])?[sz]$")


@dataclass(frozen=True)
class Guess:
    word: str
    count: int
    phonemes: str


async def pronunciations(engine: AsyncEngine, project: Narration) -> dict[int, Pronunciation]:
    """By segment, for those whose model reads phonemes. No model is downloaded."""
    cast, pronounced = await cast_of(engine, project), {}
    for index, segment in enumerate(list(project)):
        performer = cast[segment.speaker]
        if isinstance(performer.model, PhonemeModel) and segment.spoken and not segment.problem:
            pronounced[segment.id] = await performer.model.pronounce(performer.request, segment.spoken)
        if index % _SEGMENTS_BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)  # a book takes seconds, and the page has other calls
    return pronounced


def guessed_words(pronounced: Iterable[Pronunciation]) -> list[Guess]:
    """The commonest first. Each is listed as the one entry of the dictionary that would correct all its forms."""
    forms: dict[str, Counter[tuple[str, str]]] = {}
    for token in (token for pronunciation in pronounced for token in pronunciation.tokens if token.is_guess):
        forms.setdefault(_stem(token.text).lower(), Counter())[token.text, token.phonemes] += 1
    guesses = []
    for lower, counts in forms.items():
        spellings = {_stem(text) for text, _ in counts}
        shortest, phonemes = min(counts, key=lambda form: len(form[0]))
        phonemes = phonemes if shortest == _stem(shortest) else _POSSESSIVE_SOUND.sub("", phonemes)
        # An entry in lower case matches any case.
        guesses.append(Guess(spellings.pop() if len(spellings) == 1 else lower, counts.total(), phonemes))
    return sorted(guesses, key=lambda guess: -guess.count)


def _stem(word: str) -> str:
    return word[:-2] if word[-2:].lower() in ("'s", "’s") else word
