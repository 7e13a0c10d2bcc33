"""What the readers, the writers and the builder of subtitles share. Times are in seconds."""

from dataclasses import dataclass, field

# U+2060 WORD JOINER has no width. SRT has no escapes, so the writer breaks up whatever looks like syntax with one, and
# the reader drops it last.
GUARD = "\u2060"
# No guard stops a player from hiding what is between braces in SRT. These look alike, and the reader changes them back.
BRACES = {"{": "｛" + GUARD, "}": "｝" + GUARD}
_LONGEST_BREAK_SECONDS = 0.5


def unguarded(text: str) -> str:
    for brace, stand_in in BRACES.items():
        text = text.replace(stand_in, brace)
    return text.replace(GUARD, "")


@dataclass(frozen=True)
class Cue:
    """`text` is plain, and may have several lines. `line` is where the cue's times are in its file, from 1."""

    start: float
    end: float
    text: str
    speaker: str = ""
    line: int = 0
    # What it was translated from.
    original: str = ""
    # Whether a dash or a label says that somebody else speaks.
    opens_turn: bool = field(default=False, compare=False)


def goes_on(cue: Cue, following: Cue) -> bool:
    """Whether the same speaker carries on at once. If the first cue is unfinished, they are one sentence."""
    is_prompt = following.start - cue.end <= _LONGEST_BREAK_SECONDS
    return following.speaker == cue.speaker and (is_prompt or following.text.lstrip(".… ")[:1].islower())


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
    encoding: str = "utf-8"
    is_guess: bool = False
