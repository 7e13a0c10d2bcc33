"""Gathering what a new dub is made from, and previewing it with its video. The page holds the files and the cues."""

import asyncio
from contextlib import aclosing
from functools import lru_cache
from typing import Annotated, Any, TypedDict

import msgspec
import numpy as np

from vocoloco.audio.pcm_file import Track
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.calls.narration import GUESSED_CHARACTERS, RoleChoice, castings
from vocoloco.hosts.browser.calls.projects import OpenProjects
from vocoloco.hosts.browser.files import Scratch, read_blob
from vocoloco.hosts.browser.interop import is_blob
from vocoloco.hosts.browser.job import Attachment, AudioReply, Events, FileJob, Job, audio_reply
from vocoloco.hosts.browser.media import decoding
from vocoloco.hosts.browser.video import open_video
from vocoloco.studio.dubbing import translation
from vocoloco.studio.dubbing.speakers import cleanest_lines, with_speakers
from vocoloco.studio.export import voice_track
from vocoloco.studio.export.dub_mix import Mix, Original, dub_mix
from vocoloco.studio.narration.drafting import Setup, draft_dub, subtitle_notes
from vocoloco.studio.narration.project import Narration
from vocoloco.studio.transcription.project import Transcription
from vocoloco.studio.voices.library import VoiceLibrary
from vocoloco.text.documents import MAX_FILE_BYTES
from vocoloco.text.encoding import ENCODINGS
from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.subtitles import Cue, Subtitles, read_subtitles
from vocoloco.types.audio import Audio
from vocoloco.video.formats import VIDEO_FORMATS, formats_for
from vocoloco.video.source import SAMPLE_RATE, Video
from vocoloco.video.subtitle_tracks import read_track, subtitle_tracks, usual_track


class Script(TypedDict):
    """`encodings` are to choose from, where the file's is only a guess."""

    cues: list[Cue]
    notes: list[str]
    language: str | None
    encoding: str
    encodings: list[tuple[str, str]]


class VideoView(TypedDict):
    """`formats` are the suffix and the title of those that it can be written in, and whether its sound can too."""

    seconds: float
    tracks: list[Track]
    subtitle_tracks: list[str]
    usual_subtitle_track: int | None
    formats: list[tuple[str, str, bool]]


class MixBlock(AudioReply):
    """Its channels lie one after the other."""

    channels: int
    start: float


