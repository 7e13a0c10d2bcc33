"""Making and correcting transcripts."""

from contextlib import AsyncExitStack
from typing import Annotated, TypedDict

from vocoloco.audio.pcm_file import Track
from vocoloco.audio.stretch import stretched
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.calls.projects import OpenProjects
from vocoloco.hosts.browser.job import Attachment, AudioReply, Events, Job, RecordingJob, audio_reply
from vocoloco.hosts.browser.media import decoding
from vocoloco.studio.transcription.editor import ParagraphFields, TranscriptEditor, WordPlace
from vocoloco.studio.transcription.project import Transcription, TranscriptionHead


class TranscriptSettings(TypedDict, total=False):
    language: str
    prompt: str
    translate: bool
    speakers: int | str


class TranscriptCalls:
    def __init__(self, engine: AsyncEngine, projects: OpenProjects) -> None:
        self._engine = engine
        self._projects = projects

    @at_once
    async def audio_tracks(self, job: Annotated[Job, Attachment("File")]) -> list[Track]:
        async with decoding(job.attachment) as stream:
            return list(stream.tracks)

    async def transcribe_file(
        self,
        job: Annotated[Job, Attachment("File"), Events(str)],
        title: str,
        model: str,
        settings: TranscriptSettings,
        track: int | None = None,
    ) -> None:
        """Its one event is the new project's id, as soon as that is saved. From then on, stopping keeps it."""
        head, store = TranscriptionHead(title=title, model=model, options=dict(settings)), self._projects.store
        async with decoding(job.attachment, track) as stream, AsyncExitStack() as stack:
            async with self._projects.new_folder() as folder:
                reading = Transcription.of_file(self._engine, store, folder, head, stream, job.report)
                project, begun = await stack.enter_async_context(reading)
            job.reply(event=self._projects.keep(project).id)
            await project.listen(self._engine, job.report, begun)

    @at_once
    async def create_dictation(self, _job: Job, title: str, model: str, settings: TranscriptSettings) -> str:
        head = TranscriptionHead(title=title, model=model, options=dict(settings))
        async with self._projects.new_folder() as folder:
            return self._projects.keep(
                await Transcription.for_dictation(self._engine, self._projects.store, folder, head)
            ).id

    @at_once
    async def add_dictation(self, job: RecordingJob, project: str) -> None:
        transcription, audio = await self._transcription(project), await job.audio()
        async with transcription.recording() as recording:
            recording.append(audio)
            await transcription.change_head(duration=recording.duration)

    async def listen(self, job: Job, project: str) -> None:
        await (await self._transcription(project)).listen(self._engine, job.report)

    @at_once
    async def recording_audio(self, _job: Job, project: str, start: float, stop: float, speed: float = 1) -> AudioReply:
        async with (await self._transcription(project)).recording() as recording:
            audio = recording.excerpt(start, stop)
        return audio_reply(stretched(audio, audio.duration / speed))

    async def find_speakers(self, job: Job, project: str, speakers: int | str) -> None:
        await (await self._transcription(project)).find_speakers(self._engine, speakers, job.report)

    @at_once
    async def rename_speaker(self, _job: Job, project: str, old: str, new: str) -> None:
        await TranscriptEditor(await self._transcription(project)).rename_speaker(old, new)

    @at_once
    async def give_words(self, _job: Job, project: str, first: WordPlace, last: WordPlace, speaker: str) -> None:
        await TranscriptEditor(await self._transcription(project)).give_words(first, last, speaker)

    @at_once
    async def edit_paragraph(
        self, _job: Job, project: str, item: int, fields: ParagraphFields, typing: str, is_open: bool
    ) -> None:
        await TranscriptEditor(await self._transcription(project)).edit(item, fields, typing, is_open=is_open)

    @at_once
    async def replace_all(
        self, _job: Job, project: str, wanted: str, replacement: str, whole_words: bool = False
    ) -> None:
        await TranscriptEditor(await self._transcription(project)).replace_all(
            wanted, replacement, whole_words=whole_words
        )

    async def hear_again(self, job: Job, project: str, first: int, last: int, language: str) -> None:
        editor = TranscriptEditor(await self._transcription(project))
        await editor.hear_again(self._engine, first, last, language, job.report)

    @at_once
    async def end_dictation(self, _job: Job, project: str) -> bool:
        """Removes one in which nothing was said, and tells whether it did."""
        transcription = await self._transcription(project)
        if is_empty := transcription.is_finished and not transcription.by_id:
            await self._projects.remove(project)
        return is_empty

    async def _transcription(self, project: str) -> Transcription:
        return await self._projects.get(project, Transcription)
