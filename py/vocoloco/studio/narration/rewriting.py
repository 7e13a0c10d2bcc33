"""What follows for a segment when its text, its spoken form or its voice changes."""

from collections.abc import Mapping
from dataclasses import replace

from vocoloco.studio.narration.casting import Cast, named_readings
from vocoloco.studio.narration.drafting import new_seed
from vocoloco.studio.narration.project import Narration, NarrationSegment
from vocoloco.text import script
from vocoloco.text.languages.writing import is_unspaced
from vocoloco.text.script import Reading, Segment
from vocoloco.text.script.pacing import paced, pause_at
from vocoloco.text.script.pauses import PAUSE_MARKER, PAUSE_SECONDS
from vocoloco.text.script.records import Ending
from vocoloco.types.errors import InputError


def rewritten(
    project: Narration, segment: NarrationSegment, text: str, cast: Cast, *, divides: bool
) -> list[NarrationSegment]:
    """Text that cannot be spoken is kept all the same, with the reason."""
    text = text.strip() + segment.ending
    plain = replace(segment, text=text, spoken="", is_spoken_edited=False, problem="")
    try:
        if segment.slot or not text.strip():
            return [replace(plain, spoken=_spoken(plain, cast) if text.strip() else "")]
        first, *rest = parts = _resegmented(segment, text, cast)
    except InputError as error:
        return [replace(plain, problem=str(error))]
    if not (divides and rest):
        return [replace(plain, spoken=_joined(parts), speaker=first.speaker, pause_after=parts[-1].pause_after)]
    divided = tuple(index for index, take in enumerate(segment.takes) if take.spoken != first.spoken)
    added = [project.new_segment(part, new_seed(), segment.chapter) for part in rest]
    return [replace(plain, **vars(first), divided_takes=divided), *added]


def ended(segment: NarrationSegment, ending: str, pause: float) -> NarrationSegment:
    is_stated = PAUSE_MARKER.search(segment.text)
    return replace(
        segment, text=segment.text.rstrip() + ending, pause_after=segment.pause_after if is_stated else pause
    )


def word_edge(text: str, count: int, *, is_start: bool) -> int:
    """The place after that many characters but spaces, moved outwards to the edge of a word."""
    places = [index for index, character in enumerate(text) if not character.isspace()]
    if count >= len(places) or not count:
        return len(text) if count else 0
    place = places[count] if is_start else places[count - 1] + 1
    while 0 < place < len(text) and not (
        text[place - 1].isspace() or text[place].isspace() or is_unspaced(text[place])
    ):
        place += -1 if is_start else 1
    return place


def _resegmented(segment: NarrationSegment, text: str, cast: Cast) -> list[Segment]:
    """The segment keeps its speaker and its pause, unless a label or a pause in its text has changed."""
    reading, named = cast[segment.speaker].reading, named_readings(cast)
    old = script.segments(segment.text, reading, named) if segment.spoken else [Segment("", "", 0)]
    speed = cast[segment.speaker].request.speed
    *most, last = paced(script.segments(text, reading, named), reading, speed, None)
    ending = Ending.PARAGRAPH if text.endswith("\n\n") else Ending.SENTENCE
    was_stated = old[-1].pause_after or PAUSE_MARKER.search(segment.text)
    pause = last.pause_after or (pause_at(speed, "", PAUSE_SECONDS[ending]) if was_stated else segment.pause_after)
    return [
        replace(part, speaker=segment.speaker) if part.speaker in ("", old[0].speaker) else part
        for part in [*most, replace(last, pause_after=pause)]
    ]


def respelled(segment: NarrationSegment, spoken: str, cast: Cast) -> NarrationSegment:
    as_typed = replace(cast[segment.speaker].reading, dictionary={})
    try:
        said = _said(spoken, as_typed, {}) if spoken.strip() else _spoken(segment, cast)
    except InputError as error:
        return replace(segment, spoken="", problem=str(error))
    return replace(segment, spoken=said, is_spoken_edited=bool(spoken.strip()))


def following(old: NarrationSegment, old_cast: Cast, segment: NarrationSegment, cast: Cast) -> NarrationSegment:
    """A sentence that was cut ends differently when it is read by itself. That alone must not cost its take."""
    if segment.is_spoken_edited or not segment.spoken:
        return segment
    spoken = _spoken(segment, cast)
    return segment if spoken == segment.spoken or spoken == _spoken(old, old_cast) else replace(segment, spoken=spoken)


def _spoken(segment: NarrationSegment, cast: Cast) -> str:
    reading = cast[segment.speaker].reading
    if segment.slot:
        return script.spoken_cue(segment.text, reading, runs_on=segment.slot.runs_on)
    return _said(segment.text, reading, dict.fromkeys(named_readings(cast), reading))


def _said(text: str, reading: Reading, named: Mapping[str, Reading]) -> str:
    return _joined(script.segments(text, reading, named))


def _joined(segments: list[Segment]) -> str:
    return " ".join(segment.spoken for segment in segments).strip()
