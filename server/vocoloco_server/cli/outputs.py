"""The files that `say` and `dub` write."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import click

from vocoloco.audio.formats import EXPORT_TITLES
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.encoder import open_encoder
from vocoloco.studio.export import voice_track
from vocoloco.studio.export.narration import ExportOptions, Preset, SubtitleFormat, export_narration
from vocoloco.studio.export.video import VideoOptions, export_video
from vocoloco.studio.narration.casting import Cast
from vocoloco.studio.narration.project import Narration, NarrationSegment
from vocoloco.studio.projects.backup import write_backup
from vocoloco.studio.projects.files import file_stem
from vocoloco.types.audio import require_wav_length
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress, Progress
from vocoloco.types.safe_write import replacing
from vocoloco.video.source import Video
from vocoloco_server.cli.common import notify

_FORMAT_OF_SUFFIX = {"": "wav", "ogg": "opus"}
_SUBTITLE_SUFFIXES = ("srt", "vtt")


@dataclass(frozen=True)
class Outputs(ABC):
    main: Path
    backup: Path | None

    @abstractmethod
    def paths(self, project: Narration) -> list[Path | None]: ...

    def require_fitting(self, project: Narration, cast: Cast) -> None:  # noqa: B027 (only WAV has a limit)
        """By the estimates, so that a book is not spoken in vain."""

    async def write(self, project: Narration, show: OnProgress) -> None:
        if self.backup:
            with replacing(self.backup) as file:
                await write_backup(project, file)
        await self._export(project, show)

    @abstractmethod
    async def _export(self, project: Narration, show: OnProgress) -> None: ...

    @asynccontextmanager
    async def _create_file(self, chapter: str, suffix: str) -> AsyncIterator[BinaryIO]:
        with replacing(self._path(chapter, suffix)) as file:
            yield file

    def _path(self, chapter: str, suffix: str) -> Path:
        name = file_stem(f"{self.main.stem} {chapter}", "speech") + self.main.suffix
        path = self.main.with_name(name) if chapter else self.main
        return path.with_suffix(f".{suffix}") if suffix in _SUBTITLE_SUFFIXES else path


@dataclass(frozen=True)
class AudioOutputs(Outputs):
    options: ExportOptions

    def paths(self, project: Narration) -> list[Path | None]:
        suffixes = [suffix for suffix in (self.options.audio_format, self.options.subtitles) if suffix]
        return [self.backup, *(self._path(part, suffix) for part in self._parts(project) for suffix in suffixes)]

    def require_fitting(self, project: Narration, cast: Cast) -> None:
        for segments in self._parts(project).values() if self.options.audio_format == "wav" else ():
            last = segments[-1].slot
            seconds = last.end if last else sum(segment.estimate + project.pause_after(segment) for segment in segments)
            require_wav_length(seconds * max(cast[segment.speaker].model.usual_sample_rate for segment in segments))

    async def _export(self, project: Narration, show: OnProgress) -> None:
        for line in await export_narration(project, self.options, self._create_file, open_encoder):
            click.echo(line, err=not self.options.preset)

    def _parts(self, project: Narration) -> dict[str, list[NarrationSegment]]:
        return voice_track.chapter_segments(project) if self.options.is_divided else {"": list(project)}


@dataclass(frozen=True)
class VideoOutputs(Outputs):
    engine: AsyncEngine
    video: Video
    options: VideoOptions

    def paths(self, project: Narration) -> list[Path | None]:
        return [self.backup, self.main, self._path("", self.options.subtitles) if self.options.subtitles else None]

    async def _export(self, project: Narration, show: OnProgress) -> None:
        def report(done: float) -> None:
            show(Progress("compute", "the export", done, 1))

        for line in await export_video(self.engine, project, self.video, self.options, self._create_file, report):
            notify(line)


def audio_outputs(
    output: Path | None,
    backup: Path | None,
    loudness: float | None,
    subtitles: SubtitleFormat | None,
    by_chapter: bool = False,
    preset: Preset | None = None,
) -> AudioOutputs:
    if output is None:
        raise InputError(f"Name the {EXPORT_TITLES} file to write, as in -o speech.wav.")
    audio_format = _FORMAT_OF_SUFFIX.get(suffix_of(output), suffix_of(output))
    return AudioOutputs(output, backup, ExportOptions(audio_format, loudness, subtitles, None, by_chapter, preset))


def suffix_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")
