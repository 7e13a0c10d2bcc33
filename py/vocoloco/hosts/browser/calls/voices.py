"""The voice library, and making a voice from a memo or from attributes."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import NotRequired, TypedDict

from vocoloco.audio import reference
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.engine.cloning import closed, exact_voice, require_memo, transcribed
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.files import Offer, read_blob
from vocoloco.hosts.browser.job import AudioReply, FileJob, Job, RecordingJob, audio_reply
from vocoloco.models import require_model_of_preset, speech_models
from vocoloco.models.shared.presets import parse_blend
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.studio.voices.designing import SAMPLE, design_voice
from vocoloco.studio.voices.library import Folder, VoiceLibrary
from vocoloco.types.audio import Audio, read_wav, write_wav
from vocoloco.types.errors import InputError, StorageError
from vocoloco.types.voice import MAX_FILE_BYTES, SUFFIX, Voice, pack_voice, unpack_voice

_MEMO = "memo.wav"


class VoiceInfo(TypedDict):
    """One that cannot be read has only a name and a problem."""

    name: str
    text: NotRequired[str]
    design: NotRequired[str | None]
    seconds: NotRequired[float]
    problem: NotRequired[str]


class Memo(AudioReply):
    """A recording, and the seconds at which its excerpt starts and stops."""

    start: float
    stop: float


class MemoText(TypedDict):
    text: str
    stop: float


class VoiceCalls:
    def __init__(self, engine: AsyncEngine, folder: Folder) -> None:
        self._engine = engine
        self._folder = folder
        self._library = VoiceLibrary(folder)
        self._memo: Audio | None = None
        self._designed: Voice | None = None
        self._removed: dict[str, Voice] = {}

    @at_once
    async def voices(self, _job: Job) -> list[VoiceInfo]:
        described: list[VoiceInfo] = []
        for name in await self._library.names():
            try:
                voice = await self._library.get(name)
                seconds = voice.clip.duration
                described.append({"name": name, "text": voice.text, "design": voice.design, "seconds": seconds})
            except InputError as error:
                described.append({"name": name, "problem": str(error)})
        return described

    @at_once
    async def voice_clip(self, _job: Job, name: str) -> AudioReply:
        return audio_reply((await self._library.get(name)).clip)

    @at_once
    async def rename_voice(self, _job: Job, name: str, new_name: str) -> None:
        await self._library.rename(name, new_name.strip())

    @at_once
    async def remove_voice(self, _job: Job, name: str, can_restore: bool = True) -> None:
        """It can be restored until the page closes."""
        if can_restore:
            self._removed[name] = await self._library.get(name)
        await self._library.remove(name)

    @at_once
    async def restore_voice(self, _job: Job, name: str) -> str:
        return await self._library.add_beside(self._removed[name])

    @at_once
    async def export_voice(self, _job: Job, name: str) -> Offer:
        return {"name": name + SUFFIX, "content": memoryview(pack_voice(await self._library.get(name)))}

    @at_once
    async def import_voice(self, job: FileJob) -> str:
        file = job.attachment
        voice = unpack_voice(await read_blob(file, MAX_FILE_BYTES), file.name)
        return await self._library.add_beside(replace(voice, name=voice.name or file.name.removesuffix(SUFFIX)))

    @at_once
    async def tidy_blend(self, _job: Job, blend: str) -> str:
        """Refuses one that could not speak."""
        parse_blend(blend, speech_models()[require_model_of_preset(blend)].presets)
        return "".join(blend.lower().split())

    @at_once
    async def open_memo(self, job: RecordingJob) -> Memo:
        audio = await job.audio()
        require_memo(audio)
        write_wav(audio, wav := io.BytesIO())
        with suppress(StorageError):  # it can still be used, and saved once there is room
            await self._folder.write(_MEMO, wav.getvalue())
        return self._opened(audio)

    @at_once
    async def last_memo(self, _job: Job) -> Memo | None:
        """One that was neither saved nor discarded."""
        return self._opened(read_wav(await self._folder.read(_MEMO))) if _MEMO in await self._folder.names() else None

    @at_once
    async def discard_memo(self, _job: Job) -> None:
        self._memo = None
        await self._folder.remove(_MEMO)

    @at_once
    async def memo_flaws(self, _job: Job, start: float, stop: float) -> list[str]:
        return reference.flaws(self._excerpt(start, stop))

    async def transcribe_memo(self, job: Job, start: float, stop: float, transcriber: str) -> MemoText:
        """`stop` moves back if it cuts a word in two."""
        clip, text = await transcribed(
            self._excerpt(start, stop), lambda clip: self._engine.transcribe(clip, transcriber, on_progress=job.report)
        )
        return {"text": text, "stop": start + clip.duration}

    @at_once
    async def save_memo(self, _job: Job, name: str, start: float, stop: float, text: str) -> None:
        await self._library.add(replace(exact_voice(closed(self._excerpt(start, stop)), text), name=name.strip()))

    async def encode_voice(self, job: Job, name: str, model: str) -> str | None:
        """Gives the name that it has by the end, unless it has been removed."""
        voice = await self._library.get(name)
        await self._engine.encode_voice(voice, model, job.report)
        return await self._library.update(replace(voice, model=voice.model or model))

    async def design_voice(
        self, job: Job, model: str, instruct: str, text: str = "", language: str | None = None
    ) -> AudioReply:
        request = SpeechRequest(text.strip() or SAMPLE, language, instruct=instruct)
        self._designed = await design_voice(self._engine, request, model, job.report)
        return audio_reply(self._designed.clip)

    @at_once
    async def save_designed(self, _job: Job, name: str) -> None:
        assert self._designed is not None, "the page auditions a design first"
        await self._library.add(replace(self._designed, name=name.strip()))

    def _opened(self, audio: Audio) -> Memo:
        self._memo = audio
        start, stop = reference.propose(audio)
        return {**audio_reply(audio), "start": start, "stop": stop}

    def _excerpt(self, start: float, stop: float) -> Audio:
        assert self._memo is not None, "the page opens a memo first"
        return reference.excerpt(self._memo, start, stop)
