"""What models that read phonemes share: the front end, and speaking each segment by itself."""

from abc import abstractmethod
from collections.abc import AsyncIterator
from functools import partial
from typing import ClassVar

import numpy as np

from vocoloco.models.shared.contracts import Speech, SpeechModel
from vocoloco.models.shared.lookahead import Lookahead
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.phonemes import Accent, Phonemizer, Pronunciation, load_phonemizer, require_phonemes
from vocoloco.text.script import Reading, Segment
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, boundaries, portion

# How far a duration may be from the natural one.
_SLOWEST, _FASTEST = 0.1, 4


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
    async def speak(
        self,
        pronunciation: Pronunciation,
        request: SpeechRequest,
        seconds: float | None,
        noise: "np.random.Generator",
        report: OnFraction,
    ) -> Speech:
        """One segment. It is called again, with the same noise, after a GPU fault."""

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

    async def clips(self, request: SpeechRequest, segments: list[Segment], report: OnFraction) -> AsyncIterator[Speech]:
        shares = boundaries(len(segment.spoken) for segment in segments)

        async def speak(index: int, pronunciation: Pronunciation) -> Speech:
            report_part = portion(report, *shares[index : index + 2])
            return await self.speak(pronunciation, request, segments[index].duration, request.noise(index), report_part)

        with Lookahead(lambda index: self.pronounce(request, segments[index].spoken), len(segments)) as pronunciations:
            for index in range(len(segments)):
                yield await self.services.recovering(partial(speak, index, await pronunciations.take()))
