"""`vocoloco.Engine`: the engine for Python programs. docs/reference/libraries.md describes every option."""

from collections.abc import AsyncGenerator, Generator
from functools import partial
from threading import Event
from typing import Unpack

from numpy.typing import ArrayLike

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.engine_thread import EngineThread, Item, Job
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.jobs import (
    CloningOptions,
    JobOptions,
    Jobs,
    PathLike,
    Recording,
    SpeechOptions,
    TranscriptionOptions,
)
from vocoloco.types.arrays import Ints
from vocoloco.types.audio import Audio
from vocoloco.types.transcript import Transcript
from vocoloco.types.voice import Voice


class Engine:
    """Speaks, clones and transcribes on this machine's GPU. `aio` has the same calls for async code.

    A `model` is a name or a folder. Models are downloaded on first use and then stay loaded. Calls may come from any
    thread, and run one at a time. Callbacks run in the caller's thread. A failure raises `VocoLocoError`, and setting
    `cancel` raises `concurrent.futures.CancelledError`. The engine stays usable after either, and after Ctrl-C.
    """

    def __init__(self, *, models_dir: PathLike | None = None) -> None:
        self._jobs = Jobs(AsyncEngine(NativeHost(models_dir)))
        self._thread = EngineThread()
        self.aio = AwaitableCalls(self._jobs, self._thread)

    def speak(self, text: str, *, cancel: Event | None = None, **options: Unpack[SpeechOptions]) -> Audio:
        """Uses the starter voice, unless the voice, the design or the language calls for another model."""
        return self._result(partial(self._jobs.speak, text, options), cancel)

    def stream(
        self, text: str, *, cancel: Event | None = None, **options: Unpack[SpeechOptions]
    ) -> Generator[Audio, None, None]:
        """The speech of `speak`, in pieces, as soon as it is made. Closing the generator cancels the rest."""
        return self._thread.blocking(partial(self._jobs.stream, text, options), cancel)

    def clone(self, audio: Recording, *, cancel: Event | None = None, **options: Unpack[CloningOptions]) -> Voice:
        """Makes a voice from 3 to 10 s of speech, picked from up to 5 minutes. Without `text`, Whisper writes it."""
        return self._result(partial(self._jobs.clone, audio, options), cancel)

    def transcribe(
        self, audio: Recording, *, cancel: Event | None = None, **options: Unpack[TranscriptionOptions]
    ) -> Transcript:
        """Takes up to 12 hours of audio or video. `on_segment` gets each segment as soon as it is heard."""
        return self._result(partial(self._jobs.transcribe, audio, options), cancel)

    def tokenize(self, text: str, *, cancel: Event | None = None, **options: Unpack[JobOptions]) -> list[int]:
        """The ids of a cloning model's text tokenizer."""
        return self._result(partial(self._jobs.tokenize, text, options), cancel)

    def encode_audio(self, audio: Recording, *, cancel: Event | None = None, **options: Unpack[JobOptions]) -> Ints:
        """The codec's codes, [codebooks, frames], for up to 20 s of audio."""
        return self._result(partial(self._jobs.encode_audio, audio, options), cancel)

    def decode_audio(self, codes: ArrayLike, *, cancel: Event | None = None, **options: Unpack[JobOptions]) -> Audio:
        """The audio for codes of [codebooks, frames]."""
        return self._result(partial(self._jobs.decode_audio, codes, options), cancel)

    def accept_licence(self, model: str) -> None:
        """For a model whose terms must be accepted before it is downloaded. Show them to your user first."""
        self._result(partial(self._jobs.accept_licence, model), None)

    def _result(self, job: Job[Item], cancel: Event | None) -> Item:
        (result,) = self._thread.blocking(job, cancel)
        return result


class AwaitableCalls:
    """An engine's calls for any asyncio loop, which they never block. Cancelling a call's task cancels its job."""

    def __init__(self, jobs: Jobs, thread: EngineThread) -> None:
        self._jobs = jobs
        self._thread = thread

    async def speak(self, text: str, **options: Unpack[SpeechOptions]) -> Audio:
        """See `Engine.speak`."""
        return await self._result(partial(self._jobs.speak, text, options))

    def stream(self, text: str, **options: Unpack[SpeechOptions]) -> AsyncGenerator[Audio, None]:
        """See `Engine.stream`."""
        return self._thread.awaiting(partial(self._jobs.stream, text, options))

    async def clone(self, audio: Recording, **options: Unpack[CloningOptions]) -> Voice:
        """See `Engine.clone`."""
        return await self._result(partial(self._jobs.clone, audio, options))

    async def transcribe(self, audio: Recording, **options: Unpack[TranscriptionOptions]) -> Transcript:
        """See `Engine.transcribe`."""
        return await self._result(partial(self._jobs.transcribe, audio, options))

    async def tokenize(self, text: str, **options: Unpack[JobOptions]) -> list[int]:
        """See `Engine.tokenize`."""
        return await self._result(partial(self._jobs.tokenize, text, options))

    async def encode_audio(self, audio: Recording, **options: Unpack[JobOptions]) -> Ints:
        """See `Engine.encode_audio`."""
        return await self._result(partial(self._jobs.encode_audio, audio, options))

    async def decode_audio(self, codes: ArrayLike, **options: Unpack[JobOptions]) -> Audio:
        """See `Engine.decode_audio`."""
        return await self._result(partial(self._jobs.decode_audio, codes, options))

    async def accept_licence(self, model: str) -> None:
        """See `Engine.accept_licence`."""
        await self._result(partial(self._jobs.accept_licence, model))

    async def _result(self, job: Job[Item]) -> Item:
        (result,) = [item async for item in self._thread.awaiting(job)]
        return result
