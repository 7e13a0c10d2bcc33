"""The calls of vocoloco.js."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Annotated, Any, TypedDict

from vocoloco.audio.pcm_file import PcmFile
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.files import Scratch, read_blob
from vocoloco.hosts.browser.interop import InTypeScript, is_blob
from vocoloco.hosts.browser.job import Attachment, AudioReply, Events, Job, RecordingJob, audio_reply
from vocoloco.hosts.browser.media import decoding
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.types.arrays import as_codes
from vocoloco.types.errors import InputError
from vocoloco.types.transcript import Transcript, TranscriptSegment
from vocoloco.types.voice import MAX_FILE_BYTES, pack_voice, unpack_voice

SpeechJob = Annotated[Job, Attachment("Blob", is_optional=True)]
# The models declare the options, and `_speech_request` explains the voice.
SpeechOption = Annotated[
    Any, InTypeScript('Omit<Public.SpeechOptions, "voice"> & { text: string; voice?: string | { model?: string } }')
]


class ClonedVoice(TypedDict):
    text: str
    model: str
    file: Annotated[memoryview, InTypeScript("Uint8Array<ArrayBuffer>")]


class EngineCalls:
    def __init__(self, engine: AsyncEngine, scratch: Scratch) -> None:
        self._engine = engine
        self._scratch = scratch

    @at_once
    async def ready(self, _job: Job) -> None:
        """Answers once Python has started."""

    @at_once
    async def accept_licence(self, _job: Job, model: str) -> None:
        await self._engine.accept_licence(model)

    async def speak(self, job: SpeechJob, model: str | None = None, **options: SpeechOption) -> AudioReply:
        return audio_reply(await self._engine.speak(await _speech_request(job, **options), model, job.report))

    async def stream(
        self, job: Annotated[SpeechJob, Events(AudioReply)], model: str | None = None, **options: SpeechOption
    ) -> None:
        async with aclosing(self._engine.stream(await _speech_request(job, **options), model, job.report)) as pieces:
            async for audio in pieces:
                job.reply(event=audio_reply(audio))

    async def clone(
        self,
        job: RecordingJob,
        text: str | None = None,
        model: str | None = None,
        transcriber: str | None = None,
        raw: bool = False,
    ) -> ClonedVoice:
        voice = await self._engine.clone(await job.audio(), text, model, transcriber, raw, job.report)
        return {"text": voice.text, "model": voice.model or "", "file": memoryview(pack_voice(voice))}

    async def transcribe(
        self,
        job: Annotated[RecordingJob, Events(TranscriptSegment)],
        model: str | None = None,
        language: str | None = None,
        prompt: str | None = None,
        translate: bool = False,
        timestamps: bool = True,
        speakers: int | str | None = None,
    ) -> Transcript:
        request = TranscriptionRequest(
            language, prompt=prompt, translate=translate, timestamps=timestamps, speakers=speakers
        )

        def on_segment(segment: TranscriptSegment) -> None:
            job.reply(event=segment)

        async with (
            decoding(job.attachment) as stream,
            self._scratch.temporary() as file,
            self._engine.reading(stream, recording := PcmFile(file), request, model, job.report),
        ):
            return await self._engine.transcribe(recording, model, request, job.report, on_segment)

    async def tokenize(self, job: Job, text: str = "", model: str | None = None) -> list[int]:
        return await self._engine.tokenize(text, model, job.report)

    async def encode_audio(self, job: RecordingJob, model: str | None = None) -> list[list[int]]:
        return [row.tolist() for row in await self._engine.encode_audio(await job.audio(), model, job.report)]

    async def decode_audio(self, job: Job, codes: Sequence[Sequence[int]] = (), model: str | None = None) -> AudioReply:
        return audio_reply(await self._engine.decode_audio(as_codes(codes), model, job.report))


async def _speech_request(job: Job, text: str = "", voice: Any = None, **options: Any) -> SpeechRequest:
    """A voice's file is the attachment, and `voice` may then name the model that cloned it. A string is a preset."""
    if voice is not None and not isinstance(voice, str):
        if not is_blob(job.attachment):
            raise InputError(
                "That is not a cloned voice. Pass what clone() returned, a voice file's Blob or a preset's name."
            )
        loaded = unpack_voice(await read_blob(job.attachment, MAX_FILE_BYTES), "That")
        voice = replace(loaded, model=voice.get("model") or loaded.model)
    return SpeechRequest.of(text, voice, **options)
