"""Finds the cues of SubStation Alpha: ASS and SSA."""

import re
from collections.abc import Iterator

from vocoloco.text.subtitles.cue import Cue, Skipped
from vocoloco.text.subtitles.times import parse_time

_USUAL_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_OTHER_EVENTS = ("comment", "picture", "sound", "movie", "command")
_BRACES = re.compile(r"(?<!\\)\{([^{}]*)\}")
_DRAWING_SCALE = re.compile(r"\\p(\d)")


def is_substation(lines: list[str]) -> bool:
    """By whichever comes first, since a cue of one format may quote the other."""
    for line in lines:
        if line.lower().startswith(("[script info]", "[events]", "[v4", "dialogue:")):
            return True
        if "-->" in line:
            return False
    return False


def scan_substation(lines: list[str]) -> Iterator[Cue | Skipped]:
    """Cues without their override blocks and drawings. `lines` are stripped."""
    fields = _USUAL_FIELDS
    in_events = False
    for number, line in enumerate(lines, 1):
        kind, _, rest = line.partition(":")
        kind = kind.strip().lower()
        if line.startswith("[") and line.endswith("]"):
            in_events = kind == "[events]"
        elif kind == "dialogue":
            yield _cue(dict(zip(fields, rest.split(",", len(fields) - 1), strict=False)), number, line)
        elif not in_events or not line or line.startswith(";"):
            continue
        elif kind == "format":
            # Some players ignore this line, so a damaged one goes unnoticed.
            declared = [field.strip() for field in rest.lower().split(",")]
            fields = declared if {"start", "end", "text"} <= set(declared) else _USUAL_FIELDS
        elif kind in _OTHER_EVENTS:
            yield Skipped(number, f"it is a {kind}", rest.split(",", len(fields) - 1)[-1])
        else:
            yield Skipped(number, "it has no times", line)


def _cue(values: dict[str, str], number: int, line: str) -> Cue | Skipped:
    if "text" not in values:
        return Skipped(number, "some of its fields are missing", line)
    start, end = parse_time(values.get("start", "")), parse_time(values.get("end", ""))
    if start is None or end is None:
        return Skipped(number, "its times cannot be read", line)
    text, has_drawing = without_overrides(values["text"])
    if has_drawing and not text.strip():
        return Skipped(number, "it is a drawing", values["text"])
    return Cue(start, end, text, values.get("name", values.get("actor", "")).strip(), number)


def without_overrides(text: str) -> tuple[str, bool]:
    """The words, and whether there was a drawing: between \\p1 and \\p0 the text is a path."""
    first, *pieces = _BRACES.split(text)
    words = [first]
    is_drawing = has_drawing = False
    for overrides, piece in zip(pieces[::2], pieces[1::2], strict=True):
        if scales := _DRAWING_SCALE.findall(overrides):
            is_drawing = scales[-1] != "0"
        has_drawing |= is_drawing
        if not is_drawing:
            words.append(piece)
    return "".join(words).replace(r"\n", " ").replace(r"\{", "{").replace(r"\}", "}"), has_drawing
