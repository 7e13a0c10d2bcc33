"""Exports a dub as a video: the picture as it was, the mix, and perhaps the original sound and subtitles."""

import asyncio
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import islice
from typing import BinaryIO

from vocoloco.audio.encoding import SYNTHETIC
from vocoloco.audio.levels import TAIL_SECONDS
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.storage.store import PythonFile
from vocoloco.studio.export import voice_track
from vocoloco.studio.export.dub_mix import Mix, dub_mix
from vocoloco.studio.export.narration import CreateFile, SubtitleFormat
from vocoloco.studio.export.voice_track import Timeline
from vocoloco.studio.narration.casting import cast_of
from vocoloco.studio.narration.project import NARRATOR, Narration
from vocoloco.text.languages.alpha3 import UNDETERMINED, alpha3
from vocoloco.text.languages.codes import broader_language
from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.subtitles import Cue, write_subtitles
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore
from vocoloco.video.formats import require_copyable
from vocoloco.video.source import SAMPLE_RATE, Remux, Video, VideoInfo
from vocoloco.video.subtitle_tracks import mp4

_GUESSED_CUES = 200


@dataclass(frozen=True)
class VideoOptions:
    suffix: str
    mix: Mix
    has_original_track: bool = False
    has_subtitle_track: bool = True
    # A file beside the video.
    subtitles: SubtitleFormat | None = None

    def require_copyable(self, video: VideoInfo) -> None:
        sound_codec = video.sound_codec if self.has_original_track else ""
        require_copyable(video.name, self.suffix, video.picture_codec, sound_codec)

    async def try_out(self, video: Video) -> None:
        """Begins a file in memory, since Matroska too refuses a few codecs."""
        self.require_copyable(video.info)
        original_language = UNDETERMINED if self.has_original_track and video.info.sound_codec else None
        (await video.open_muxer(BytesIO(), Remux(self.suffix, "", "", UNDETERMINED, original_language))).close()


async def export_video(
    engine: AsyncEngine,
    project: Narration,
    video: Video,
    options: VideoOptions,
    create_file: CreateFile,
    report: OnFraction = ignore,
) -> list[str]:
    """Gives what the user should know of the file."""
    options.require_copyable(video.info)
    timeline, language = voice_track.whole(project), await _language(engine, project)
    async with create_file("", options.suffix) as file:
        await _write(project, timeline, language, video, options, file, report)
    if options.subtitles:
        async with create_file("", options.subtitles) as file:
            file.write(voice_track.subtitles(project, timeline, options.subtitles).encode())
    cut = sum(entry.end > video.info.seconds + TAIL_SECONDS for entry in timeline.entries)
    return [f"The end of the video cuts off {cut:,} of the lines. Shorten them, or move them earlier."] if cut else []


async def _write(
    project: Narration,
    timeline: Timeline,
    language: str,
    video: Video,
    options: VideoOptions,
    file: BinaryIO,
    report: OnFraction,
) -> None:
    info = video.info
    cues = _shown_cues(project, timeline, info.seconds) if options.has_subtitle_track else []
    original = project.head.original_language if info.sound_language == UNDETERMINED else info.sound_language
    remux = Remux(
        options.suffix,
        project.head.title,
        SYNTHETIC,
        language,
        alpha3(original) if options.has_original_track and info.sound_codec else None,
        write_subtitles(cues, "vtt" if options.suffix == "webm" else "srt") if cues and options.suffix != "mp4" else "",
    )
    with closing(await video.open_muxer(file, remux)) as muxer:
        done = 0
        async with aclosing(dub_mix(project, lambda: timeline, video, options.mix)) as blocks:
            async for block in blocks:
                await muxer.write(block)
                report(min(1, (done := done + len(block)) / SAMPLE_RATE / info.seconds))
                await asyncio.sleep(0)
        await muxer.finish()
    if cues and options.suffix == "mp4":
        mp4.add_track(PythonFile(file), cues, language)


def _shown_cues(project: Narration, timeline: Timeline, seconds: float) -> list[Cue]:
    """A viewer sees who speaks, so they have no names."""
    cues = (replace(cue, speaker="") for cue in voice_track.revised_cues(project, timeline, "vtt"))
    return [replace(cue, end=min(cue.end, seconds)) for cue in cues if cue.start + 0.001 < seconds]


async def _language(engine: AsyncEngine, project: Narration) -> str:
    stated = None
    with suppress(InputError):  # an imported project may name a model that is not here
        stated = (await cast_of(engine, project))[NARRATOR].reading.language
    text = " ".join(segment.text for segment in islice(project, _GUESSED_CUES))
    return alpha3(broader_language(stated or guess_language(text)))
