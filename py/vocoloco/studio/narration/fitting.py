"""Fits speech to a subtitle's cue: into the gap after it first, then faster, and never by cutting it."""

from bisect import bisect_right
from collections.abc import Sequence

from vocoloco.studio.narration.project import CueTimes, NarrationSegment, Take
from vocoloco.text.subtitles import Cue

MAX_SPEED = 1.2
_LONGEST_BREAK_SECONDS = 0.5


def slots(cues: Sequence[Cue]) -> list[CueTimes]:
    """For cues in order. One that overlaps the next in the file may go on doing so."""
    starts = [cue.start for cue in cues]
    found = []
    for cue in cues:
        following = bisect_right(starts, cue.start)
        room = round(max(cue.end, starts[following]) - cue.start, 3) if following < len(starts) else None
        runs_on = following < len(cues) and _goes_on(cue, cues[following])
        found.append(CueTimes(cue.start, cue.end, room, cue.line, runs_on))
    return found


def _goes_on(cue: Cue, following: Cue) -> bool:
    is_prompt = following.start - cue.end <= _LONGEST_BREAK_SECONDS
    return following.speaker == cue.speaker and (is_prompt or following.text[:1].islower())


def fitting_seconds(segment: NarrationSegment, natural: Take) -> float:
    """How long to ask the model to take, after it overran at its own pace."""
    assert segment.slot is not None
    assert segment.slot.room is not None
    return round(natural.made_seconds * max(segment.slot.room / natural.seconds, 1 / MAX_SPEED), 3)


def expected_speed(segment: NarrationSegment) -> float:
    """The speed at which the segment would just fit, going by its estimate. Past 1 it is tight."""
    return segment.estimate / max(segment.slot.room, 0.01) if segment.slot and segment.slot.room is not None else 0
