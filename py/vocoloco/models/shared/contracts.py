"""What the engine expects of a model, and what it lends to one."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, takewhile
from typing import ClassVar, Protocol, TypeVar

from vocoloco.audio.edit import padded
from vocoloco.audio.pcm_file import PcmFile
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.models.shared.options import Option
from vocoloco.models.shared.presets import Preset
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.text import script
from vocoloco.text.pronunciations.dictionary import require_dictionary
from vocoloco.text.script import Reading, Segment
from vocoloco.text.script.pacing import paced
from vocoloco.types.arrays import Codes, Floats, Ints
from vocoloco.types.audio import Audio
from vocoloco.types.progress import OnFraction, ignore
from vocoloco.types.transcript import Passage, Word
from vocoloco.types.voice import Voice
from vocoloco.weights.files import ModelFiles, Part
from vocoloco.weights.loaded import LoadedWeights, Weights

Result = TypeVar("Result")


class Services(Protocol):
    @property
    def loaded_weights(self) -> LoadedWeights: ...

    async def read_asset(self, path: str) -> bytes: ...

    async def recovering(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
        """Runs `attempt`, and again after a GPU fault. A speech model does this for each segment."""


@dataclass(frozen=True)
class Diagnosis:
    """One line of `vocoloco doctor`."""

    name: str
    passed: bool
    detail: str


class Model(ABC):
    """Making one reads nothing. Class methods work before any download, so that bad input is refused first."""

    # What its checkpoint's config.json calls it.
    model_type: ClassVar[str]
    # The names of the parts that its main job loads.
    main_parts: ClassVar[tuple[str, ...]]

    def __init__(self, files: ModelFiles, services: Services) -> None:
        self.files = files
        self.services = services

    @property
    def name(self) -> str:
        return self.files.origin.name

    @property
    def gpu(self) -> Gpu:
        return self.services.loaded_weights.gpu

    async def load(self, part: Part) -> Weights:
        return await self.files.weights(part, self.services.loaded_weights)

    @classmethod
    def recognises(cls, model_type: str | None, paths: Collection[str]) -> bool:
        """Whether a folder holds such a model. `model_type` is None if it has no config.json."""
        return model_type == cls.model_type

    @classmethod
    @abstractmethod
    def languages(cls) -> Mapping[str, str]:
        """English names by code."""

    @abstractmethod
    async def parts(self) -> list[Part]:
        """Reads and stores the model's small files, and lists its weights, the main ones first."""

    async def store(self, *, every_part: bool = False) -> None:
        for part in await self.parts():
            if every_part or part.name in self.main_parts:
                await self.files.prepare(part)

    async def check(self, report: OnFraction) -> list[Diagnosis]:
        weights = await self.load((await self.parts())[0])
        return [Diagnosis("Weights", True, f"{len(weights.buffers)} tensors loaded, and their checksums hold")]


@dataclass(frozen=True)
class Speech:
    """One segment's audio. `voice` keeps later segments the same person, even if none was asked for."""

    audio: Audio
    voice: Voice | None = None
    # From a model that knows when it says each.
    words: tuple[Word, ...] = ()

    def between(self, start: float, stop: float) -> "Speech":
        """With the words that are mostly within those seconds."""
        inside = (word for word in self.words if start <= (word.start + word.end) / 2 < stop)
        words = (replace(word, start=max(0, word.start - start), end=min(word.end, stop) - start) for word in inside)
        return Speech(self.audio.between(start, stop), self.voice, tuple(words))


@dataclass(frozen=True)
class PassCost:
    """What a second of speech takes of the GPU, for a model whose segments can share a pass."""

    scratch_bytes: float
    largest_dispatch: float  # its work
    # A longer pass would gain nothing, or outgrow a buffer.
    longest_seconds: float
    # What a segment costs beyond its speech.
    overhead_seconds: float = 0.0

    def seconds_on(self, gpu: Gpu) -> float:
        return min(
            self.longest_seconds, gpu.batch_bytes / self.scratch_bytes, gpu.largest_dispatch / self.largest_dispatch
        )


def fitting(lengths: Iterable[float], limit: float) -> int:
    """How many of the first lengths fit a limit together. The very first always does."""
    return max(1, sum(1 for _ in takewhile(lambda total: total <= limit, accumulate(lengths))))


