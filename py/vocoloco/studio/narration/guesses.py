"""The phonemes of a project's segments, and the words among them whose sound no lexicon knew."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.phonemic import PhonemeModel
from vocoloco.studio.narration.casting import cast_of
from vocoloco.studio.narration.project import Narration, NarrationSegment
from vocoloco.text.phonemes.pronunciation import Pronunciation, Token

# So that a whole book's phonemes are never in memory at once.
_BATCH = 200
_POSSESSIVE_SOUND = re.compile("(?:(?<=[szʃʒʧʤ])[ᵻɪ])?[sz]$")


@dataclass(frozen=True)
class Guess:
    word: str
    count: int
    phonemes: str


async def pronunciations(
    engine: AsyncEngine, project: Narration, segments: Iterable[NarrationSegment] | None = None
) -> dict[int, Pronunciation]:
    """By segment, for those whose model reads phonemes. No model is downloaded."""
    cast, pronounced = await cast_of(engine, project), {}
    for segment in list(project) if segments is None else segments:
        performer = cast[segment.speaker]
        if isinstance(performer.model, PhonemeModel) and segment.spoken and not segment.problem:
            pronounced[segment.id] = await performer.model.pronounce(performer.request, segment.spoken)
        await asyncio.sleep(0)  # a book takes seconds, and the page has other calls
    return pronounced


class GuessFinder:
    """Remembers each segment's guesses, so that an edit does not have the whole book pronounced again."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine, self._lock = engine, asyncio.Lock()
        self._setup: object = None
        self._known: dict[tuple[str, str], list[Token]] = {}

    async def guesses(self, project: Narration) -> list[Guess]:
        async with self._lock:
            if self._setup != (setup := (project.id, project.head.cast, project.head.options)):
                self._setup, self._known = setup, {}
            segments = [((one.speaker, one.spoken), one) for one in project]
            new = [one for key, one in segments if key not in self._known]
            for batch in (new[start : start + _BATCH] for start in range(0, len(new), _BATCH)):
                found = await pronunciations(self._engine, project, batch)
                for one in batch:
                    self._known[one.speaker, one.spoken] = _guessed([found[one.id]] if one.id in found else [])
            return _counted(token for key, _ in segments for token in self._known[key])


def guessed_words(pronounced: Iterable[Pronunciation]) -> list[Guess]:
    return _counted(_guessed(pronounced))


def _guessed(pronounced: Iterable[Pronunciation]) -> list[Token]:
    return [token for pronunciation in pronounced for token in pronunciation.tokens if token.is_guess]


def _counted(tokens: Iterable[Token]) -> list[Guess]:
    """The commonest first. Each is listed as the one entry of the dictionary that would correct all its forms."""
    forms: dict[str, Counter[tuple[str, str]]] = {}
    for token in tokens:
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
