"""The changes that a user makes to a narration or a dub. Takes are never removed by them."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.speech_request import COMMON_OPTIONS, require_text
from vocoloco.studio.narration.casting import Cast, Casting, cast_of, named_readings, role_of
from vocoloco.studio.narration.drafting import new_seed
from vocoloco.studio.narration.project import Edit, Narration, NarrationSegment
from vocoloco.studio.projects.journal import Change
from vocoloco.text import script
from vocoloco.text.script import Reading, Segment
from vocoloco.text.script.pacing import paced, pause_at
from vocoloco.text.script.pauses import PAUSE_SECONDS
from vocoloco.text.script.records import Ending
from vocoloco.types.errors import InputError


class Editor:
    """An edit gives the ids of the segments that may now need a take."""

    def __init__(self, engine: AsyncEngine, project: Narration) -> None:
        self._engine = engine
        self._project = project

    async def rewrite(self, segment_id: int, text: str) -> list[int]:
        """In a narration, several sentences become several segments."""
        require_text(text)
        async with self._editing(segment_id) as (segment, cast):
            if segment.slot:
                spoken = script.spoken(text, cast[segment.speaker].reading)
                return self._save(cast, replace(segment, text=text.strip(), spoken=spoken, is_spoken_edited=False))
            first, *rest = _resegmented(segment, text.strip() + segment.text[len(segment.text.rstrip()) :], cast)
            added = [self._project.new_segment(part, new_seed(), segment.chapter) for part in rest]
            return self._save(cast, replace(segment, **vars(first), is_spoken_edited=False), *added)

    async def remove(self, segment_id: int) -> Edit:
        """Gives the change that would bring it back, takes and all."""
        async with self._project.editing():
            undo: Edit = Change(put=[self._segment(segment_id)], after=self._project.before(segment_id))
            self._project.save(Change(drop=[segment_id]))
        await self._project.save_summary()
        return undo

    async def respell(self, segment_id: int, spoken: str) -> list[int]:
        """Sets what the model is given. Empty text goes back to what follows from the segment's own."""
        require_text(spoken)
        async with self._editing(segment_id) as (segment, cast):
            if not spoken.strip():
                return self._save(cast, replace(segment, spoken=_spoken(segment, cast), is_spoken_edited=False))
            as_typed = replace(cast[segment.speaker].reading, dictionary={})
            return self._save(cast, replace(segment, spoken=_said(spoken, as_typed, {}), is_spoken_edited=True))

    async def recast(self, segment_id: int, speaker: str) -> list[int]:
        async with self._editing(segment_id) as (segment, cast):
            if speaker not in cast:
                raise InputError(f"The cast has no {speaker!r}. Add that speaker first.")
            return self._save(cast, _following(segment, cast, replace(segment, speaker=speaker), cast))

    async def retake(self, segment_id: int, seed: int | None = None) -> list[int]:
        COMMON_OPTIONS["seed"].require(seed)
        async with self._editing(segment_id) as (segment, cast):
            return self._save(cast, replace(segment, seed=new_seed() if seed is None else seed))

    async def choose(self, segment_id: int, take_index: int) -> list[int]:
        """Goes back to a take, and to the words that it says. A flag on it is thereby dismissed."""
        async with self._editing(segment_id) as (segment, cast):
            take = segment.takes[take_index]
            if take.recipe != self._project.recipe(segment.speaker):
                raise InputError("That take has another voice or other settings. Change those back to use it.")
            chosen = replace(segment, text=take.text, spoken=take.spoken, seed=take.seed, chosen=take_index)
            is_edited = segment.is_spoken_edited and take.spoken != _spoken(chosen, cast)
            return self._save(cast, replace(chosen, is_spoken_edited=is_edited))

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
        async with project.editing():
            affected = [old for old in project if is_read_anew or old.speaker in roles]
            changed = [cast[old.speaker].reviewed(_following(old, old_cast, old, cast)) for old in affected]
            changed = [replace(new, pause_after=pause_at(faster, new.text, new.pause_after)) for new in changed]
            project.save(Change(head, [new for new, old in zip(changed, affected, strict=True) if new != old]))
        await project.save_summary()
        return []

    @asynccontextmanager
    async def _editing(self, segment_id: int) -> AsyncIterator[tuple[NarrationSegment, Cast]]:
        cast = await cast_of(self._engine, self._project)
        async with self._project.editing():
            yield self._segment(segment_id), cast
        await self._project.save_summary()

    def _save(self, cast: Cast, *segments: NarrationSegment) -> list[int]:
        self._project.save(Change(put=[cast[segment.speaker].reviewed(segment) for segment in segments]))
        return [segment.id for segment in segments]

    def _segment(self, segment_id: int) -> NarrationSegment:
        if segment_id not in self._project.by_id:
            raise InputError("That segment has been removed, perhaps in another tab. Edit another.")
        return self._project.by_id[segment_id]


def _resegmented(segment: NarrationSegment, text: str, cast: Cast) -> list[Segment]:
    """The segment keeps its speaker and its pause, unless a label or a pause in its text has changed."""
    reading, named = cast[segment.speaker].reading, named_readings(cast)
    old = script.segments(segment.text, reading, named) if segment.spoken else [Segment("", "", segment.pause_after)]
    speed = cast[segment.speaker].request.speed
    *most, last = paced(script.segments(text, reading, named), reading, speed, None)
    usual = pause_at(speed, "", PAUSE_SECONDS[Ending.SENTENCE])
    pause = last.pause_after or (usual if old[-1].pause_after else segment.pause_after)
    return [
        replace(part, speaker=segment.speaker) if part.speaker in ("", old[0].speaker) else part
        for part in [*most, replace(last, pause_after=pause)]
    ]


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
    return " ".join(segment.spoken for segment in script.segments(text, reading, named)).strip()
