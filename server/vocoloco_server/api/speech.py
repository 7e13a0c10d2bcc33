"""`/v1/audio/speech`."""

import base64
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace

from vocoloco.audio.formats import FORMATS
from vocoloco.audio.resample import resample_quickly
from vocoloco.hosts.native.hub import NotPulledError
from vocoloco.models import model_options
from vocoloco.models.shared.contracts import Cloner, SpeechModel
from vocoloco.models.shared.speech_request import COMMON_OPTIONS, SpeechRequest
from vocoloco.types.arrays import Floats
from vocoloco_server.api.audio_stream import encoded
from vocoloco_server.api.errors import ApiError, blaming, invalid
from vocoloco_server.api.exchange import EVENT_STREAM, Exchange, Reply, event
from vocoloco_server.api.fields import Fields
from vocoloco_server.api.models import ServedModels
from vocoloco_server.api.settings import Settings
from vocoloco_server.api.stock_voices import MadeUpVoices, with_stand_in
from vocoloco_server.api.voices import Voices
from vocoloco_server.api.worker import Worker

MAX_INPUT_CHARACTERS = 4096
_NUMERIC_OPTIONS = {name: COMMON_OPTIONS[name] for name in ("speed", "seed")} | model_options()
# Other servers take `stream`. It changes nothing here, where speech is always sent as soon as it is made.
_FIELDS = (*"model input voice instructions response_format stream stream_format language".split(), *_NUMERIC_OPTIONS)
# The last event must have this, and nothing here is billed by the token.
_NO_USAGE = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}


@dataclass(frozen=True)
class _Order:
    request: SpeechRequest
    model: SpeechModel
    stock_voice: str | None
    segment_count: int


@dataclass(frozen=True)
class SpeechRoute:
    worker: Worker
    models: ServedModels
    voices: Voices
    made_up: MadeUpVoices
    settings: Settings

    async def create_speech(self, exchange: Exchange) -> Reply:
        fields = await self.worker.admit_json(exchange, _FIELDS)
        fields.require("model", "input", "voice")
        audio_format = fields.choice("response_format", FORMATS, "mp3")
        is_sse = fields.choice("stream_format", ("audio", "sse"), "audio") == "sse"
        request, model = _speech_request(fields), self.models.resolve_speech_model(fields.text("model"))
        voice, is_default = await self.voices.for_speech(voice_id := _voice_id(fields))
        request = replace(request, preset=voice) if isinstance(voice, str) else replace(request, voice=voice)
        order = await self.worker.ask(lambda: self._order(request, model, voice_id.lower() if is_default else None))
        exchange.record.facts["model"] = order.model.name

        is_streamed = order.segment_count > 1
        chunks = self._chunks(exchange, order, audio_format, is_streamed)
        if is_sse:
            return Reply(EVENT_STREAM, self.worker.run(exchange, _events(chunks)), is_streamed=True)
        return Reply(FORMATS[audio_format].media_type, self.worker.run(exchange, chunks), is_streamed=is_streamed)

    async def _order(self, request: SpeechRequest, model: str | None, stock_voice: str | None) -> _Order:
        """Refuses all that can be refused without the GPU."""
        engine = self.worker.engine
        with blaming("model"):
            if model and stock_voice:
                request = with_stand_in(request, await engine.find(model, SpeechModel), stock_voice)
            prose, request = request.instruct or "", replace(request, instruct=None)
            if prose and not (model or request.voice or request.preset):
                model = await self._designer(prose)
            try:
                speech_model = await engine.speech_model(request, model)
            except NotPulledError as error:
                is_implied = model is None and not request.preset and (request.special_options() or request.language)
                reason = "The starter voice takes no stored voice or other language. "
                raise ApiError(404, "model_not_found", f"{reason if is_implied else ''}{error}", "model") from error
        request = replace(request, instruct=speech_model.design_in(prose))
        with blaming("voice"):
            speech_model.reading(replace(request, language=None))
        with blaming("language"):
            reading = speech_model.reading(request)
        with blaming("input"):
            segments = speech_model.segments(request)
        speed = request.speed or 1
        self._require_short(sum(reading.seconds(part.spoken) / speed + part.pause_after for part in segments))
        return _Order(request, speech_model, stock_voice, sum(bool(part.spoken) for part in segments))

    async def _designer(self, prose: str) -> str | None:
        """The default cloning model, if it is here and can follow some of the instructions."""
        with suppress(NotPulledError):
            cloner = await self.worker.engine.find(None, Cloner)
            return cloner.name if cloner.design_in(prose) else None
        return None

    async def _chunks(
        self, exchange: Exchange, order: _Order, audio_format: str, is_streamed: bool
    ) -> AsyncGenerator[bytes]:
        rate = self.settings.output_sample_rate
        async with (
            aclosing(self._samples(exchange, order)) as pieces,
            aclosing(encoded(pieces, audio_format, rate, is_streamed=is_streamed)) as chunks,
        ):
            async for chunk in chunks:
                exchange.record.lap("encode")
                yield chunk

    async def _samples(self, exchange: Exchange, order: _Order) -> AsyncGenerator[Floats]:
        seconds, request, model = 0.0, order.request, order.model
        async with self.worker.turn(exchange) as report:
            if order.stock_voice and isinstance(model, Cloner) and not request.voice:
                voice = await self.made_up.get(model, order.stock_voice, request.instruct, report)
                request = replace(request, voice=voice)
            async with aclosing(self.worker.engine.stream(request, model.name, report, is_live=False)) as pieces:
                async for audio in pieces:
                    exchange.record.lap("compute")
                    self._require_short(seconds := seconds + audio.duration)
                    exchange.record.facts["audio"] = f"{seconds:.1f}"
                    # Segments meet in silence, so each is resampled by itself, and none of it waits for the next.
                    yield resample_quickly(audio, self.settings.output_sample_rate)

    def _require_short(self, seconds: float) -> None:
        if seconds > (limit := self.settings.max_seconds):
            message = f"The speech would last more than this server's limit of {limit:g} s. Send less at a time."
            raise ApiError(400, "audio_too_long", message, "input")


def _speech_request(fields: Fields) -> SpeechRequest:
    for name, option in _NUMERIC_OPTIONS.items():
        value = fields.get(name)
        # Python takes true for a number, and a whole number can be too large for a float.
        if value is not None and (type(value) not in (int, float) or abs(value) > 2**64):
            raise invalid(name, f"The {name} is not a number of a usable size. Give one, or leave it out.")
        with blaming(name):
            option.require(value)
    with blaming("input"):
        return SpeechRequest.of(
            fields.text("input", MAX_INPUT_CHARACTERS),
            language=fields.text("language") or None,
            instruct=fields.text("instructions", MAX_INPUT_CHARACTERS).strip() or None,
            **{name: fields.get(name) for name in _NUMERIC_OPTIONS},
        )


def _voice_id(fields: Fields) -> str:
    voice = fields.get("voice")
    return Fields({"voice": voice.get("id", voice) if isinstance(voice, dict) else voice}, ["voice"]).text("voice")


async def _events(chunks: AsyncGenerator[bytes]) -> AsyncGenerator[bytes]:
    async with aclosing(chunks):
        async for chunk in chunks:
            if chunk:
                yield event({"type": "speech.audio.delta", "audio": base64.b64encode(chunk).decode()})
    yield event({"type": "speech.audio.done", "usage": _NO_USAGE})
