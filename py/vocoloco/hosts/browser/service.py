"""Answers the messages of web/vocoloco.js. Each public coroutine is a method that the page can call."""

import asyncio
import inspect
import json
import re
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from typing import Any

import js
import numpy as np
import vocoloco_bridge as bridge

from vocoloco.arrays import as_codes
from vocoloco.audio.clip import Audio, mix_down
from vocoloco.engine import MAX_RECORDING_SECONDS, AsyncEngine
from vocoloco.errors import CheckpointError, InputError, VocoLocoError
from vocoloco.hosts.browser.host import BrowserHost, picked_origin
from vocoloco.hosts.browser.interop import to_javascript, translated
from vocoloco.hosts.browser.listing import describe
from vocoloco.models.request import SpeechRequest, Voice
from vocoloco.progress import Progress

_PROGRESS_SECONDS = 0.1


@dataclass
class Job:
    id: int
    attachment: Any
    post: Callable[[object], None]
    _reported_at: float = 0.0

    def reply(self, **message: object) -> None:
        self.post(to_javascript({"id": self.id, **message}))

    def report(self, progress: Progress) -> None:
        if progress.done >= progress.total or time.monotonic() > self._reported_at + _PROGRESS_SECONDS:
            self._reported_at = time.monotonic()
            self.reply(progress=vars(progress))

    async def audio(self) -> Audio:
        """The attachment: a Blob, or an object with samples and a sample rate."""
        given = self.attachment
        if js.Blob.prototype.isPrototypeOf(given):
            with translated(_unreadable):
                given = await bridge.decodeAudio(given, MAX_RECORDING_SECONDS)
        if not (
            js.Float32Array.prototype.isPrototypeOf(getattr(given, "samples", None)) and hasattr(given, "sampleRate")
        ):
            raise InputError("That is not a recording. Pass a Blob, or { samples, sampleRate } with a Float32Array.")
        interleaved = np.frombuffer(given.samples.to_bytes(), np.float32)
        return mix_down(interleaved.reshape(-1, getattr(given, "channels", 1)).T, int(given.sampleRate))


class Service:
    def __init__(self, post: Callable[[object], None]) -> None:
        self._post = post
        self._host = BrowserHost()
        self._engine = AsyncEngine(self._host)
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()

    def start(self, job_id: int, method: str, options: str, attachment: Any) -> None:
        task = self._tasks[job_id] = asyncio.create_task(
            self._answer(Job(job_id, attachment, self._post), method, options)
        )
        task.add_done_callback(lambda _: self._tasks.pop(job_id))

    def cancel(self, job_id: int) -> None:
        if job_id in self._tasks:
            self._tasks[job_id].cancel()

    async def _answer(self, job: Job, method: str, options: str) -> None:
        try:
            handler = getattr(self, method)
            arguments = _arguments(handler, json.loads(options))
            async with self._turn:
                await self._host.refresh()
                job.reply(result=await handler(job, **arguments))
        except VocoLocoError as error:
            job.reply(error={"name": type(error).__name__, "message": str(error)})
        except Exception as error:  # the page must hear of it, whatever it is
            traceback.print_exc()
            job.reply(error={"name": "Error", "message": f"VocoLoco failed unexpectedly ({error!r}). Reload the page."})

    async def ready(self, _job: Job) -> None:
        """Answers once Python has started."""

    async def speak(
        self, job: Job, model: str | None = None, voice: Any = None, text: str = "", **options: Any
    ) -> object:
        _require_known(options, {field.name for field in fields(SpeechRequest)})
        request = SpeechRequest(text, voice=None if voice is None else _voice(voice), **options)
        return _audio_reply(await self._engine.speak(request, model, job.report))

    async def clone(
        self,
        job: Job,
        text: str | None = None,
        model: str | None = None,
        transcriber: str | None = None,
        raw: bool = False,
    ) -> object:
        voice = await self._engine.clone(await job.audio(), text, model, transcriber, raw, job.report)
        return vars(voice) | {"codes": voice.codes.tolist()}

    async def transcribe(self, job: Job, model: str | None = None, language: str | None = None) -> object:
        return asdict(await self._engine.transcribe(await job.audio(), model, language, job.report))

    async def tokenize(self, job: Job, text: str = "", model: str | None = None) -> object:
        return await self._engine.tokenize(text, model, job.report)

    async def encode_audio(self, job: Job, model: str | None = None) -> object:
        return (await self._engine.encode_audio(await job.audio(), model, job.report)).tolist()

    async def decode_audio(self, job: Job, codes: Any = (), model: str | None = None) -> object:
        return _audio_reply(await self._engine.decode_audio(as_codes(codes), model, job.report))

    async def models(self, _job: Job) -> object:
        described = []
        for name in self._host.model_names():
            with suppress(CheckpointError):  # a folder that holds something else
                described.append(await describe(self._engine.model(await self._host.locate(name))))
        return described

    async def import_folder(self, job: Job, model: str) -> None:
        origin = await picked_origin(
            model, {file.webkitRelativePath.partition("/")[2]: file for file in job.attachment}
        )
        await self._engine.store_whole(origin, job.report)

    async def doctor(self, job: Job, model: str | None = None) -> object:
        return [vars(check) for check in await self._engine.doctor(model, job.report)]

    async def bench(self, job: Job, only: Sequence[str] = ()) -> object:
        from vocoloco.bench.run import benchmark  # noqa: PLC0415 (not on every start-up)

        return asdict(await benchmark(self._engine, only, on_progress=job.report))

    async def status(self, _job: Job) -> object:
        gpu = await self._engine.open_gpu()
        return {
            "adapter": gpu.device.adapter.name,
            "isSoftware": gpu.device.adapter.is_software,
            "peakGpuBytes": gpu.pool.peak_bytes,
            "heapBytes": bridge.heapBytes(),
        }


def _arguments(handler: Callable[..., object], options: dict[str, Any]) -> dict[str, Any]:
    """JavaScript's options in snake case, without those that are null."""
    named = {re.sub("([A-Z])", r"_\1", name).lower(): value for name, value in options.items() if value is not None}
    accepted = inspect.signature(handler).parameters
    if "options" not in accepted:
        _require_known(named, set(accepted) - {"job"})
    return named


def _require_known(options: dict[str, Any], known: set[str]) -> None:
    if unknown := options.keys() - known:
        raise InputError(f"Unknown option {min(unknown)!r}. Check its spelling against docs/reference.md.")


def _voice(given: Any) -> Voice:
    try:
        return Voice(given["text"], given["model"], as_codes(given["codes"]), given.get("rms"))
    except (KeyError, TypeError) as error:
        raise InputError("That is not a cloned voice. Pass what clone() returned.") from error


def _audio_reply(audio: Audio) -> object:
    return {"samples": np.ascontiguousarray(audio.samples, np.float32).data, "sampleRate": audio.sample_rate}


def _unreadable(error: Any) -> InputError:
    cause = str(error.message).rstrip(".")
    return InputError(
        f"That file is not audio that can be read ({cause}). Give a WAV, MP3, M4A, Ogg, FLAC or WebM file."
    )
