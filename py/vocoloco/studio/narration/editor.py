"""The changes that a user makes to a narration or a dub. Each can be undone, and none removes a take."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.speech_request import COMMON_OPTIONS, require_text
from vocoloco.studio.narration.casting import Casting, cast_of, role_of
from vocoloco.studio.narration.drafting import new_seed
from vocoloco.studio.narration.fitting import CueTimes
from vocoloco.studio.narration.passages import given, paragraphs, with_dialogue
from vocoloco.studio.narration.project import (
    DIALOGUE,
    LATEST_CUE_SECONDS,
    NARRATOR,
    Narration,
    NarrationHead,
    NarrationSegment,
)
from vocoloco.studio.narration.rewriting import ended, following, respelled, rewritten, word_edge
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.projects.replacing import replacer
from vocoloco.text.script import Segment
from vocoloco.text.script.pacing import pause_at
from vocoloco.text.script.pauses import PAUSE_MARKER, PAUSE_SECONDS, require_pause
from vocoloco.text.script.records import Ending
from vocoloco.types.errors import InputError


class SegmentFields(TypedDict, total=False):
    """What has been changed in a segment's editor. An empty `spoken` goes back to what follows from the text."""

    text: str
    spoken: str
    speaker: str
    seed: int
    # A cue's times, in seconds.
    start: float
    end: float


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
            segment = replace(segment, slot=_retimed(old.slot, fields) if old.slot else None)
            first, *rest = [following(old, cast, segment, cast) if segment.speaker != old.speaker else segment]
            if "text" in fields:
                first, *rest = rewritten(self._project, segment, fields["text"], cast, divides=not fields.get("spoken"))
            if "spoken" in fields and not rest:
                first = respelled(first, fields["spoken"], cast)
            parts = [first, *rest]
            parts = with_dialogue(parts, cast, self._renewed) if fields.keys() == {"text"} else parts
            put = [replace(cast[part.speaker].reviewed(part), typing=typing) for part in parts]
            if fields:
                project.commit(Change(self._retitled([(old, first)]), put, [part.id for part in run[1:]]))
            # A cue's neighbours may now have to be faster.
            beside = [project.cue_beside(first, step) for step in (-1, 1)]
            return [part.id for part in put] + [cue.id for cue in beside if cue and cue.takes]

    async def remove(self, segment_ids: Sequence[int]) -> None:
        """They must follow one another."""
        async with self._project.step():
            last, before = self._segment(segment_ids[-1]), self._project.before(self._segment(segment_ids[0]).id)
            heir = self._segment(before) if before else None
            is_heir = (
                heir and not heir.slot and heir.chapter == last.chapter and last.ends_paragraph > heir.ends_paragraph
            )
            put = [ended(heir, last.ending, last.pause_after)] if heir and is_heir else []
            self._project.commit(Change(put=put, drop=list(segment_ids)))

    async def insert_paragraph(self, segment_id: int, *, is_before: bool = False) -> int:
        """An empty one, next to the paragraph that has the segment. Gives the id of its segment."""
        project, speed = self._project, self._project.head.options.get("speed")
        async with project.step():
            here = self._segment(segment_id)
            first, *_, last = 2 * next(one for one in paragraphs(project) if here in one)
            usual = pause_at(speed, "", PAUSE_SECONDS[Ending.PARAGRAPH])
            is_stated = is_before or PAUSE_MARKER.search(last.text)
            pause = usual if is_stated else max(usual, last.pause_after)
            new = project.new_segment(Segment("\n\n", "", pause), new_seed(), here.chapter)
            put = [new] if is_before else [ended(last, "\n\n", usual), new]
            project.commit(Change(put=put, after=project.before(first.id)))
        return new.id

    async def end_paragraph(self, segment_id: int, *, ends: bool) -> None:
        """Splits its paragraph after the segment, or joins that to the next."""
        pause = PAUSE_SECONDS[Ending.PARAGRAPH if ends else Ending.SENTENCE]
        async with self._project.step():
            pause = pause_at(self._project.head.options.get("speed"), "", pause)
            self._project.commit(Change(put=[ended(self._segment(segment_id), "\n\n" if ends else " ", pause)]))

    async def replace_all(self, wanted: str, replacement: str, *, whole_words: bool = False) -> list[int]:
        """In any case, as plain text, and within each segment."""
        replaced, cast = (
            replacer(wanted, replacement, whole_words=whole_words),
            await cast_of(self._engine, self._project),
        )
        async with self._project.step():
            put, pairs = [], []
            for old in self._project:
                if (text := replaced(old.text)) != old.text:
                    parts = rewritten(self._project, replace(old, typing=""), text, cast, divides=True)
                    put += [cast[part.speaker].reviewed(part) for part in parts]
                    pairs.append((old, parts[0]))
            self._project.commit(Change(self._retitled(pairs), put))
        return []

    async def give(self, first: tuple[int, int], last: tuple[int, int], speaker: str) -> list[int]:
        """Gives a passage to a role. Each end is a segment's id, and how many characters but spaces come before it."""
        project, cast = self._project, await cast_of(self._engine, self._project)
        async with project.step():
            order, put = list(project), []
            start, stop = (order.index(self._segment(segment_id)) for segment_id, _ in (first, last))
            for segment in order[start : stop + 1]:
                low = word_edge(segment.text, first[1], is_start=True) if segment.id == first[0] else 0
                high = word_edge(segment.text, last[1], is_start=False) if segment.id == last[0] else len(segment.text)
                span = (0, len(segment.text)) if segment.slot else (low, high)
                put += given(replace(segment, typing=""), [span], speaker, cast, self._renewed)
            project.commit(Change(put=put))
        return []

    async def end_dialogue(self) -> None:
        """The narrator speaks the quotations again."""
        project, cast = self._project, await cast_of(self._engine, self._project)
        async with project.step():
            quoted = [old for old in project if old.speaker == DIALOGUE]
            put = [
                cast[NARRATOR].reviewed(following(old, cast, replace(old, speaker=NARRATOR), cast)) for old in quoted
            ]
            roles = {name: role for name, role in project.head.cast.items() if name != DIALOGUE}
            project.commit(Change(replace(project.head, cast=roles), put))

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
                (segment,) = rewritten(self._project, segment, take.text, cast, divides=False)
                segment = replace(segment, spoken=take.spoken, is_spoken_edited=take.spoken != segment.spoken)
            chosen = replace(segment, seed=take.seed, chosen=take_index, typing="")
            self._project.commit(Change(put=[cast[chosen.speaker].reviewed(chosen)]))
        return [segment_id]

    async def configure(self, castings: Mapping[str, Casting], **fields: Any) -> list[int]:
        """Changes or adds roles, and sets fields of the head. Only the segments that this affects lose their takes."""
        project, engine = self._project, self._engine
        head = replace(project.head, **fields)
        for seconds in head.pauses.values():
            if not (isinstance(seconds, int | float) and seconds >= 0):
                raise InputError(f"{seconds!r} is not the length of a pause. Give seconds, as in 0.5.")
            require_pause(seconds)
        roles = {name: await role_of(engine, project, head.options, casting) for name, casting in castings.items()}
        head = replace(head, cast=head.cast | roles)
        cast = await cast_of(engine, project, head)
        old_cast = cast
        with suppress(InputError):  # an imported project may name a model that is not here, until this mends it
            old_cast = await cast_of(engine, project)
        await project.save_attachments(project.id)
        is_read_anew = head.options != project.head.options
        faster = (head.options.get("speed") or 1) / (project.head.options.get("speed") or 1)
        async with project.step():
            affected = [old for old in project if is_read_anew or old.speaker in roles]
            changed = [cast[old.speaker].reviewed(following(old, old_cast, old, cast)) for old in affected]
            changed = [replace(new, pause_after=pause_at(faster, new.text, new.pause_after)) for new in changed]
            head = replace(project.head, **fields, cast=project.head.cast | roles)  # with what happened meanwhile
            latest = project.by_id | {segment.id: segment for segment in changed}
            whole = [latest[segment.id] for segment in project]
            whole = whole if DIALOGUE in project.head.cast else with_dialogue(whole, cast, self._renewed)
            put = [segment for segment in whole if segment != project.by_id.get(segment.id)]
            project.commit(Change(None if head == project.head else head, put))
        return []

    def _renewed(self, part: NarrationSegment) -> NarrationSegment:
        return replace(part, id=self._project.new_id(), seed=new_seed(), takes=(), chosen=None, divided_takes=())

    def _retitled(self, edits: Iterable[tuple[NarrationSegment, NarrationSegment]]) -> NarrationHead | None:
        """A chapter's title follows its heading."""
        head = self._project.head
        titles = list(head.chapters)
        for old, new in edits:
            before, after = (" ".join(segment.text.split()).strip("# ") for segment in (old, new))
            if before and (before == titles[old.chapter] or (old.is_heading and titles[old.chapter].endswith(before))):
                titles[old.chapter] = titles[old.chapter].removesuffix(before) + after
        return None if tuple(titles) == head.chapters else replace(head, chapters=tuple(titles))

    def _segment(self, segment_id: int) -> NarrationSegment:
        if segment_id not in self._project.by_id:
            raise InputError("That segment has been removed, perhaps in another tab. Edit another.")
        return self._project.by_id[segment_id]


def _retimed(slot: CueTimes, fields: SegmentFields) -> CueTimes:
    start, end = fields.get("start", slot.start), fields.get("end", slot.end)
    if fields.keys() & {"start", "end"} and not 0 <= start < end <= LATEST_CUE_SECONDS:
        raise InputError(f"A cue cannot last from {start} s to {end} s. Let it end after it starts, within 100 hours.")
    return replace(slot, start=start, end=end)
