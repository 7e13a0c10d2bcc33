"""Finished files, written to storage as they are made, for the page to offer."""

import zipfile
from collections.abc import Sequence
from typing import BinaryIO, Literal

from vocoloco.audio.encoding import AudioFormat
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.calls.projects import OpenProjects
from vocoloco.hosts.browser.encoder import open_encoder
from vocoloco.hosts.browser.files import Scratch
from vocoloco.hosts.browser.job import Job
from vocoloco.studio.export import voice_track
from vocoloco.studio.export.transcript import TranscriptFormat, write_transcript
from vocoloco.studio.narration.project import Narration
from vocoloco.studio.projects.backup import copy
from vocoloco.studio.projects.files import as_stream, file_stem
from vocoloco.studio.transcription.project import Transcription
from vocoloco.types.progress import OnFraction, boundaries, ignore, portion


class ExportCalls:
    def __init__(self, projects: OpenProjects, scratch: Scratch) -> None:
        self._projects = projects
        self._scratch = scratch

    @at_once
    async def export_audio(
        self,
        job: Job,
        project: str,
        audio_format: AudioFormat,
        loudness: float | None = None,
        subtitles: Literal["srt", "vtt"] | None = None,
        chapter: int | None = None,
        by_chapter: bool = False,
    ) -> object:
        narration = await self._projects.get(project, Narration)
        await narration.refresh()
        is_whole = chapter is None and not by_chapter
        timelines = [voice_track.whole(narration)] if is_whole else voice_track.chapters(narration, chapter)
        stems = [file_stem(f"{narration.head.title[:60]} {timeline.chapter}", "Speech") for timeline in timelines]
        texts = {
            f"{stem}.{subtitles}": voice_track.subtitles(narration, timeline, subtitles)
            for stem, timeline in zip(stems, timelines, strict=True)
            if subtitles
        }

        async def write(timeline: voice_track.Timeline, stream: BinaryIO, report: OnFraction) -> None:
            await voice_track.write_audio(narration, timeline, stream, audio_format, open_encoder, loudness, report)

        if not by_chapter:
            async with self._scratch.download(f"{stems[0]}.{audio_format}") as download:
                await write(timelines[0], download.stream, job.report_fraction)
            return [await download.offer(), *_text_offers(texts)]

        shares = boundaries(timeline.seconds for timeline in timelines)
        async with self._scratch.download(file_stem(narration.head.title, "Speech") + ".zip") as download:
            with zipfile.ZipFile(download.stream, "w") as archive:
                for index, (stem, timeline) in enumerate(zip(stems, timelines, strict=True)):
                    # An encoder goes back to its header at the end, which it cannot do inside an archive.
                    async with self._scratch.temporary() as file:
                        await write(timeline, as_stream(file), portion(job.report_fraction, *shares[index : index + 2]))
                        with archive.open(f"{stem}.{audio_format}", "w", force_zip64=file.size() > 2**30) as member:
                            await copy(as_stream(file), member, file.size(), ignore)
                for name, text in texts.items():
                    archive.writestr(name, text)
        return [await download.offer()]

    @at_once
    async def export_transcript(self, _job: Job, project: str, style: TranscriptFormat) -> object:
        source = await self._projects.get(project, Transcription)
        await source.refresh()
        text = write_transcript(source.transcript(), style, source.speakers())
        return _text_offers({f"{file_stem(source.head.title, 'Transcript')}.{style}": text})


def _text_offers(texts: dict[str, str]) -> Sequence[object]:
    return [{"name": name, "content": text} for name, text in texts.items()]
