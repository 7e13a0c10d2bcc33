"""Finished files, written to storage as they are made, for the page to offer."""

import zipfile
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import BinaryIO

from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.calls.projects import OpenProjects
from vocoloco.hosts.browser.encoder import open_encoder
from vocoloco.hosts.browser.files import Offer, Scratch
from vocoloco.hosts.browser.job import Job
from vocoloco.studio.export.narration import ExportOptions, Preset, SubtitleFormat, export_narration
from vocoloco.studio.export.transcript import TranscriptFormat, write_transcript
from vocoloco.studio.narration.project import Narration
from vocoloco.studio.projects.backup import copy
from vocoloco.studio.projects.files import as_stream, file_stem
from vocoloco.studio.transcription.project import Transcription
from vocoloco.types.progress import ignore


class ExportCalls:
    def __init__(self, projects: OpenProjects, scratch: Scratch) -> None:
        self._projects = projects
        self._scratch = scratch

    @at_once
    async def export_audio(
        self,
        job: Job,
        project: str,
        audio_format: str,
        loudness: float | None = None,
        subtitles: SubtitleFormat | None = None,
        chapter: int | None = None,
        by_chapter: bool = False,
        preset: Preset | None = None,
    ) -> tuple[list[Offer], list[str]]:
        """The files, and what the user should know of them."""
        narration = await self._projects.get(project, Narration)
        await narration.refresh()
        options = ExportOptions(audio_format, loudness, subtitles, chapter, by_chapter, preset)
        offers: list[Offer] = []

        def name(chapter: str, suffix: str) -> str:
            return f"{file_stem(f'{narration.head.title[:60]} {chapter}', 'Speech')}.{suffix}"

        def create_download(chapter: str, suffix: str) -> AbstractAsyncContextManager[BinaryIO]:
            return self._scratch.download(name(chapter, suffix), offers)

        @asynccontextmanager
        async def create_member(chapter: str, suffix: str) -> AsyncIterator[BinaryIO]:
            # An encoder goes back to its header at the end, which it cannot do inside an archive.
            async with self._scratch.temporary() as file:
                yield as_stream(file)
                with archive.open(name(chapter, suffix), "w", force_zip64=file.size() > 2**30) as member:
                    await copy(as_stream(file), member, file.size(), ignore)

        if options.is_divided:
            async with create_download("", "zip") as stream:
                with zipfile.ZipFile(stream, "w") as archive:
                    remarks = await export_narration(
                        narration, options, create_member, open_encoder, job.report_fraction
                    )
        else:
            remarks = await export_narration(narration, options, create_download, open_encoder, job.report_fraction)
        return offers, remarks

    @at_once
    async def export_transcript(self, _job: Job, project: str, style: TranscriptFormat) -> list[Offer]:
        source = await self._projects.get(project, Transcription)
        await source.refresh()
        text = write_transcript(source.transcript(), style, source.speakers())
        return [{"name": f"{file_stem(source.head.title, 'Transcript')}.{style}", "content": text}]
