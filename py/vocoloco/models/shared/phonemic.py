"""What models that read phonemes share: the front end, and speaking segments in batches."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vocoloco.gpu.runtime.segments import Segments
from vocoloco.models.shared.batching import Batches
from vocoloco.models.shared.contracts import Speech, SpeechModel, fitting
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.phonemes import Accent, Phonemizer, Pronunciation, load_phonemizer, require_phonemes
from vocoloco.text.script import Reading, Segment
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, boundaries, portion

# How far a duration may be from the natural one.
_SLOWEST, _FASTEST = 0.1, 4


@dataclass(frozen=True)
class Utterance:
    """One segment, and the seconds that it must last, if any."""

    pronunciation: Pronunciation
    seconds: float | None
    noise: "np.random.Generator"


class PhonemeModel(SpeechModel):
    # Shared by all such models, since each holds a lexicon.
    _phonemizers: ClassVar[dict[Accent, Phonemizer]] = {}

    @classmethod
    @abstractmethod
    def accent(cls, request: SpeechRequest) -> Accent:
        """Refuses a language or a voice that it does not have."""

    @classmethod
    @abstractmethod
    def letters_per_second(cls, request: SpeechRequest) -> float: ...

    @abstractmethod
    async def speak(self, utterances: Sequence[Utterance], request: SpeechRequest, report: OnFraction) -> list[Speech]:
        """In one pass, as far as their lengths allow. It is called again, with the same noise, after a GPU fault."""

    @classmethod
    def natural_reading(cls, request: SpeechRequest) -> Reading:
        pace, language = cls.letters_per_second(request), cls.accent(request).partition("-")[0]
        is_named = request.language is not None
        return Reading(lambda words: len(words) / pace, language, reads_phonemes=True, is_language_named=is_named)

    @classmethod
    def require_speakable(cls, request: SpeechRequest, segment: Segment) -> None:
        require_phonemes(segment.spoken)
        if not any(map(str.isalpha, segment.spoken)):
            raise InputError("The text has nothing that can be spoken. Give some words.")
        seconds = cls.natural_reading(request).seconds
        if segment.duration is not None and not _SLOWEST <= seconds(segment.spoken) / segment.duration <= _FASTEST:
            raise InputError(
                f"The text takes about {seconds(request.text):.1f} s to say. Give a duration nearer to that."
            )

    async def pronounce(self, request: SpeechRequest, spoken: str) -> Pronunciation:
        """The phonemes that it would be given. Nothing of the model is downloaded."""
        accent = self.accent(request)
        if accent not in self._phonemizers:
            self._phonemizers[accent] = await load_phonemizer(accent, self.services.read_asset)
        return self._phonemizers[accent](spoken)

    def clips(
        self, request: SpeechRequest, segments: list[Segment], report: OnFraction, *, starts_alone: bool = True
    ) -> AsyncIterator[Speech]:
        async def speak(indices: range, pronunciations: Sequence[Pronunciation], report: OnFraction) -> list[Speech]:
            pairs = zip(indices, pronunciations, strict=True)
            utterances = [Utterance(said, segments[index].duration, request.noise(index)) for index, said in pairs]
            return await self.speak(utterances, request, report)

        batches = Batches(self, request, segments, lambda index: self.pronounce(request, segments[index].spoken))
        return batches.spoken(speak, report, alone=starts_alone)


def passes(
    frames: Sequence[int], gap: int, limit: float, report: OnFraction
) -> Iterator[tuple[slice, Segments, OnFraction]]:
    """A batch is chosen by estimates, so it may have to be divided once its true lengths are known."""
    first, shares = 0, boundaries(frames)
    while first < len(frames):
        stop = first + fitting((count + gap for count in frames[first:]), limit)
        yield slice(first, stop), Segments.of(frames[first:stop], gap), portion(report, shares[first], shares[stop])
        first = stop
