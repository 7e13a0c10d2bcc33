"""Finished files, written to storage as they are made, for the page to offer."""

import wave
import zipfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import BinaryIO

import numpy as np

from vocoloco.audio.pcm_file import SAMPLE_RATE
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.calls.projects import OpenProjects
from vocoloco.hosts.browser.encoder import open_encoder
from vocoloco.hosts.browser.files import Offer, Scratch
from vocoloco.hosts.browser.job import FileJob, Job
from vocoloco.hosts.browser.video import open_video
from vocoloco.storage.store import require_room
from vocoloco.studio.export.dub_mix import Mix, Original
from vocoloco.studio.export.narration import CreateFile, ExportOptions, Preset, SubtitleFormat, export_narration
from vocoloco.studio.export.transcript import TranscriptFormat, write_transcript
from vocoloco.studio.export.video import VideoOptions, export_video
from vocoloco.studio.narration.project import Narration
from vocoloco.studio.projects.backup import copy
from vocoloco.studio.projects.files import as_stream, file_stem
from vocoloco.studio.transcription.project import Transcription
from vocoloco.types.audio import to_pcm
from vocoloco.types.progress import ignore

_CLIP_STEP_SECONDS = 60
# A word's times can be this much too tight.
_CLIP_MARGIN_SECONDS = 0.15


class ExportCalls:
    def __init__(self, engine: AsyncEngine, projects: OpenProjects, scratch: Scratch) -> None:
        self._engine = engine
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
        name, create_download = partial(_file_name, narration.head.title), self._downloads(narration.head.title, offers)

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
    async def export_video(
        self,
        job: FileJob,
        project: str,
        suffix: str,
        original: Original,
        has_original_track: bool,
        has_subtitle_track: bool,
        loudness: float | None = None,
        subtitles: SubtitleFormat | None = None,
    ) -> tuple[list[Offer], list[str]]:
        dub, offers = await self._projects.get(project, Narration), list[Offer]()
        await dub.refresh()
        options = VideoOptions(suffix, Mix(original, loudness), has_original_track, has_subtitle_track, subtitles)
        await require_room(self._scratch.store, "The dubbed video", job.attachment.size)
        async with open_video(job.attachment, dub.head.video_track) as video:
            # Not the title alone, which is the original's name.
            create_download = self._downloads(f"{dub.head.title[:50]} (dubbed)", offers)
            return offers, await export_video(self._engine, dub, video, options, create_download, job.report_fraction)

    @at_once
    async def export_transcript(
        self, _job: Job, project: str, style: TranscriptFormat, has_times: bool = False
    ) -> list[Offer]:
        source = await self._projects.get(project, Transcription)
        await source.refresh()
        content = write_transcript(source.transcript(), style, has_times=has_times)
        return [{"name": f"{file_stem(source.head.title, 'Transcript')}.{style}", "content": memoryview(content)}]

    @at_once
    async def export_clip(self, _job: Job, project: str, start: float, stop: float) -> list[Offer]:
        source, offers = await self._projects.get(project, Transcription), list[Offer]()
        name = file_stem(f"{source.head.title[:60]} at {int(start // 60)}m{int(start % 60):02}s", "Clip")
        start, stop = start - _CLIP_MARGIN_SECONDS, stop + _CLIP_MARGIN_SECONDS
        async with source.recording() as recording, self._scratch.download(f"{name}.wav", offers) as file:
            with wave.open(file, "wb") as clip:
                clip.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
                for begin in np.arange(start, stop, _CLIP_STEP_SECONDS).tolist():
                    clip.writeframes(to_pcm(recording.excerpt(begin, min(stop, begin + _CLIP_STEP_SECONDS)).samples))
        return offers

    def _downloads(self, title: str, offers: list[Offer]) -> CreateFile:
        return lambda chapter, suffix: self._scratch.download(_file_name(title, chapter, suffix), offers)


def _file_name(title: str, chapter: str, suffix: str) -> str:
    return f"{file_stem(f'{title[:60]} {chapter}', 'Speech')}.{suffix}"
