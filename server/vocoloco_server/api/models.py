"""The models that a request may name, and `/v1/models`."""

import asyncio
import os
import re
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from starlette.responses import JSONResponse, Response

from vocoloco.hosts.native.folders import DiskSource, folder_origin, named_folders
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.hub import NotPulledError, cached_files, pulled_file
from vocoloco.models import FAMILIES, defaults, model_class
from vocoloco.models.shared.contracts import Model, SpeechModel
from vocoloco.types.errors import CheckpointError, InputError
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import CATALOGUE, entry_named
from vocoloco.weights.files import ModelFiles
from vocoloco.weights.origin import Origin
from vocoloco_server.api.errors import ApiError
from vocoloco_server.api.exchange import Exchange

Result = TypeVar("Result")

_STOCK_SPEECH_MODELS = ("tts-1", "tts-1-hd", "gpt-4o-mini-tts")
_STOCK_TRANSCRIBERS = (
    "whisper-1",
    "gpt-transcribe",
    "gpt-4o-transcribe",
    "gpt-4o-mini-transcribe",
    "gpt-4o-transcribe-diarize",
)


class ServedModels(NativeHost):
    """A host that knows models only by name, and has no way to download one. The worker's engine has no other."""

    def __init__(self, models_dir: Path | None, speech_model: str | None, transcriber: str | None) -> None:
        super().__init__(models_dir)
        self._configured: dict[str, Path] = {}
        self.speech_model = self._configure(speech_model)
        self.transcriber = self._configure(transcriber)

    def resolve(self, name: str) -> str:
        """A stock name, with or without a date, becomes the server's default."""
        if _undated(name) in _STOCK_SPEECH_MODELS:
            return self.speech_model or defaults.SPEECH
        return (self.transcriber or defaults.TRANSCRIPTION) if _undated(name) in _STOCK_TRANSCRIBERS else name

    def resolve_speech_model(self, name: str) -> str | None:
        """Where no default is configured, None lets the engine pick one that can honour the request."""
        return self.speech_model if _undated(name) in _STOCK_SPEECH_MODELS else self.resolve(name)

    async def locate(self, model: str) -> Origin:
        if folder := self._folders().get(model):
            return folder_origin(model, folder)
        if model not in CATALOGUE:
            raise ApiError(404, "model_not_found", f"There is no model {model!r}. See GET /v1/models.", "model")
        entry = CATALOGUE[model]
        origin = Origin.published(entry, DiskSource(partial(pulled_file, entry)))
        # A model that a command has used is converted already, though parts of its files were never fetched.
        stored, is_whole = ModelFiles(origin, self.store, ignore), len(cached_files(entry)) == len(entry.files)
        if not is_whole and not await stored.are_stored(model_class(entry.family).main_parts):
            raise NotPulledError(model)
        return origin

    async def list_models(self, _exchange: Exchange) -> Response:
        return JSONResponse({"object": "list", "data": [_described(name) for name in await off_loop(self._names)]})

    async def list_speech_models(self, _exchange: Exchange) -> Response:
        """In the form that Open WebUI reads."""
        names = await off_loop(partial(self._names, SpeechModel))
        return JSONResponse({"models": [{"id": name, "name": name} for name in names]})

    async def presets(self) -> list[str]:
        """Of the models that are here."""
        origins = [await self.locate(self.resolve(name)) for name in await self._names(SpeechModel)]
        kinds = [model_class(origin.family) for origin in origins]
        return [name for kind in kinds if issubclass(kind, SpeechModel) for name in kind.presets]

    async def get_model(self, exchange: Exchange) -> Response:
        name = exchange.request.path_params["id"]
        await off_loop(lambda: self.locate(self.resolve(name)))
        return JSONResponse(_described(name))

    async def _names(self, kind: type[Model] = Model) -> list[str]:
        names = []
        for name in dict.fromkeys([*CATALOGUE, *self._folders(), *_STOCK_SPEECH_MODELS, *_STOCK_TRANSCRIBERS]):
            with suppress(NotPulledError, CheckpointError):
                family = (await self.locate(self.resolve(name))).family
                if family in FAMILIES and issubclass(model_class(family), kind):
                    names.append(name)
        return names

    def _folders(self) -> dict[str, Path]:
        return named_folders(self._models_dir) | self._configured

    def _configure(self, model: str | None) -> str | None:
        """A folder is served under its last name, so that no client learns its path."""
        if model is None or model in CATALOGUE or model in self._folders():
            return model
        if not os.path.isdir(model):
            entry_named(model)  # which says what there is
        folder = Path(os.path.abspath(model))
        if self._configured.setdefault(folder.name, folder) != folder:
            raise InputError(f"Two of the models would both be called {folder.name}. Rename one's folder.")
        return folder.name


async def off_loop(work: Callable[[], Coroutine[object, object, Result]]) -> Result:
    """For the native host's coroutines, which block on the disk. A shared folder can be slow."""
    return await asyncio.to_thread(lambda: asyncio.run(work()))


def _undated(name: str) -> str:
    return re.sub(r"-\d{4}-\d\d-\d\d$", "", name)


def _described(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "vocoloco"}
