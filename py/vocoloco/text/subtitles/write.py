"""Writes cues as SRT or WebVTT."""

from collections.abc import Iterable
from typing import Literal

from vocoloco.text.subtitles.cue import Cue


def write_subtitles(cues: Iterable[Cue], style: Literal["srt", "vtt"]) -> str:
    import pysubs2  # noqa: PLC0415

    file = pysubs2.SSAFile()
    for cue in cues:
        file.append(pysubs2.SSAEvent(round(cue.start * 1000), round(cue.end * 1000), cue.text.replace("\n", r"\N")))
    return file.to_string(style)
