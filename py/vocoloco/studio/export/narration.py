"""Exports a narration or a dub: which files it becomes, and what each holds. The host says where they go."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import BinaryIO, Literal

from vocoloco.audio.encoding import OpenEncoder
from vocoloco.audio.formats import require_export_format
from vocoloco.studio.export import voice_track
from vocoloco.studio.narration.project import Narration
from vocoloco.types.progress import OnFraction, boundaries, ignore, portion

SubtitleFormat = Literal["srt", "vtt"]
# Gives a seekable file, for a chapter's number and title ("" for the whole) and a suffix.
CreateFile = Callable[[str, str], AbstractAsyncContextManager[BinaryIO]]


@dataclass(frozen=True)
class ExportOptions:
    audio_format: str
    loudness: float | None = None
    subtitles: SubtitleFormat | None = None
    # Only the chapter of this index, or each in a file of its own.
    chapter: int | None = None
    by_chapter: bool = False

    def __post_init__(self) -> None:
        voice_track.require_loudness(self.loudness)
        require_export_format(self.audio_format)


async def export_narration(
    project: Narration,
    options: ExportOptions,
    create_file: CreateFile,
    open_encoder: OpenEncoder,
    report: OnFraction = ignore,
) -> None:
    is_whole = options.chapter is None and not options.by_chapter
    timelines = [voice_track.whole(project)] if is_whole else voice_track.chapters(project, options.chapter)
    shares = boundaries(timeline.seconds for timeline in timelines)
    for index, timeline in enumerate(timelines):
        async with create_file(timeline.chapter, options.audio_format) as file:
            report_part = portion(report, *shares[index : index + 2])
            await voice_track.write_audio(
                project, timeline, file, options.audio_format, open_encoder, options.loudness, report_part
            )
        if options.subtitles:
            async with create_file(timeline.chapter, options.subtitles) as file:
                file.write(voice_track.subtitles(project, timeline, options.subtitles).encode())
