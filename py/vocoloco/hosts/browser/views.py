"""Projects as the page shows them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NotRequired, TypedDict

from vocoloco.studio.checking.verdict import Fault
from vocoloco.studio.narration.narrator import next_step
from vocoloco.studio.narration.project import Kind, Narration, NarrationHead, NarrationSegment
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.projects.store import AnyProject
from vocoloco.studio.transcription.project import Paragraph, TranscriptionHead


class Summary(TypedDict):
    """A project in a list, as its summary.json has it."""

    id: str
    kind: Kind | Literal["transcript"]
    title: str
    created: float
    seconds: float
    segments: NotRequired[int]
    rendered: NotRequired[int]
    flagged: NotRequired[int]
    isFinished: NotRequired[bool]


@dataclass(frozen=True, kw_only=True)
class TranscriptionHeadView(TranscriptionHead):
    is_finished: bool


@dataclass(frozen=True, kw_only=True)
class FaultView(Fault):
    message: str


class TakeView(TypedDict):
    text: str
    seconds: float
    obstacle: str
    is_rushed: bool
    overrun: float
    check: Literal["words", "sound"] | None
    faults: list[FaultView]


@dataclass(frozen=True, kw_only=True)
class SegmentView(NarrationSegment):
    takes: list[TakeView]  # type: ignore[assignment]  # in brief, without the time of every word
    expected_speed: float
    # When a cue's speech begins, which may be a little before or after its time.
    speech_start: float
    current: int | None
    is_flagged: bool
    is_due: bool
    is_last_in_paragraph: bool


class ProjectChange(TypedDict):
    """A Change of the journal, to the project with this id."""

    id: str
    head: NarrationHead | TranscriptionHeadView | None
    put: Sequence[SegmentView | Paragraph]
    drop: Sequence[int]
    after: int | None
    revision: int
    undos: int
    redos: int


def change_view(project: AnyProject, change: Change[Any, Any]) -> ProjectChange:
    head, items = change.head, list(change.put)
    if isinstance(project, Narration):
        # The cast and the options decide which takes are current, so a new head can change every segment.
        before = project.previous_head
        is_recast = head and not (
            before and replace(head, title="", chapters=()) == replace(before, title="", chapters=())
        )
        moved = set(project.refit()) - {segment.id for segment in items}
        items = list(project) if is_recast else [*items, *(project.by_id[key] for key in moved)]
        items = [_segment(project, segment) for segment in items]
    else:
        head = head and TranscriptionHeadView(**vars(head), is_finished=project.is_finished)
    return ProjectChange(
        id=project.id,
        head=head,
        put=items,
        drop=change.drop,
        after=change.after,
        revision=project.revision,
        undos=len(project.undos),
        redos=len(project.redos),
    )


def _segment(project: Narration, segment: NarrationSegment) -> SegmentView:
    takes = [_take(project, segment, index) for index in range(len(segment.takes))]
    fields: dict[str, Any] = vars(segment) | {
        "text": segment.text.strip(),
        "takes": takes,
        "pause_after": project.pause_after(segment),
    }
    room, take = project.room(segment), project.current_take(segment)
    return SegmentView(
        **fields,
        is_last_in_paragraph=segment.ends_paragraph,
        expected_speed=room.speed(segment.estimate),
        speech_start=room.start(take.seconds if take else 0),
        current=project.current(segment),
        is_flagged=project.is_flagged(segment),
        is_due=next_step(project, segment) is not None,
    )


def _take(project: Narration, segment: NarrationSegment, index: int) -> TakeView:
    take = segment.takes[index]
    verdict = take.verdict
    return {
        "text": take.text.strip(),
        "seconds": take.seconds,
        "obstacle": project.obstacle(segment, index),
        "is_rushed": bool(segment.slot and take.wanted_seconds),
        "overrun": project.room(segment).overrun(take.seconds),
        "check": None if verdict is None else "words" if verdict.is_transcribed else "sound",
        "faults": [
            FaultView(**vars(fault), message=fault.describe(take.spoken))
            for fault in (verdict.faults if verdict else ())
        ],
    }
