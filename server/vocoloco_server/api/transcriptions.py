"""`/v1/audio/transcriptions` and `/v1/audio/translations`."""

import json
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import asdict, dataclass
from itertools import chain, repeat
from math import inf
from string import ascii_uppercase
from typing import BinaryIO

from vocoloco.hosts.native.media import decoding
from vocoloco.hosts.native.store import scratch_pcm_file
from vocoloco.models.shared.contracts import SpeakerEmbedder
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.export.transcript import write_transcript
from vocoloco.text.languages.codes import require_language
from vocoloco.types.transcript import Passage, Transcript, join_texts
from vocoloco_server.api.errors import blaming, invalid
from vocoloco_server.api.exchange import EVENT_STREAM, Exchange, Reply, event
from vocoloco_server.api.fields import Fields
from vocoloco_server.api.models import ServedModels
from vocoloco_server.api.worker import Worker

MAX_PROMPT_CHARACTERS = 4096
_TRANSLATION_FIELDS = ("file", "model", "language", "prompt", "temperature", "response_format")
_TRANSCRIPTION_FIELDS = (*_TRANSLATION_FIELDS, "timestamp_granularities", "stream", "chunking_strategy")
_MEDIA_TYPES = {
    "json": "application/json",
    "text": "text/plain; charset=utf-8",
    "srt": "text/plain; charset=utf-8",
    "vtt": "text/vtt; charset=utf-8",
    "verbose_json": "application/json",
    "diarized_json": "application/json",
}


@dataclass(frozen=True)
class _Order:
    upload: BinaryIO
    model: str
    request: TranscriptionRequest
    response_format: str
    granularities: Sequence[str]
    is_streamed: bool


@dataclass(frozen=True)
class TranscriptionRoute:
    worker: Worker
    models: ServedModels

    async def create_text(self, exchange: Exchange, *, translate: bool) -> Reply:
        fields = await self.worker.admit_form(exchange, _TRANSLATION_FIELDS if translate else _TRANSCRIPTION_FIELDS)
        fields.require("file", "model")
        fields.choice("chunking_strategy", ["auto"], "auto")  # which is what the engine always does
        response_format = fields.choice("response_format", _MEDIA_TYPES, "json")
        is_streamed = fields.choice("stream", ("true", "false", "True", "False"), "false").lower() == "true"
        if is_streamed and response_format not in ("json", "text", "diarized_json"):
            raise invalid("stream", "A stream carries only text. Leave out stream, or response_format.")
        language, prompt = fields.text("language") or None, fields.text("prompt", MAX_PROMPT_CHARACTERS) or None
        temperature, speakers = _temperature(fields), "auto" if response_format == "diarized_json" else None
        with blaming("prompt"):
            request = TranscriptionRequest(
                language, prompt=prompt, translate=translate, temperature=temperature, speakers=speakers
            )
        model, granularities = self.models.resolve(fields.text("model")), _granularities(fields, response_format)
        order = _Order(fields.file("file"), model, request, response_format, granularities, is_streamed)
        chunks = self.worker.run(exchange, self._listen(exchange, order))
        return Reply(EVENT_STREAM if is_streamed else _MEDIA_TYPES[response_format], chunks, is_streamed=is_streamed)

    async def _listen(self, exchange: Exchange, order: _Order) -> AsyncGenerator[bytes]:
        engine, request, record = self.worker.engine, order.request, exchange.record
        with blaming("model"):
            transcriber = await engine.transcriber(TranscriptionRequest(translate=request.translate), order.model)
        record.facts["model"] = order.model
        with blaming("language"):
            require_language(request.language, transcriber.languages(), order.model)
        if request.speakers:
            with blaming("response_format"):
                await engine.find(None, SpeakerEmbedder)
        heard: list[Passage] = []
        last_text = ""
        # Opening the file comes before the turn, so that one that is not audio is refused without a wait.
        with blaming("file"), decoding(order.upload, "The upload") as opened, scratch_pcm_file() as pcm_file:
            async with (
                self.worker.turn(exchange) as report,
                engine.reading(opened, pcm_file, request, order.model, report),
            ):
                record.facts["audio"] = f"{pcm_file.expected_seconds:.1f}"
                async with aclosing(engine.passages(pcm_file, request, order.model, report)) as passages:
                    async for passage in passages:
                        heard.append(passage)
                        for segment in passage.segments if order.is_streamed else ():
                            yield event({"type": "transcript.text.delta", "delta": _after(last_text, segment.text)})
                            last_text = segment.text
                await pcm_file.reach(inf)
                transcript = await engine.with_speakers(
                    Transcript.of(heard, pcm_file.duration), pcm_file, request, report
                )
        yield _written(order, transcript, heard, transcriber.languages())


