"""Making and correcting transcripts."""

from contextlib import nullcontext
from typing import Annotated, TypedDict

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.calls.projects import OpenProjects
from vocoloco.hosts.browser.job import Attachment, AudioReply, Job, RecordingJob, audio_reply
from vocoloco.hosts.browser.media import decoding
from vocoloco.studio.transcription.editor import TranscriptEditor
from vocoloco.studio.transcription.project import Transcription, TranscriptionHead

# How many steps can now be undone, and redone.
History = tuple[int, int]


class TranscriptSettings(TypedDict, total=False):
    language: str
    prompt: str
    translate: bool


class TranscriptCalls:
    def __init__(self, engine: AsyncEngine, projects: OpenProjects) -> None:
        self._engine = engine
        self._projects = projects
        self._editors: dict[str, TranscriptEditor] = {}

    @at_once
    async def create_transcript(
        self,
        job: Annotated[Job, Attachment("File", is_optional=True)],
        title: str,
        model: str,
        settings: TranscriptSettings,
    ) -> str:
        """Of the attachment; without one, for dictation."""
        project_store = self._projects.project_store
        head = TranscriptionHead(title=title, model=model, options=dict(settings))
        source = nullcontext() if job.attachment is None else decoding(job.attachment)
        async with source as opened, project_store.new_folder() as folder:
            project = await Transcription.begin(self._engine, project_store.store, folder, head, opened, job.report)
        return self._projects.keep(project).id

    @at_once
    async def add_dictation(self, job: RecordingJob, project: str) -> None:
        transcription, audio = await self._transcription(project), await job.audio()
        async with transcription.pcm_file() as pcm_file:
            pcm_file.append(audio)
            await transcription.change_head(duration=pcm_file.duration)

    async def listen(self, job: Job, project: str) -> None:
        await (await self._transcription(project)).listen(self._engine, job.report)

    @at_once
    async def recording_audio(self, _job: Job, project: str, start: float, stop: float) -> AudioReply:
        async with (await self._transcription(project)).pcm_file() as pcm_file:
            return audio_reply(pcm_file.excerpt(start, stop))

    @at_once
    async def correct(self, _job: Job, project: str, paragraph: int, text: str) -> History:
        await (editor := await self._editor(project)).correct(paragraph, text)
        return editor.history

    @at_once
    async def replace_all(self, _job: Job, project: str, wanted: str, replacement: str) -> History:
        await (editor := await self._editor(project)).replace_all(wanted, replacement)
        return editor.history

    @at_once
    async def name_speaker(self, _job: Job, project: str, paragraph: int, name: str, everywhere: bool) -> History:
        await (editor := await self._editor(project)).name_speaker(paragraph, name, everywhere=everywhere)
        return editor.history

    async def hear_again(self, job: Job, project: str, first: int, last: int, language: str) -> History:
        await (editor := await self._editor(project)).hear_again(self._engine, first, last, language, job.report)
        return editor.history

    @at_once
    async def undo(self, _job: Job, project: str) -> History:
        await (editor := await self._editor(project)).undo()
        return editor.history

    @at_once
    async def redo(self, _job: Job, project: str) -> History:
        await (editor := await self._editor(project)).redo()
        return editor.history

    async def _transcription(self, project: str) -> Transcription:
        return await self._projects.get(project, Transcription)

    async def _editor(self, project: str) -> TranscriptEditor:
        """Only the latest transcript keeps its steps."""
        if project not in self._editors:
            self._editors = {project: TranscriptEditor(await self._transcription(project))}
        return self._editors[project]
