"""`/v1/voices`: the studio's voice files. The folder is read for every request, so replicas can share it."""

import hashlib
import json
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import BinaryIO

from starlette.responses import JSONResponse, Response

from vocoloco.engine.cloning import MAX_RECORDING_SECONDS
from vocoloco.hosts.native.files import voice_library
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.shared.contracts import Cloner
from vocoloco.models.shared.speech_request import MAX_TEXT_CHARACTERS
from vocoloco.types.arrays import Codes
from vocoloco.types.errors import InputError, StorageError
from vocoloco.types.voice import Voice
from vocoloco_server.api.errors import blaming
from vocoloco_server.api.exchange import Exchange, Reply
from vocoloco_server.api.models import ServedModels, off_loop
from vocoloco_server.api.settings import Settings
from vocoloco_server.api.worker import Worker

_STOCK_VOICES = "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split()


class Voices:
    def __init__(self, worker: Worker, models: ServedModels, settings: Settings) -> None:
        self._worker = worker
        self._models = models
        self._default = settings.default_voice
        self.library = voice_library(settings.voice_dir, only_adds=True)

    async def for_speech(self, name: str) -> tuple[Voice | str | None, bool]:
        """The voice or preset, and whether it is the server's default. A stored voice may take any name over."""

        async def read() -> tuple[Voice | str | None, bool]:
            is_default = name.lower() in _STOCK_VOICES and not await self.library.find(name)
            if (stored := self._default if is_default else name) is None:
                return None, True
            voice = await self.library.get_or_preset(stored)
            if isinstance(voice, str):
                return voice, is_default
            codes = _codes_of(hashlib.sha256(voice.clip.samples.tobytes()).digest())
            codes.update(voice.codes)
            return replace(voice, codes=codes), is_default

        with blaming("voice"):
            return await off_loop(read)

    async def create_voice(self, exchange: Exchange) -> Reply:
        fields = await self._worker.admit_form(exchange, ("id", "text", "audio"))
        fields.require("id", "audio")
        name, text, upload = fields.text("id"), fields.text("text", MAX_TEXT_CHARACTERS), fields.file("audio")
        with blaming("id"):
            await off_loop(lambda: self.library.require_free(name))
        return Reply("application/json", self._worker.run(exchange, self._clone(exchange, name, text, upload)), 201)

    async def list_voices(self, _exchange: Exchange) -> Response:
        async def read() -> list[object]:
            found: list[object] = []
            for name in await self.library.names():
                with suppress(InputError, StorageError):  # damaged, or deleted meanwhile
                    found.append(_described(await self.library.get(name)))
            return found

        return JSONResponse({"object": "list", "data": await off_loop(read)})

    async def list_all_names(self, _exchange: Exchange) -> Response:
        """Whatever a request may give as its voice, in the form that Open WebUI reads."""
        names = [*await off_loop(self.library.names), *_STOCK_VOICES, *await off_loop(self._models.presets)]
        return JSONResponse({"voices": [{"id": name, "name": name} for name in dict.fromkeys(names)]})

    async def get_voice(self, exchange: Exchange) -> Response:
        with blaming("id"):
            voice = await off_loop(lambda: self.library.get(exchange.request.path_params["id"]))
        return JSONResponse(_described(voice))

    async def delete_voice(self, exchange: Exchange) -> Response:
        with blaming("id"):
            name = await off_loop(lambda: self.library.require(exchange.request.path_params["id"]))
            await off_loop(lambda: self.library.remove(name))
        return JSONResponse({"id": name, "object": "audio.voice.deleted", "deleted": True})

    async def _clone(self, exchange: Exchange, name: str, text: str, upload: BinaryIO) -> AsyncGenerator[bytes]:
        engine, configured = self._worker.engine, self._models.speech_model
        clones = configured and isinstance(engine.model(await self._models.locate(configured)), Cloner)
        model = (await engine.find(configured if clones else None, Cloner)).files.origin.name
        exchange.record.facts["model"] = model
        async with self._worker.turn(exchange) as report:
            with blaming("audio"):
                audio = read_audio(upload, MAX_RECORDING_SECONDS, "The upload")
                exchange.record.lap("read")
                voice = await engine.clone(audio, text or None, model, self._models.transcriber, on_progress=report)
        voice = replace(voice, name=name)
        with blaming("id"):
            await off_loop(lambda: self.library.add(voice))
        exchange.record.lap("store")
        yield json.dumps(_described(voice)).encode()


@lru_cache(maxsize=256)
def _codes_of(_clip_hash: bytes) -> dict[str, Codes]:
    """Where a model leaves the codes that a voice's file lacks, so that it does not encode the clip every time."""
    return {}


def _described(voice: Voice) -> dict[str, object]:
    return {"id": voice.name, "object": "audio.voice", "text": voice.text, "duration": round(voice.clip.duration, 3)}
