"""What the readers, the writers and the builder of subtitles share. Times are in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cue:
    """`text` is plain, and may have several lines. `line` is where the cue's times are in its file, from 1."""

    start: float
    end: float
    text: str
    speaker: str = ""
    line: int = 0


@dataclass(frozen=True)
class Skipped:
    """Part of a file that gave no cue."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class Subtitles:
    """`cues` are in order of their start, and may overlap. `skipped` is in the file's order."""

    cues: list[Cue]
    skipped: list[Skipped]
    encoding: str
    is_guess: bool
