"""Puts the routes together. A request passes the guard, its route, the queue and the worker, in that order."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from starlette.responses import Response
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket

from vocoloco.models import defaults, model_of_preset
from vocoloco.models.shared.contracts import Cloner, Transcriber
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.types.voice import Voice
from vocoloco_server.api import realtime
from vocoloco_server.api.errors import ApiError
from vocoloco_server.api.exchange import Exchange, Reply
from vocoloco_server.api.guard import Guard
from vocoloco_server.api.models import ServedModels
from vocoloco_server.api.settings import Settings
from vocoloco_server.api.speech import SpeechRoute
from vocoloco_server.api.stock_voices import MadeUpVoices
from vocoloco_server.api.transcriptions import TranscriptionRoute
from vocoloco_server.api.voices import Voices
from vocoloco_server.api.worker import Worker

log = logging.getLogger("vocoloco")

Handler = Callable[[Exchange], Awaitable[Response | Reply]]


class Api:
    """An ASGI app for everything under /v1."""

    def __init__(self, settings: Settings, address: str, models_dir: Path | None) -> None:
        self._settings = settings
        self._guard = Guard(address, settings.api_key)
        self._models = models = ServedModels(models_dir, settings.speech_model, settings.transcriber)
        self._worker = worker = Worker(models, settings.max_queue)
        self._voices = voices = Voices(worker, models, settings)
        create_text = TranscriptionRoute(worker, models).create_text
        create_speech = SpeechRoute(worker, models, voices, MadeUpVoices(worker.engine), settings).create_speech
        self._routes: dict[str, dict[str, Handler]] = {
            "/v1/audio/speech": {"POST": create_speech},
            "/v1/audio/transcriptions": {"POST": partial(create_text, translate=False)},
            "/v1/audio/translations": {"POST": partial(create_text, translate=True)},
            "/v1/audio/models": {"GET": models.list_speech_models},
            "/v1/audio/voices": {"GET": voices.list_all_names},
            "/v1/models": {"GET": models.list_models},
            "/v1/models/{id}": {"GET": models.get_model},
            "/v1/voices": {"GET": voices.list_voices, "POST": voices.create_voice},
            "/v1/voices/{id}": {"GET": voices.get_voice, "DELETE": voices.delete_voice},
        }

    async def default_models(self) -> list[str]:
        """As they were given. A request cannot download a model, so `serve` pulls these first."""
        speech_model, voice = self._settings.speech_model, await self._default_voice()
        if voice and not speech_model:
            speech_model = model_of_preset(voice) if isinstance(voice, str) else voice.model or defaults.CLONING
        return [name for name in (speech_model, self._settings.transcriber) if name]

    async def start(self) -> None:
        """Finds a wrong default, or a missing GPU, before any client does."""
        await self._worker.ask(self._check)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._open_socket(WebSocket(scope, receive, send))
        exchange = Exchange(scope, receive, send)
        try:
            return await exchange.answer(self._reply(exchange))
        finally:
            log.info("%s", exchange.record.line())

    async def _open_socket(self, socket: WebSocket) -> None:
        try:
            self._guard.check(socket.headers)
        except ApiError:
            return await socket.close()
        is_served = socket.scope["path"] == realtime.PATH and self._settings.output_sample_rate == realtime.SAMPLE_RATE
        return await (realtime.Reader(self, socket).serve() if is_served else socket.close())

    async def _reply(self, exchange: Exchange) -> Response | Reply:
        request, path = exchange.request, exchange.request.scope["path"].rstrip("/")
        if path not in self._routes or path.endswith("{id}"):
            parent, _, name = path.rpartition("/")
            path, request.scope["path_params"] = f"{parent}/{{id}}", {"id": name}
        methods = self._routes.get(path, {})
        if request.method in methods:
            exchange.record.route = f"{request.method} {path}"
        self._guard.check(request.headers)
        if not methods:
            raise ApiError(404, "unknown_url", f"There is no such route. This server has: {', '.join(self._routes)}.")
        if request.method not in methods:
            allowed = ", ".join(methods)
            raise ApiError(405, "method_not_allowed", f"This route takes {allowed}.", headers={"Allow": allowed})
        return await methods[request.method](exchange)

    async def _default_voice(self) -> Voice | str | None:
        name = self._settings.default_voice
        return await self._voices.library.get_or_preset(name) if name else None

    async def _check(self) -> None:
        engine, models, voice = self._worker.engine, self._models, await self._default_voice()
        if isinstance(voice, Voice) and models.speech_model:
            await engine.find(models.speech_model, Cloner)
        elif voice or models.speech_model:
            request = SpeechRequest.of("Any text will do.", voice)
            (await engine.speech_model(request, models.speech_model)).reading(request)
        if models.transcriber:
            await engine.find(models.transcriber, Transcriber)
        await engine.gpu_session.tuning()
