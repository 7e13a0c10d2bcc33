"""Answers the messages of web/vocoloco.js. The page can call each public coroutine, and StudioCalls'."""

import asyncio
import inspect
import json
import re
import traceback
from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from vocoloco.arrays import as_codes
from vocoloco.audio.clip import Audio
from vocoloco.engine import AsyncEngine
from vocoloco.errors import InputError, VocoLocoError
from vocoloco.hosts.browser.host import BrowserHost
from vocoloco.hosts.browser.job import Job
from vocoloco.hosts.browser.studio_calls import StudioCalls
from vocoloco.models.listening import ListeningRequest
from vocoloco.models.request import SpeechRequest, Voice

# These write no model and load none, so they need not wait for another tab.
_HARMLESS = {"ready", "status", "speed", "models"}


class Service:
    def __init__(self, post: Callable[[object], None], tab_turn: Any) -> None:
        self._post = post
        self._tab_turn = tab_turn  # web/worker/tab-turn.js
        self._host = BrowserHost()
        self._engine = AsyncEngine(self._host)
        self._studio = StudioCalls(self._host, self._engine)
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

    def give_way(self) -> None:
        """Another tab is about to use the GPU and the store."""
        self._engine.forget_models()

    async def _answer(self, job: Job, method: str, options: str) -> None:
        try:
            handler = getattr(self, method, None) or getattr(self._studio, method)
            arguments = _arguments(handler, json.loads(options))
            async with self._turn:
                try:
                    if method not in _HARMLESS:
                        await asyncio.shield(self._tab_turn.begin(job.id))
                    if method not in _HARMLESS or method == "models":
                        await self._host.refresh()
                    job.reply(result=await handler(job, **arguments))
                finally:
                    self._tab_turn.end()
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
        return asdict(await self._engine.transcribe(await job.audio(), model, ListeningRequest(language), job.report))

    async def tokenize(self, job: Job, text: str = "", model: str | None = None) -> object:
        return await self._engine.tokenize(text, model, job.report)

    async def encode_audio(self, job: Job, model: str | None = None) -> object:
        return (await self._engine.encode_audio(await job.audio(), model, job.report)).tolist()

    async def decode_audio(self, job: Job, codes: Any = (), model: str | None = None) -> object:
        return _audio_reply(await self._engine.decode_audio(as_codes(codes), model, job.report))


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
