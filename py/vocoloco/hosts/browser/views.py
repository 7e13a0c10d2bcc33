"""Projects as the page shows them. web/ui/shared/projects/types.d.ts has these shapes."""

from typing import Any

from vocoloco.studio.narration.fitting import expected_speed
from vocoloco.studio.narration.narrator import next_step
from vocoloco.studio.narration.project import Line, Narration, Take
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.projects.store import AnyProject


def change_view(project: AnyProject, change: Change[Any, Any]) -> object:
    head, items = change.head, list(change.put)
    if isinstance(project, Narration):
        # The cast and the options decide which takes are current, so a new head can change every line.
        items = [_line(project, line) for line in (project if head else items)]
    else:
        head = head and vars(head) | {"isFinished": project.is_finished}
    return {"id": project.id, "head": head, "put": items, "drop": change.drop, "after": change.after}


def _line(project: Narration, line: Line) -> object:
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


def _take(project: Narration, line: Line, take: Take) -> object:
    verdict = take.verdict
    return {
        "text": take.text.strip(),
        "seconds": take.seconds,
        "isUsable": take.recipe == project.recipe(line.speaker),
        "isRushed": bool(line.slot and take.wanted_seconds),
        "overrun": line.overrun(take),
        "check": verdict and ("words" if verdict.is_transcribed else "sound"),
        "faults": [
            vars(fault) | {"message": fault.describe(take.spoken)} for fault in (verdict.faults if verdict else ())
        ],
    }
