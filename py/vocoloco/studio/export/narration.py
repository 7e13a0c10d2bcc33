"""Exports a narration or a dub: which files it becomes, and what each holds. The host says where they go."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import BinaryIO, Literal

from vocoloco.audio.encoding import OpenEncoder
from vocoloco.audio.formats import require_export_format
from vocoloco.studio.export import acx, voice_track
from vocoloco.studio.export.mastering import Mastering, write_audio
from vocoloco.studio.narration.project import Narration
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, boundaries, ignore, portion

SubtitleFormat = Literal["srt", "vtt"]
Preset = Literal["acx"]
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
    preset: Preset | None = None

    def __post_init__(self) -> None:
        require_export_format(self.mastering.audio_format)
        if self.preset and (self.audio_format != "mp3" or self.loudness is not None):
            raise InputError("The ACX preset writes MP3 at its own level. Name an .mp3 file, and give no loudness.")
        if self.audio_format == "epub" and (self.subtitles or self.by_chapter):
            raise InputError("A read-along EPUB is one file, with its text inside. Ask for no chapters or subtitles.")

    @property
    def mastering(self) -> Mastering:
        return acx.MASTERING if self.preset else Mastering(self.audio_format, self.loudness)

    @property
    def is_divided(self) -> bool:
        return self.chapter is None and (self.by_chapter or bool(self.preset))


async def export_narration(
    project: Narration,
    options: ExportOptions,
    create_file: CreateFile,
    open_encoder: OpenEncoder,
    report: OnFraction = ignore,
) -> list[str]:
    """Gives what the user should know of the files, a line at a time."""
    is_whole = options.chapter is None and not options.is_divided and options.audio_format != "epub"
    timelines = [voice_track.whole(project)] if is_whole else voice_track.chapters(project, options.chapter)
    if options.audio_format == "epub":
        from vocoloco.studio.export.read_along import write_epub  # noqa: PLC0415 (its XML modules are slow to import)

        async with create_file("", "epub") as file:
            return await write_epub(project, timelines, file, Mastering("mp3", options.loudness), open_encoder, report)

    timelines = [timeline.padded(*acx.QUIET_SECONDS) for timeline in timelines] if options.preset else timelines
    shares, lines = boundaries(timeline.seconds for timeline in timelines), []
    for index, timeline in enumerate(timelines):
        async with create_file(timeline.chapter, options.audio_format) as file:
            report_part = portion(report, *shares[index : index + 2])
            meter = await write_audio(project, timeline, file, options.mastering, open_encoder, report_part)
        lines += [acx.describe(timeline, meter)] if options.preset else []
        if options.subtitles:
            async with create_file(timeline.chapter, options.subtitles) as file:
                file.write(voice_track.subtitles(project, timeline, options.subtitles).encode())
    return lines