class DubbingCalls:
    def __init__(self, engine: AsyncEngine, projects: OpenProjects, library: VoiceLibrary, scratch: Scratch) -> None:
        self._engine = engine
        self._projects = projects
        self._library = library
        self._scratch = scratch
        self._wants_more = asyncio.Event()

    @at_once
    async def inspect_video(self, job: FileJob, track: int | None = None) -> VideoView:
        async with open_video(job.attachment, track) as video:
            return _view(video)

    @at_once
    async def file_cues(self, job: FileJob, cast: list[str], encoding: str | None = None) -> Script:
        content = await read_blob(job.attachment, MAX_FILE_BYTES)
        read = read_subtitles(content, job.attachment.name, encoding=encoding, cast=cast)
        return {**_script(read), "encodings": list(ENCODINGS.items()) if read.is_guess or encoding else []}

    @at_once
    async def track_cues(self, job: FileJob, number: int, cast: list[str]) -> Script:
        async with open_video(job.attachment) as video:
            return _script(await read_track(video, number, cast, job.report_fraction))

    @at_once
    async def transcript_cues(self, _job: Job, project: str) -> Script:
        """Its language is the one that was spoken, even if it is a translation."""
        transcription = await self._projects.get(project, Transcription)
        return {**_script(Subtitles(transcription.cues(), [])), "language": transcription.head.language}

    async def find_cue_speakers(
        self, job: FileJob, cues: list[Cue], speakers: int | str, track: int | None = None
    ) -> list[Cue]:
        async with decoding(job.attachment, track) as sound, self._scratch.temporary() as scratch:
            return await with_speakers(self._engine, _cues(cues), sound, scratch, speakers, job.report)

    @at_once
    async def speaker_lines(self, job: FileJob, cues: list[Cue], speaker: str, track: int | None = None) -> AudioReply:
        async with open_video(job.attachment, track) as video:
            return audio_reply(await cleanest_lines(video, _cues(cues), speaker))

    @at_once
    async def sentence_texts(self, _job: Job, cues: list[Cue]) -> list[str]:
        return translation.sentence_texts(_cues(cues))

    @at_once
    async def translated_cues(self, _job: Job, cues: list[Cue], translations: list[str]) -> Script:
        return _script(Subtitles(translation.translated_cues(_cues(cues), translations), []))

    @at_once
    async def create_dub(
        self,
        job: Annotated[Job, Attachment("File", is_optional=True)],
        title: str,
        cues: list[Cue],
        originals: list[Cue],
        notes: list[str],
        cast: dict[str, RoleChoice],
        settings: dict[str, Any],
        check: bool,
        transcriber: str,
        original_language: str | None = None,
        track: int | None = None,
    ) -> str:
        """The attachment is its video."""
        setup, info = Setup(await castings(self._library, cast), settings, check=check, transcriber=transcriber), None
        if is_blob(job.attachment):
            async with open_video(job.attachment, track) as video:
                info = video.info
        paired, store = translation.with_originals(_cues(cues), _cues(originals)), self._projects.store
        draft = await draft_dub(self._engine, store, title, paired, setup, notes, info, original_language)
        return await self._projects.add(draft)

    @at_once
    async def attach_video(self, job: FileJob, project: str) -> VideoView:
        dub = await self._projects.get(project, Narration)
        is_same = job.attachment.name == dub.head.video_name
        async with open_video(job.attachment, dub.head.video_track if is_same else None) as video:
            if not is_same or video.info.seconds != dub.head.video_seconds:
                await dub.change_head(**video.info.facts)
            return _view(video)

    @at_once
    async def play_mix(
        self,
        job: Annotated[Job, Attachment("File"), Events(MixBlock)],
        project: str,
        start: float,
        original: Original,
        loudness: float | None = None,
    ) -> None:
        """Gives a block, and another after each `more_of_mix`, until it ends or is cancelled."""
        dub, wants_more = await self._projects.get(project, Narration), asyncio.Event()
        self._wants_more, timeline_at = wants_more, lru_cache(1)(lambda _revision: voice_track.so_far(dub))
        async with open_video(job.attachment, dub.head.video_track) as video:
            blocks = dub_mix(dub, lambda: timeline_at(dub.revision), video, Mix(original, loudness), start)
            async with aclosing(blocks):
                async for block in blocks:
                    planes = audio_reply(Audio(np.ravel(block.T), SAMPLE_RATE))
                    job.reply(event=MixBlock(**planes, channels=block.shape[1], start=start))
                    start += len(block) / SAMPLE_RATE
                    await wants_more.wait()
                    wants_more.clear()

    @at_once
    async def more_of_mix(self, _job: Job) -> None:
        self._wants_more.set()


def _cues(given: list[Cue]) -> list[Cue]:
    return msgspec.convert(given, list[Cue])


def _script(read: Subtitles) -> Script:
    language = guess_language(" ".join(cue.text for cue in read.cues)[:GUESSED_CHARACTERS])
    notes = subtitle_notes(read)
    return {"cues": read.cues, "notes": notes, "language": language, "encoding": read.encoding, "encodings": []}


def _view(video: Video) -> VideoView:
    info, tracks = video.info, subtitle_tracks(video)
    with_sound = formats_for(info.picture_codec, info.sound_codec) if info.sound_codec else []
    return {
        "seconds": info.seconds,
        "tracks": list(info.tracks),
        "subtitle_tracks": [track.title for track in tracks],
        "usual_subtitle_track": usual_track(tracks),
        "formats": [(one, VIDEO_FORMATS[one].title, one in with_sound) for one in formats_for(info.picture_codec)],
    }
