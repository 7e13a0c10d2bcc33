"""The changes that a user makes to a narration or a dub. Takes are never removed by them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.speech_request import COMMON_OPTIONS, require_text
from vocoloco.studio.narration.casting import Cast, Casting, cast_of, named_readings, role_of
from vocoloco.studio.narration.drafting import line_of, new_seed
from vocoloco.studio.narration.project import Line, Narration, NarrationHead
from vocoloco.studio.projects.journal import Change
from vocoloco.text import script
from vocoloco.text.script import Reading, Segment
from vocoloco.text.script.pacing import paced, pause_at
from vocoloco.text.script.pauses import PAUSE_SECONDS
from vocoloco.text.script.records import Ending
from vocoloco.types.errors import InputError


class Editor:
    """An edit gives the ids of the lines that may now need a take."""

    def __init__(self, engine: AsyncEngine, project: Narration) -> None:
        self._engine = engine
        self._project = project

    async def rewrite(self, line_id: int, text: str) -> list[int]:
        """In a narration, several sentences become several lines."""
        require_text(text)

        def rewritten(line: Line, cast: Cast) -> list[Line]:
            if line.slot:
                spoken = script.spoken(text, cast[line.speaker].reading)
                return [replace(line, text=text.strip(), spoken=spoken, is_spoken_edited=False)]
            first, *rest = _resegmented(line, text.strip() + line.text[len(line.text.rstrip()) :], cast)
            kept = replace(line_of(line.id, first, line.seed, line.chapter), takes=line.takes, chosen=line.chosen)
            return [kept, *(line_of(self._project.new_id(), part, new_seed(), line.chapter) for part in rest)]

        return await self._edit(line_id, rewritten)

    async def remove(self, line_id: int) -> Change[NarrationHead, Line]:
        """Gives the change that would bring it back, takes and all."""
        async with self._project.editing():
            undo: Change[NarrationHead, Line] = Change(put=[self._line(line_id)], after=self._project.before(line_id))
            self._project.save(Change(drop=[line_id]))
        await self._project.save_summary()
        return undo

    async def respell(self, line_id: int, spoken: str) -> list[int]:
        """Sets what the model is given. Empty text goes back to what follows from the line's own."""
        require_text(spoken)

        def respelled(line: Line, cast: Cast) -> list[Line]:
            if not spoken.strip():
                return [replace(line, spoken=_spoken(line, cast), is_spoken_edited=False)]
            as_typed = replace(cast[line.speaker].reading, dictionary={})
            return [replace(line, spoken=_said(spoken, as_typed, {}), is_spoken_edited=True)]

        return await self._edit(line_id, respelled)

    async def recast(self, line_id: int, speaker: str) -> list[int]:
        def recast(line: Line, cast: Cast) -> list[Line]:
            if speaker not in cast:
                raise InputError(f"The cast has no {speaker!r}. Add that speaker first.")
            return [_following(line, cast, replace(line, speaker=speaker), cast)]

        return await self._edit(line_id, recast)

    async def retake(self, line_id: int, seed: int | None = None) -> list[int]:
        COMMON_OPTIONS["seed"].require(seed)
        return await self._edit(line_id, lambda line, _: [replace(line, seed=new_seed() if seed is None else seed)])

    async def choose(self, line_id: int, take_index: int) -> list[int]:
        """Goes back to a take, and to the words that it says. A flag on it is thereby dismissed."""

        def chosen(line: Line, cast: Cast) -> list[Line]:
            take = line.takes[take_index]
            if take.recipe != self._project.recipe(line.speaker):
                raise InputError("That take has another voice or other settings. Change those back to use it.")
            line = replace(line, text=take.text, spoken=take.spoken, seed=take.seed, chosen=take_index)
            return [replace(line, is_spoken_edited=line.is_spoken_edited and take.spoken != _spoken(line, cast))]

        return await self._edit(line_id, chosen)

    async def configure(self, castings: Mapping[str, Casting], **fields: Any) -> list[int]:
        """Changes or adds roles, and sets fields of the head. Only the lines that this affects lose their takes."""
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
            lines = [line for line in project if is_read_anew or line.speaker in roles]
            changed = [cast[line.speaker].reviewed(_following(line, old_cast, line, cast)) for line in lines]
            changed = [replace(line, pause_after=pause_at(faster, line.text, line.pause_after)) for line in changed]
            project.save(Change(head, [new for new, old in zip(changed, lines, strict=True) if new != old]))
        await project.save_summary()
        return []

    async def _edit(self, line_id: int, edit: Callable[[Line, Cast], list[Line]]) -> list[int]:
        project = self._project
        cast = await cast_of(self._engine, project)
        async with project.editing():
            lines = [cast[line.speaker].reviewed(line) for line in edit(self._line(line_id), cast)]
            project.save(Change(put=lines))
        await project.save_summary()
        return [line.id for line in lines]

    def _line(self, line_id: int) -> Line:
        if line_id not in self._project.by_id:
            raise InputError("That segment has been removed, perhaps in another tab. Edit another.")
        return self._project.by_id[line_id]


def _resegmented(line: Line, text: str, cast: Cast) -> list[Segment]:
    """The line keeps its speaker and its pause, unless a label or a pause in its text has changed."""
    reading, named = cast[line.speaker].reading, named_readings(cast)
    old = script.segments(line.text, reading, named) if line.spoken else [Segment("", "", line.pause_after)]
    speed = cast[line.speaker].request.speed
    *most, last = paced(script.segments(text, reading, named), reading, speed, None)
    usual = pause_at(speed, "", PAUSE_SECONDS[Ending.SENTENCE])
    pause = last.pause_after or (usual if old[-1].pause_after else line.pause_after)
    return [
        replace(part, speaker=line.speaker) if part.speaker in ("", old[0].speaker) else part
        for part in [*most, replace(last, pause_after=pause)]
    ]


def _following(old: Line, old_cast: Cast, line: Line, cast: Cast) -> Line:
    """A sentence that was cut ends differently when it is read by itself. That alone must not cost its take."""
    if line.is_spoken_edited or not line.spoken:
        return line
    spoken = _spoken(line, cast)
    return line if spoken == line.spoken or spoken == _spoken(old, old_cast) else replace(line, spoken=spoken)


def _spoken(line: Line, cast: Cast) -> str:
    reading = cast[line.speaker].reading
    if line.slot:
        return script.spoken(line.text, reading)
    return _said(line.text, reading, dict.fromkeys(named_readings(cast), reading))


def _said(text: str, reading: Reading, named: Mapping[str, Reading]) -> str:
    return " ".join(segment.spoken for segment in script.segments(text, reading, named)).strip()
