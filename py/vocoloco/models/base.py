"""What the engine expects of a model, and what it lends to one."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeVar

from vocoloco.arrays import Ints
from vocoloco.audio.clip import Audio
from vocoloco.audio.tape import Tape
from vocoloco.gpu.runtime import Gpu
from vocoloco.models.listening import ListeningRequest
from vocoloco.models.request import Segment, SpeechRequest, Voice
from vocoloco.progress import OnFraction
from vocoloco.transcript import Passage
from vocoloco.weights.files import ModelFiles, Part
from vocoloco.weights.resident import Residents, Weights

Result = TypeVar("Result")


class Services(Protocol):
    @property
    def residents(self) -> Residents: ...

    async def read_asset(self, path: str) -> bytes: ...

    async def recovering(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
        """Runs `attempt`, and again after a GPU fault. A speaker does this for each segment."""


@dataclass(frozen=True)
class Check:
    """One line of `vocoloco doctor`."""

    name: str
    passed: bool
    detail: str


class Model(ABC):
    """Making one reads nothing. Class methods work before any download, so that bad input is refused first."""

    # The names of the parts that its main job loads.
    main_parts: ClassVar[tuple[str, ...]]

    def __init__(self, files: ModelFiles, services: Services) -> None:
        self.files = files
        self.services = services

    @property
    def gpu(self) -> Gpu:
        return self.services.residents.gpu

    async def load(self, part: Part) -> Weights:
        return await self.files.weights(part, self.services.residents)

    @classmethod
    @abstractmethod
    def languages(cls) -> Mapping[str, str]:
        """English names by code."""

    @abstractmethod
    async def parts(self) -> list[Part]:
        """Reads and stores the model's small files, and lists its weights, the main ones first."""

    async def check(self, report: OnFraction) -> list[Check]:
        weights = await self.load((await self.parts())[0])
        return [Check("Weights", True, f"{len(weights.buffers)} tensors loaded, and their checksums hold")]


class Speaker(Model):
    # The options of SpeechRequest that it takes, beyond those that every speaker does.
    controls: ClassVar[frozenset[str]] = frozenset()
    # The attributes of voice design, by group.
    attributes: ClassVar[Mapping[str, list[str]]] = {}

    @classmethod
    @abstractmethod
    def segments(cls, request: SpeechRequest) -> list[Segment]:
        """Refuses a request that the model cannot speak."""

    @abstractmethod
    def clips(self, request: SpeechRequest, segments: list[Segment], report: OnFraction) -> AsyncIterator[Audio]:
        """Each segment's speech, as soon as it is made."""

    @abstractmethod
    def assemble(self, request: SpeechRequest, segments: list[Segment], clips: list[Audio]) -> Audio: ...

    async def speak(self, request: SpeechRequest, segments: list[Segment], report: OnFraction) -> Audio:
        return self.assemble(request, segments, [clip async for clip in self.clips(request, segments, report)])


class Cloner(Speaker):
    cloning_parts: ClassVar[tuple[str, ...]]

    @classmethod
    @abstractmethod
    def reference_clip(cls, audio: Audio, *, has_text: bool, raw: bool) -> Audio:
        """The part of a recording that a voice is made from, ready to be transcribed."""

    @abstractmethod
    async def clone(self, audio: Audio, clip: Audio, text: str, *, raw: bool, report: OnFraction) -> Voice: ...

    @abstractmethod
    async def tokenize(self, text: str) -> list[int]: ...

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
    def passages(self, tape: Tape, request: ListeningRequest, report: OnFraction) -> AsyncIterator[Passage]:
        """What is heard, in order, as soon as it is final. There is at least one passage, even for silence."""
