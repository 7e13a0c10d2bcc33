"""The text subtitles inside a video. Mediabunny reads none, so both hosts use these readers."""

import asyncio
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from vocoloco.text.subtitles import MAX_CUES, Cue, Skipped, Subtitles, spoken_cues
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore
from vocoloco.video.source import Video
from vocoloco.video.subtitle_tracks import matroska, mp4
from vocoloco.video.subtitle_tracks.track import SubtitleTrack

__all__ = ["SubtitleTrack", "read_track", "subtitle_tracks", "usual_track"]


def subtitle_tracks(video: Video) -> list[SubtitleTrack]:
    """Those that hold pictures, as a DVD's do, are not among them."""
    with _explaining(video):
        return (matroska.tracks if bytes(video.file.read(0, 4)) == matroska.MAGIC else mp4.tracks)(video.file)


def usual_track(tracks: list[SubtitleTrack]) -> int | None:
    """Its number, from 1. A forced track has only the signs and the foreign lines."""
    return next((number for number, track in enumerate(tracks, 1) if not track.is_forced), None)


async def read_track(video: Video, number: int, cast: Collection[str] = (), report: OnFraction = ignore) -> Subtitles:
    tracks, info, found = subtitle_tracks(video), video.info, list[Cue | Skipped]()
    if not 1 <= number <= len(tracks):
        raise InputError(f"{info.name} has no subtitle track {number}. It has {len(tracks)} with text.")
    with _explaining(video):
        for entry in tracks[number - 1].read():
            if isinstance(entry, float):
                report(entry)
                await asyncio.sleep(0)
            elif len(found) == MAX_CUES:
                raise InputError(f"{info.name} is over the limit of {MAX_CUES:,} cues. Split it.")
            else:
                start, end = (round(max(0, time - info.origin), 3) for time in (entry.start, entry.end))
                found.append(replace(entry, start=start, end=end, line=len(found) + 1))
    return spoken_cues(found, f"Subtitle track {number} of {info.name}", cast)


@contextmanager
def _explaining(video: Video) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (struct.error, LookupError, ValueError, ArithmeticError) as error:
        raise InputError(f"The subtitles inside {video.info.name} are damaged. Give a subtitle file.") from error
