"""Making and correcting transcripts."""

from contextlib import AsyncExitStack
from typing import Annotated, TypedDict

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.calls.projects import OpenProjects
from vocoloco.hosts.browser.job import Attachment, AudioReply, Events, Job, RecordingJob, audio_reply
from vocoloco.hosts.browser.media import decoding
from vocoloco.studio.transcription.editor import History, TranscriptEditor
from vocoloco.studio.transcription.project import Transcription, TranscriptionHead


class TranscriptSettings(TypedDict, total=False):
    language: str
    prompt: str
    translate: bool


class TranscriptCalls:
    def __init__(self, engine: AsyncEngine, projects: OpenProjects) -> None:
        self._engine = engine
        self._projects = projects
        self._editors: dict[str, TranscriptEditor] = {}

    async def transcribe_file(
        self, job: Annotated[Job, Attachment("File"), Events(str)], title: str, model: str, settings: TranscriptSettings
    ) -> None:
        """Its one event is the new project's id, as soon as that is saved. From then on, stopping keeps it."""
        head, store = TranscriptionHead(title=title, model=model, options=dict(settings)), self._projects.store
        async with decoding(job.attachment) as stream, AsyncExitStack() as stack:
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
    async def recording_audio(self, _job: Job, project: str, start: float, stop: float) -> AudioReply:
        async with (await self._transcription(project)).recording() as recording:
            return audio_reply(recording.excerpt(start, stop))

    @at_once
    async def correct(self, _job: Job, project: str, paragraph: int, text: str) -> History:
        return await (await self._editor(project)).correct(paragraph, text)

    @at_once
    async def replace_all(self, _job: Job, project: str, wanted: str, replacement: str) -> History:
        return await (await self._editor(project)).replace_all(wanted, replacement)

    @at_once
    async def name_speaker(self, _job: Job, project: str, paragraph: int, name: str, everywhere: bool) -> History:
        return await (await self._editor(project)).name_speaker(paragraph, name, everywhere=everywhere)

    async def hear_again(self, job: Job, project: str, first: int, last: int, language: str) -> History:
        return await (await self._editor(project)).hear_again(self._engine, first, last, language, job.report)

    @at_once
    async def undo(self, _job: Job, project: str) -> History:
        return await (await self._editor(project)).undo()

    @at_once
    async def redo(self, _job: Job, project: str) -> History:
        return await (await self._editor(project)).redo()

    async def _transcription(self, project: str) -> Transcription:
        return await self._projects.get(project, Transcription)

    async def _editor(self, project: str) -> TranscriptEditor:
        """Only the latest transcript keeps its steps."""
        if project not in self._editors:
            self._editors = {project: TranscriptEditor(await self._transcription(project))}
        return self._editors[project]