class SpeechModel(Model):
    # Its own options, beyond those of SpeechRequest.
    options: ClassVar[Mapping[str, Option]] = {}
    # Whether `quality` changes anything.
    has_qualities: ClassVar[bool] = False
    # The voices that come with it, by name, the best first.
    presets: ClassVar[Mapping[str, Preset]] = {}
    # The attributes of voice design, by group.
    attributes: ClassVar[Mapping[str, list[str]]] = {}
    # The sounds that it performs for [tag] in a text.
    tags: ClassVar[tuple[str, ...]] = ()
    # Whether it speaks to a length that it is given. If not, it ends when it likes, and is stretched to that.
    fills_length: ClassVar[bool] = True
    # That of the publisher's checkpoint, for estimates before any download.
    usual_sample_rate: ClassVar[int] = 24_000

    @classmethod
    @abstractmethod
    def natural_reading(cls, request: SpeechRequest) -> Reading:
        """How it wants text, at its own pace. Refuses a language or a design that it does not have."""

    @classmethod
    @abstractmethod
    def require_speakable(cls, request: SpeechRequest, segment: Segment) -> None: ...

    @abstractmethod
    def clips(
        self, request: SpeechRequest, segments: list[Segment], report: OnFraction, *, starts_alone: bool = True
    ) -> AsyncIterator[Speech]:
        """Each segment's finished speech, without its pause, as soon as it is made."""

    @classmethod
    def pass_cost(cls, request: SpeechRequest) -> PassCost | None:
        return None

    def batch_length(self, request: SpeechRequest, segments: Sequence[Segment]) -> int:
        """How many of the first segments it would speak in one pass."""
        if (cost := self.pass_cost(request)) is None:
            return 1
        seconds, speed = self.natural_reading(request).seconds, request.speed or 1
        lengths = (cost.overhead_seconds + (part.duration or seconds(part.spoken) / speed) for part in segments)
        return fitting(lengths, cost.seconds_on(self.gpu))

    @classmethod
    def controls(cls) -> set[str]:
        """The names of all that it takes and some other model does not."""
        has = {
            "voice": issubclass(cls, Cloner),
            "preset": cls.presets,
            "instruct": cls.attributes,
            "quality": cls.has_qualities,
        }
        return {*cls.options, *(name for name in has if has[name])}

    @classmethod
    def blend(cls, request: SpeechRequest) -> dict[Preset, float]:
        """The presets that would speak, with their shares, the largest first."""
        return {}

    @classmethod
    def design_in(cls, prose: str) -> str | None:
        """What it can follow of free instructions, as an `instruct`."""
        return None

    @classmethod
    def training_hours(cls, language: str) -> float | None:
        return None

    @classmethod
    def reading(cls, request: SpeechRequest) -> Reading:
        natural = cls.natural_reading(request)
        natural = replace(
            natural,
            training_hours=cls.training_hours(natural.language) if natural.language else None,
            tags=frozenset(cls.tags),
            dictionary=require_dictionary(request.dictionary or {}),
        )
        speed = request.speed or 1
        if request.duration:
            speed = natural.seconds(script.spoken(request.text, natural)) / request.duration
        return replace(natural, longest=natural.longest * min(1, max(speed, 0.1)))

    @classmethod
    def segments(cls, request: SpeechRequest) -> list[Segment]:
        """Refuses a request that the model cannot speak."""
        text, reading = request.text, cls.reading(request)
        segments = [script.raw_segment(text, reading)] if request.raw else script.segments(text, reading)
        segments = paced(segments, reading, request.speed, request.duration)
        for segment in segments:
            if segment.spoken or request.raw:
                cls.require_speakable(request, segment)
        return segments

    async def stream(
        self, request: SpeechRequest, segments: list[Segment], report: OnFraction
    ) -> AsyncGenerator[Audio]:
        """Each segment's speech with its pause."""
        said = [segment for segment in segments if segment.spoken]
        lead, pauses = sum(segment.pause_after for segment in segments if not segment.spoken), iter(said)
        async for speech in self.clips(request, said, report):
            yield padded(speech.audio, lead, next(pauses).pause_after)
            lead = 0

    def live(self, request: SpeechRequest, segments: list[Segment], report: OnFraction) -> AsyncGenerator[Audio]:
        """The same for somebody who is listening already, so in smaller pieces if the model can."""
        return self.stream(request, segments, report)


class Cloner(SpeechModel):
    cloning_parts: ClassVar[tuple[str, ...]]
    needs_transcript: ClassVar[bool] = True

    @abstractmethod
    async def voice_codes(self, voice: Voice, report: OnFraction, *, raw: bool = False) -> Codes:
        """From the voice if it has this codec's, and otherwise encoded from its clip and added to it."""

    @abstractmethod
    async def tokenize(self, text: str) -> list[int]: ...

    async def prepared_voice(self, request: SpeechRequest) -> Voice | None:
        """With its codes. Every download comes first, so that none can fail after minutes of work."""
        await self.store()
        if request.voice:
            await self.services.recovering(partial(self.voice_codes, request.voice, ignore))
        return request.voice


class CodecCloner(Cloner):
    """One whose audio is discrete codes, which callers may work with."""

    @abstractmethod
    async def encode_audio(self, audio: Audio, report: OnFraction) -> Ints:
        """Codes of [codebooks, frames]."""

    @abstractmethod
    async def decode_audio(self, codes: Ints, report: OnFraction) -> Audio: ...


class Transcriber(Model):
    @classmethod
    @abstractmethod
    def translates(cls, name: str) -> bool:
        """Whether the model of that name was trained to translate into English."""

    @abstractmethod
    def passages(
        self, recording: PcmFile, request: TranscriptionRequest, report: OnFraction
    ) -> AsyncGenerator[Passage]:
        """What is heard, in order, as soon as it is final. There is at least one passage, even for silence."""


class SpeechDetector(Model):
    # At 16 kHz.
    chunk_samples: ClassVar[int] = 512

    @abstractmethod
    async def chances(self, stretches: Sequence[Floats]) -> list[Floats]:
        """For each chunk of each stretch, the probability that it holds speech."""


class SpeakerEmbedder(Model):
    # At 16 kHz.
    window_samples: ClassVar[int]

    @abstractmethod
    async def embed(self, windows: Iterable[Floats]) -> Floats:
        """[windows, channels]. Those of one voice point much the same way."""
