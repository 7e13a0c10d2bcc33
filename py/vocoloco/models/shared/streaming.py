"""What models that speak frame by frame share: one voice throughout, a chosen pace, and playing as they speak."""

from abc import abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from vocoloco.audio.edit import FADE_MS, fade_edges, padded
from vocoloco.audio.stretch import stretched
from vocoloco.models.shared.contracts import Cloner, Speech
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.streams import resumed
from vocoloco.text.languages.codes import require_language
from vocoloco.text.languages.speaking_time import text_weight
from vocoloco.text.script import Reading, Segment
from vocoloco.types.arrays import Codes
from vocoloco.types.audio import Audio
from vocoloco.types.progress import OnFraction, boundaries, portion
from vocoloco.types.voice import Voice

_LETTERS_PER_SECOND = 14
_SHORT_SECONDS = 2
# No segment takes this long unless the model has run on.
_LONGEST_REFERENCE_SECONDS = 40


@dataclass(frozen=True)
class Utterance:
    """One segment, for a model to say."""

    request: SpeechRequest
    text: str
    voice: Voice | None
    noise: "np.random.Generator"
    # Whether each piece is played as it comes, so that none can be taken back.
    is_live: bool


@dataclass(frozen=True)
class Chunk:
    """The next stretch of an utterance, and the codes that it was decoded from."""

    audio: Audio
    codes: Codes


def rough_seconds(text: str) -> float:
    return text_weight(text) / _LETTERS_PER_SECOND


class Streamer(Cloner):
    """It chooses its own pace and ending, so a speed or a duration stretches what it said."""

    fills_length = False

    @abstractmethod
    def pieces(self, utterance: Utterance, report: OnFraction) -> AsyncGenerator[Chunk]:
        """At least one. The same noise must give the same pieces, since a GPU fault starts it again."""

    @abstractmethod
    async def codec_name(self) -> str:
        """Under which a voice keeps its codes."""

    @classmethod
    def natural_reading(cls, request: SpeechRequest) -> Reading:
        language = require_language(request.language, cls.languages(), "This model")
        return Reading(rough_seconds, language, shortest=_SHORT_SECONDS)

    async def clips(
        self, request: SpeechRequest, segments: list[Segment], report: OnFraction, *, starts_alone: bool = True
    ) -> AsyncIterator[Speech]:
        voice = await self.prepared_voice(request)
        for index, (segment, on_fraction) in enumerate(_shared_out(segments, report)):
            utterance = Utterance(request, segment.spoken, voice, request.noise(index), is_live=False)
            async with aclosing(self._recovered(utterance, on_fraction)) as made:
                pieces = [piece async for piece in made]
            voice = voice or await self._as_voice(segment.spoken, pieces)
            clip = _joined(pieces)
            clip = stretched(clip, segment.duration or clip.duration / (request.speed or 1))
            yield Speech(clip if request.raw else fade_edges(clip), voice)

    def live(self, request: SpeechRequest, segments: list[Segment], report: OnFraction) -> AsyncGenerator[Audio]:
        is_stretched = request.duration is not None or request.speed not in (None, 1)
        return (self.stream if is_stretched else self._live)(request, segments, report)

    async def _live(self, request: SpeechRequest, segments: list[Segment], report: OnFraction) -> AsyncGenerator[Audio]:
        voice = await self.prepared_voice(request)
        lead = sum(segment.pause_after for segment in segments if not segment.spoken)
        said = [segment for segment in segments if segment.spoken]
        for index, (segment, on_fraction) in enumerate(_shared_out(said, report)):
            utterance = Utterance(request, segment.spoken, voice, request.noise(index), is_live=True)
            pieces: list[Chunk] = []
            sent = 0
            async with aclosing(self._recovered(utterance, on_fraction)) as made:
                async for piece in made:
                    pieces.append(piece)
                    clip = _joined(pieces) if request.raw else fade_edges(_joined(pieces))
                    # The last moment waits, since it fades only if nothing follows.
                    sure = len(clip.samples) - FADE_MS * clip.sample_rate // 1000
                    yield padded(Audio(clip.samples[sent:sure], clip.sample_rate), lead, 0)
                    sent, lead = sure, 0
            yield padded(Audio(clip.samples[sent:], clip.sample_rate), 0, segment.pause_after)
            voice = voice or await self._as_voice(segment.spoken, pieces)

    async def _recovered(self, utterance: Utterance, report: OnFraction) -> AsyncGenerator[Chunk]:
        """After a GPU fault the utterance is made again, and goes on from the first piece that was not given out."""
        given = 0

        async def the_rest() -> AsyncGenerator[Chunk]:
            async with aclosing(self.pieces(replace(utterance, noise=deepcopy(utterance.noise)), report)) as pieces:
                for _ in range(given):
                    await anext(pieces, None)
                async for piece in pieces:
                    yield piece

        async with aclosing(resumed(self.services, the_rest)) as pieces:
            async for piece in pieces:
                given += 1
                yield piece

    async def _as_voice(self, text: str, pieces: list[Chunk]) -> Voice | None:
        """Without a reference each segment would get a new speaker, so the first becomes the others' reference."""
        if sum(piece.audio.duration for piece in pieces) > _LONGEST_REFERENCE_SECONDS:
            return None
        codes = np.concatenate([piece.codes for piece in pieces], axis=1)
        return Voice(text, _joined(pieces), design="", codes={await self.codec_name(): codes})


def _shared_out(segments: list[Segment], report: OnFraction) -> list[tuple[Segment, OnFraction]]:
    shares = boundaries(text_weight(segment.spoken) or 1 for segment in segments)
    return [(segment, portion(report, *shares[index : index + 2])) for index, segment in enumerate(segments)]


def _joined(pieces: list[Chunk]) -> Audio:
    return Audio(np.concatenate([piece.audio.samples for piece in pieces]), pieces[0].audio.sample_rate)
