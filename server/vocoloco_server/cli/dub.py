"""`vocoloco dub`."""

import asyncio
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, get_args

import click

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.video import open_video
from vocoloco.studio.dubbing.speakers import cleanest_lines
from vocoloco.studio.export.dub_mix import Mix, Original
from vocoloco.studio.export.video import VideoOptions
from vocoloco.studio.narration.drafting import Setup, draft_dub
from vocoloco.studio.narration.project import Narration
from vocoloco.text.subtitles import Cue
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.video.formats import VIDEO_FORMATS
from vocoloco.video.source import Video
from vocoloco_server.cli.common import FILE, notify
from vocoloco_server.cli.dub_sources import Sources
from vocoloco_server.cli.listening import about_tracks, track_option
from vocoloco_server.cli.narrating import narrate
from vocoloco_server.cli.outputs import VideoOutputs, audio_outputs, suffix_of
from vocoloco_server.cli.paths import require_outputs
from vocoloco_server.cli.unfinished import unfinished_projects
from vocoloco_server.cli.voicing import Voicing, voicing_options

_VIDEO_SUFFIXES = (*VIDEO_FORMATS, "mov", "m4v", "avi")
_EVERYONE = "all"


@click.command()
@click.argument("file", metavar="SUBTITLES", type=FILE)
@click.option("--video", "video_file", type=FILE, help="The video that the subtitles belong to.")
@track_option
@click.option("--subtitle-track", type=click.IntRange(0), metavar="N", help="Which of the video's. 0 transcribes it.")
@click.option("--translation", type=FILE, help="Translated subtitles, to speak in place of the others.")
@click.option("--translate", is_flag=True, help="Speak Whisper's English translation of the video's sound.")
@click.option("--source-language", help="What is spoken in the video. By default it is detected.")
@click.option("--speakers", metavar="auto|N|channels", help="Tell the video's speakers apart, to cast them.")
@click.option("--clone", metavar="SPEAKER|all", multiple=True, help="Clone a speaker from the video. Repeatable.")
@click.option("--consent", is_flag=True, help="Confirm that those speakers have agreed to be cloned.")
@click.option("--original", type=click.Choice(get_args(Original)), help="Its sound under the speech. By default, duck.")
@click.option("--original-track", is_flag=True, help="Also copy the original sound, as a second track.")
@click.option("--no-subtitle-track", is_flag=True, help="Put no subtitles into the video.")
@voicing_options
def dub(
    file: Path,
    video_file: Path | None,
    clone: tuple[str, ...],
    consent: bool,
    original: Original | None,
    original_track: bool,
    no_subtitle_track: bool,
    **given: Any,
) -> None:
    """Dub a video, or make a voice track.

    SUBTITLES is an SRT, VTT or ASS file. It may be the video itself, whose own subtitles or transcript are then spoken.
    """
    if clone and not consent:
        raise InputError("A voice may be cloned only if its owner has agreed. If they have, add --consent.")
    output, is_video = given["output"], not video_file and _is_video(file)
    sources = Sources.taken_from(given, None if is_video else file, file if is_video else video_file)
    engine, voicing = AsyncEngine(NativeHost(given["models"])), Voicing.of(given)
    with ExitStack() as stack:
        video = stack.enter_context(open_video(sources.video, sources.track)) if sources.video else None
        if video and len(video.info.tracks) > 1 and not sources.track:
            notify(about_tracks(video.info.tracks, "audio", "--track"))
            sources = replace(sources, track=video.info.track)
        if clone and not video:
            raise InputError("--clone takes the voice from a video. Give one with --video.")
        if output and suffix_of(output) in VIDEO_FORMATS:
            if not video:
                raise InputError(f"{output} would be a video, so give one with --video. For a voice track, write WAV.")
            mix = Mix(original or "duck", given["loudness"])
            options = VideoOptions(suffix_of(output), mix, original_track, not no_subtitle_track, given["subtitles"])
            asyncio.run(options.try_out(video))
            given["outputs"] = VideoOutputs(output, given["backup"], engine, video, options)
        elif output and (original or original_track):
            raise InputError("Only a video has the original sound in it. Write an .mp4, .webm or .mkv file.")
        elif video and not given["dry_run"]:
            audio_outputs(output, given["backup"], given["loudness"], given["subtitles"])
        if video and not given["dry_run"]:  # narrate checks these too, but only after the transcript
            require_outputs([output, given["backup"]], sources.files())
            voicing.setup(engine, clones=False)

        script = sources.script(engine, video, voicing, stack)
        given["language"] = given["language"] or ("en" if sources.translate else None)
        memos = _memos(video, script.heard_cues, clone) if video else {}

        async def draft(engine: AsyncEngine, setup: Setup) -> Narration:
            store, info = unfinished_projects().store, video.info if video else None
            return await draft_dub(engine, store, file.stem, script.cues, setup, script.notes, info, script.language)

        if script.has_found_speakers and not (voicing.model or voicing.voice or voicing.cast or memos):
            notify("Every speaker has the starter voice. To give each their own, add --model kokoro.")
        narrate(draft, sources.files(), memos=memos, **given)


def _is_video(file: Path) -> bool:
    with suppress(InputError):
        if file.is_file() and suffix_of(file) not in _VIDEO_SUFFIXES:
            with open_video(file):
                return True
    return suffix_of(file) in _VIDEO_SUFFIXES


def _memos(video: Video, cues: Sequence[Cue], wanted: Sequence[str]) -> dict[str, Audio]:
    speakers = {cue.speaker.casefold(): cue.speaker for cue in cues}
    if unknown := [name for name in wanted if name != _EVERYONE and name.casefold() not in speakers]:
        known = ", ".join([*islice(filter(None, speakers.values()), 20), _EVERYONE])
        raise InputError(f"Nobody in the video is called {unknown[0]!r}. Give --clone one of: {known}.")
    names = speakers.values() if _EVERYONE in wanted else [speakers[name.casefold()] for name in wanted]
    return {name: asyncio.run(cleanest_lines(video, cues, name)) for name in names}
