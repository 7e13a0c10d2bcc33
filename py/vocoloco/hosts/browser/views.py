"""Projects as the page shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

from vocoloco.studio.checking.verdict import Fault
from vocoloco.studio.narration.fitting import expected_speed
from vocoloco.studio.narration.narrator import next_step
from vocoloco.studio.narration.project import CueTimes, Kind, Line, Narration, NarrationHead, Take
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
    isFinished: bool  # noqa: N815 (the page's spelling)


@dataclass(frozen=True, kw_only=True)
class FaultView(Fault):
    message: str


class TakeView(TypedDict):
    text: str
    seconds: float
    isUsable: bool
    isRushed: bool
    overrun: float
    check: Literal["words", "sound"] | None
    faults: list[FaultView]


class LineView(TypedDict):
    id: int
    text: str
    spoken: str
    isSpokenEdited: bool
    pauseAfter: float
    speaker: str
    seed: int
    chapter: int
    estimate: float
    slot: CueTimes | None
    expectedSpeed: float
    problem: str
    takes: list[TakeView]
    current: int | None
    isFlagged: bool
    isDue: bool


class ProjectChange(TypedDict):
    """A Change of the journal, to the project with this id."""

    id: str
    head: NarrationHead | TranscriptionHeadView | None
    put: Sequence[LineView | Paragraph]
    drop: Sequence[int]
    after: int | None


def change_view(project: AnyProject, change: Change[Any, Any]) -> ProjectChange:
    head, items = change.head, list(change.put)
    if isinstance(project, Narration):
        # The cast and the options decide which takes are current, so a new head can change every line.
        items = [_line(project, line) for line in (project if head else items)]
    else:
        head = head and TranscriptionHeadView(**vars(head), isFinished=project.is_finished)
    return {"id": project.id, "head": head, "put": items, "drop": change.drop, "after": change.after}


def _line(project: Narration, line: Line) -> LineView:
    return {
        "id": line.id,
        "text": line.text.strip(),
        "spoken": line.spoken,
        "isSpokenEdited": line.is_spoken_edited,
        "pauseAfter": line.pause_after,
        "speaker": line.speaker,
        "seed": line.seed,
        "chapter": line.chapter,
        "estimate": line.estimate,
        "slot": line.slot,
        "expectedSpeed": expected_speed(line),
        "problem": line.problem,
        "takes": [_take(project, line, take) for take in line.takes],
        "current": project.current(line),
        "isFlagged": project.is_flagged(line),
        "isDue": next_step(project, line) is not None,
    }


def _take(project: Narration, line: Line, take: Take) -> TakeView:
    verdict = take.verdict
    return {
        "text": take.text.strip(),
        "seconds": take.seconds,
        "isUsable": take.recipe == project.recipe(line.speaker),
        "isRushed": bool(line.slot and take.wanted_seconds),
        "overrun": line.overrun(take),
        "check": None if verdict is None else "words" if verdict.is_transcribed else "sound",
        "faults": [
            FaultView(**vars(fault), message=fault.describe(take.spoken))
            for fault in (verdict.faults if verdict else ())
        ],
    }
