"""The changes that a user makes to a narration or a dub. Each can be undone, and none removes a take."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.speech_request import COMMON_OPTIONS, require_text
from vocoloco.studio.narration.casting import Cast, Casting, cast_of, named_readings, role_of
from vocoloco.studio.narration.drafting import new_seed
from vocoloco.studio.narration.project import NARRATOR, Narration, NarrationSegment
from vocoloco.studio.projects.journal import Change
from vocoloco.text import script
from vocoloco.text.script import Reading, Segment
from vocoloco.text.script.pacing import paced, pause_at
from vocoloco.text.script.pauses import PAUSE_MARKER, PAUSE_SECONDS
from vocoloco.text.script.records import Ending
from vocoloco.types.errors import InputError


class SegmentFields(TypedDict, total=False):
    """What has been changed in a segment's editor. An empty `spoken` goes back to what follows from the text."""

    text: str
    spoken: str
    speaker: str
    seed: int


class Editor:
    """An edit gives the ids of the segments that may now need a take."""

    def __init__(self, engine: AsyncEngine, project: Narration) -> None:
        self._engine = engine
        self._project = project

    async def edit(self, segment_id: int, fields: SegmentFields, typing: str = "") -> list[int]:
        """In a narration, several sentences become several segments, unless their spoken form is given too."""
        project, cast = self._project, await cast_of(self._engine, self._project)
        require_text(fields.get("text", "") + fields.get("spoken", ""))
        COMMON_OPTIONS["seed"].require(fields.get("seed"))
        if fields.get("speaker", NARRATOR) not in cast:
            raise InputError(f"The cast has no {fields['speaker']!r}. Add that speaker first.")
        async with project.step(typing):
            run = [self._segment(segment_id), *project.typed_after(segment_id, typing if "text" in fields else "")]
            old = replace(run[0], text="".join(part.text for part in run), pause_after=run[-1].pause_after)
            segment = replace(old, speaker=fields.get("speaker", old.speaker), seed=fields.get("seed", old.seed))
            first, *rest = [_following(old, cast, segment, cast) if segment.speaker != old.speaker else segment]
            if "text" in fields:
                first, *rest = self._rewritten(segment, fields["text"], cast, divides=not fields.get("spoken"))
            if "spoken" in fields and not rest:
                first = _respelled(first, fields["spoken"], cast)
            put = [replace(cast[part.speaker].reviewed(part), typing=typing) for part in (first, *rest)]
            project.commit(Change(put=put, drop=[part.id for part in run[1:]]) if fields else Change())
            return [part.id for part in put]

    async def remove(self, segment_ids: Sequence[int]) -> None:
        """They must follow one another."""
        async with self._project.step():
            self._project.commit(Change(drop=[self._segment(segment_id).id for segment_id in segment_ids]))

    async def retake(self, segment_id: int) -> list[int]:
        return await self.edit(segment_id, {"seed": new_seed()})

    async def choose(self, segment_id: int, take_index: int) -> list[int]:
        """Goes back to a take, and if it says other words, to its text and pause. A flag on it is thereby dismissed."""
        cast = await cast_of(self._engine, self._project)
        async with self._project.step():
            segment = self._segment(segment_id)
            take = segment.takes[take_index]
            if obstacle := self._project.obstacle(segment, take_index):
                raise InputError(obstacle)
            if take.spoken != segment.spoken:
                (segment,) = self._rewritten(segment, take.text, cast, divides=False)
                segment = replace(segment, spoken=take.spoken, is_spoken_edited=take.spoken != segment.spoken)
            chosen = replace(segment, seed=take.seed, chosen=take_index, typing="")
            self._project.commit(Change(put=[cast[chosen.speaker].reviewed(chosen)]))
        return [segment_id]

    async def configure(self, castings: Mapping[str, Casting], **fields: Any) -> list[int]:
        """Changes or adds roles, and sets fields of the head. Only the segments that this affects lose their takes."""
        project, engine = self._project, self._engine
        head = replace(project.head, **fields)
        roles = {name: await role_of(engine, project, head.options, casting) for name, casting in castings.items()}
        head = replace(head, cast=head.cast | roles)
        cast = await cast_of(engine, project, head)
        old_cast = cast
        with suppress(InputError):  # an imported project may name a model that is not here, until this mends it
            old_cast = await cast_of(engine, project)
        await project.save_voices(project.id)
        is_read_anew = head.options != project.head.options
        faster = (head.options.get("speed") or 1) / (project.head.options.get("speed") or 1)
        async with project.step():
            affected = [old for old in project if is_read_anew or old.speaker in roles]
            changed = [cast[old.speaker].reviewed(_following(old, old_cast, old, cast)) for old in affected]
            changed = [replace(new, pause_after=pause_at(faster, new.text, new.pause_after)) for new in changed]
            head = replace(project.head, **fields, cast=project.head.cast | roles)  # with what happened meanwhile
            put = [new for new, old in zip(changed, affected, strict=True) if new != old]
            project.commit(Change(None if head == project.head else head, put))
        return []

    def _rewritten(self, segment: NarrationSegment, text: str, cast: Cast, *, divides: bool) -> list[NarrationSegment]:
        """Text that cannot be spoken is kept all the same, with the reason."""
        text = text.strip() + segment.text[len(segment.text.rstrip()) :]
        plain = replace(segment, text=text, spoken="", is_spoken_edited=False, problem="")
        try:
            if segment.slot or not text.strip():
                return [replace(plain, spoken=script.spoken(text, cast[segment.speaker].reading))]
            first, *rest = parts = _resegmented(segment, text, cast)
        except InputError as error:
            return [replace(plain, problem=str(error))]
        if not (divides and rest):
            return [replace(plain, spoken=_joined(parts), speaker=first.speaker, pause_after=parts[-1].pause_after)]
        divided = tuple(index for index, take in enumerate(segment.takes) if take.spoken != first.spoken)
        added = [self._project.new_segment(part, new_seed(), segment.chapter) for part in rest]
        return [replace(plain, **vars(first), divided_takes=divided), *added]

    def _segment(self, segment_id: int) -> NarrationSegment:
        if segment_id not in self._project.by_id:
            raise InputError("That segment has been removed, perhaps in another tab. Edit another.")
        return self._project.by_id[segment_id]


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


def _respelled(segment: NarrationSegment, spoken: str, cast: Cast) -> NarrationSegment:
    as_typed = replace(cast[segment.speaker].reading, dictionary={})
    try:
        said = _said(spoken, as_typed, {}) if spoken.strip() else _spoken(segment, cast)
    except InputError as error:
        return replace(segment, spoken="", problem=str(error))
    return replace(segment, spoken=said, is_spoken_edited=bool(spoken.strip()))


def _following(old: NarrationSegment, old_cast: Cast, segment: NarrationSegment, cast: Cast) -> NarrationSegment:
    """A sentence that was cut ends differently when it is read by itself. That alone must not cost its take."""
    if segment.is_spoken_edited or not segment.spoken:
        return segment
    spoken = _spoken(segment, cast)
    return segment if spoken == segment.spoken or spoken == _spoken(old, old_cast) else replace(segment, spoken=spoken)


def _spoken(segment: NarrationSegment, cast: Cast) -> str:
    reading = cast[segment.speaker].reading
    if segment.slot:
        return script.spoken(segment.text, reading)
    return _said(segment.text, reading, dict.fromkeys(named_readings(cast), reading))


def _said(text: str, reading: Reading, named: Mapping[str, Reading]) -> str:
    return _joined(script.segments(text, reading, named))


def _joined(segments: list[Segment]) -> str:
    return " ".join(segment.spoken for segment in segments).strip()
