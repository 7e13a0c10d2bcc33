"""The calls of `vocoloco.Engine` and their options, as jobs for the engine's thread."""

import os
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import AbstractContextManager, aclosing, nullcontext
from math import ceil
from pathlib import Path
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

from vocoloco.audio.downmix import checked_audio
from vocoloco.audio.pcm_file import AudioStream
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.engine.cloning import MAX_RECORDING_SECONDS
from vocoloco.hosts.native.engine_thread import Relay
from vocoloco.hosts.native.media import decoding, read_audio
from vocoloco.hosts.native.store import scratch_pcm_file
from vocoloco.models.shared.speech_request import Quality, SpeechRequest
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.types.arrays import Ints, as_codes
from vocoloco.types.audio import Audio, well_formed
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress, Progress, ignore
from vocoloco.types.safe_write import checked_path
from vocoloco.types.transcript import Transcript, TranscriptSegment
from vocoloco.types.voice import Voice

PathLike = str | os.PathLike[str]
Recording = Audio | PathLike

_PIECE_SECONDS = 30


class JobOptions(TypedDict, total=False):
    model: PathLike | None
    on_progress: Callable[[Progress], object] | None


class SpeechOptions(JobOptions, total=False):
    voice: Voice | str | None
    dictionary: Mapping[str, str] | None
    # Written by scripts/write_options.py.
    language: str | None
    instruct: str | None
    speed: float | None
    duration: float | None
    seed: int | None
    quality: Quality
    raw: bool
    steps: int | None
    guidance_scale: float | None
    position_temperature: float | None
    class_temperature: float | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    # End of the written options.


class CloningOptions(JobOptions, total=False):
    text: str | None
    transcriber: PathLike | None
    raw: bool


class TranscriptionOptions(JobOptions, total=False):
    language: str | None
    prompt: str | None
    translate: bool
    timestamps: bool
    speakers: int | Literal["auto", "channels"] | None
    on_segment: Callable[[TranscriptSegment], object] | None


class Jobs:
    """With all but its last argument filled in, each method is a Job. Only `stream` yields more than once."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    async def speak(self, text: str, options: SpeechOptions, relay: Relay) -> AsyncGenerator[Audio]:
        model, report = _common(options, SpeechOptions, relay)
        yield await self._engine.speak(_request(text, options), model, report)

    async def stream(self, text: str, options: SpeechOptions, relay: Relay) -> AsyncGenerator[Audio]:
        model, report = _common(options, SpeechOptions, relay)
        async with aclosing(self._engine.stream(_request(text, options), model, report)) as pieces:
            async for audio in pieces:
                yield audio

    async def clone(self, audio: Recording, options: CloningOptions, relay: Relay) -> AsyncGenerator[Voice]:
        model, report = _common(options, CloningOptions, relay)
        text, transcriber, raw = options.get("text"), _name(options.get("transcriber")), options.get("raw", False)
        yield await self._engine.clone(_clip(audio), text, model, transcriber, raw, report)

    async def transcribe(
        self, audio: Recording, options: TranscriptionOptions, relay: Relay
    ) -> AsyncGenerator[Transcript]:
        model, report = _common(options, TranscriptionOptions, relay)
        request = TranscriptionRequest(
            options.get("language"),
            prompt=options.get("prompt"),
            translate=options.get("translate", False),
            timestamps=options.get("timestamps", True),
            speakers=options.get("speakers"),
        )
        with _stream_of(audio) as stream, scratch_pcm_file() as pcm_file:
            on_segment = relay(options.get("on_segment") or ignore)
            async with self._engine.reading(stream, pcm_file, request, model, report):
                transcript = await self._engine.transcribe(pcm_file, model, request, report, on_segment)
        yield transcript

    async def accept_licence(self, model: str, _relay: Relay) -> AsyncGenerator[None]:
        await self._engine.accept_licence(str(model))
        yield None

    async def tokenize(self, text: str, options: JobOptions, relay: Relay) -> AsyncGenerator[list[int]]:
        yield await self._engine.tokenize(text, *_common(options, JobOptions, relay))

    async def encode_audio(self, audio: Recording, options: JobOptions, relay: Relay) -> AsyncGenerator[Ints]:
        yield await self._engine.encode_audio(_clip(audio), *_common(options, JobOptions, relay))

    async def decode_audio(self, codes: ArrayLike, options: JobOptions, relay: Relay) -> AsyncGenerator[Audio]:
        yield await self._engine.decode_audio(as_codes(codes), *_common(options, JobOptions, relay))


def _common(options: JobOptions, kind: type[JobOptions], relay: Relay) -> tuple[str | None, OnProgress]:
    """Refuses a misspelled option, as Python would if the options were spelled out in each signature."""
    if unknown := options.keys() - kind.__annotations__.keys():
        raise TypeError(f"Unknown option {min(unknown)!r}. This call takes: {', '.join(kind.__annotations__)}.")
    return _name(options.get("model")), relay(options.get("on_progress") or ignore)


def _request(text: str, options: Mapping[str, Any]) -> SpeechRequest:
    own = options.keys() - JobOptions.__annotations__.keys()
    return SpeechRequest.of(text, **{name: options[name] for name in own})


def _name(model: PathLike | None) -> str | None:
    return model if isinstance(model, str | None) else os.path.abspath(checked_path(model))


def _stream_of(audio: Recording) -> AbstractContextManager[AudioStream]:
    if not isinstance(audio, Audio):
        return decoding(_path(audio))
    whole = _checked(audio)

    async def pieces() -> AsyncGenerator[Audio]:
        for start in range(0, ceil(whole.duration), _PIECE_SECONDS):
            yield whole.between(start, start + _PIECE_SECONDS)

    return nullcontext(AudioStream(pieces(), whole.duration))


def _clip(audio: Recording) -> Audio:
    return _checked(audio) if isinstance(audio, Audio) else read_audio(_path(audio), MAX_RECORDING_SECONDS)


def _path(audio: PathLike) -> Path:
    if not isinstance(audio, str | os.PathLike):
        raise InputError(f"The recording is a {type(audio).__name__}. Give a path, or Audio(samples, sample_rate).")
    return checked_path(audio)


def _checked(audio: Audio) -> Audio:
    whole = well_formed(audio)
    return checked_audio(whole.samples, whole.sample_rate)