def _temperature(fields: Fields) -> float:
    with suppress(ValueError):
        if 0 <= (temperature := float(fields.text("temperature") or 0)) <= 1:
            return temperature
    raise invalid("temperature", "The temperature is not a number from 0 to 1. Give one, or leave it out.")


def _granularities(fields: Fields, response_format: str) -> list[str]:
    name = "timestamp_granularities"
    given = fields.get(name)
    chosen = given if isinstance(given, list) else [given or "segment"]
    if any(granularity not in ("word", "segment") for granularity in chosen):
        raise invalid(name, "Times are given by word or by segment. Choose one, or both.")
    if "word" in chosen and response_format != "verbose_json":
        raise invalid(name, "Only verbose_json holds word times. Ask for that as the response_format.")
    return chosen


def _after(before: str, text: str) -> str:
    """With the space that parts it from the text before, where its script has one."""
    return join_texts([before, text])[len(before) :]


def _written(order: _Order, transcript: Transcript, heard: list[Passage], languages: Mapping[str, str]) -> bytes:
    if order.is_streamed:
        turns = _diarized(transcript) if order.request.speakers else []
        return b"".join(map(event, [*turns, {"type": "transcript.text.done", "text": transcript.text}]))
    match order.response_format:
        case "diarized_json":
            whole = {"task": "transcribe", "duration": transcript.duration, "text": transcript.text}
            return json.dumps(whole | {"segments": _diarized(transcript)}, ensure_ascii=False).encode()
        case "text":
            return f"{transcript.text}\n".encode()
        case "srt" | "vtt" as style:
            return write_transcript(transcript, style)
        case "json":
            return json.dumps({"text": transcript.text}, ensure_ascii=False).encode()
    language = "en" if order.request.translate else transcript.language
    verbose: dict[str, object] = {
        "task": "translate" if order.request.translate else "transcribe",
        "language": languages.get(language, language).lower(),
        "duration": transcript.duration,
        "text": transcript.text,
        "notices": [asdict(notice) for notice in transcript.notices],
    }
    if "segment" in order.granularities:
        verbose["segments"] = _segments(heard)
    if "word" in order.granularities:
        words = (word for segment in transcript.segments for word in segment.words)
        verbose["words"] = [{"word": word.word.strip(), "start": word.start, "end": word.end} for word in words]
    return json.dumps(verbose, ensure_ascii=False).encode()


def _diarized(transcript: Transcript) -> list[dict[str, object]]:
    """OpenAI calls the speakers A, B and so on."""
    letters = dict(zip(dict.fromkeys(one.speaker for one in transcript.segments), ascii_uppercase, strict=False))
    return [
        {"type": "transcript.text.segment", "id": f"seg_{index}", "speaker": letters[one.speaker]}
        | {"start": one.start, "end": one.end, "text": one.text}
        for index, one in enumerate(transcript.segments)
    ]


def _segments(heard: list[Passage]) -> list[dict[str, object]]:
    segments: list[dict[str, object]] = []
    for passage in heard:
        evidence = passage.evidence
        for segment, tokens in zip(passage.segments, chain(evidence.tokens, repeat(())), strict=False):
            segments.append(
                {
                    "id": len(segments),
                    "seek": round(100 * evidence.start),  # in frames of the spectrogram
                    "start": segment.start,
                    "end": segment.end,
                    "text": _after(segment.text, segment.text),  # OpenAI's begin with their space too
                    "tokens": tokens,
                    "temperature": evidence.temperature,
                    "avg_logprob": evidence.avg_logprob,
                    "compression_ratio": evidence.compression_ratio,
                    "no_speech_prob": evidence.no_speech_prob,
                }
            )
    return segments
