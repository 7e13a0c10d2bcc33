"""From what someone wrote to the segments that a model speaks (docs/reference/text.md). Start at pipeline.py."""

from vocoloco.text.script.notices import warnings
from vocoloco.text.script.pipeline import raw_segment, segments, spoken, spoken_cue, without_markup
from vocoloco.text.script.records import Reading, Segment
from vocoloco.text.script.turns import speakers

__all__ = [
    "Reading",
    "Segment",
    "raw_segment",
    "segments",
    "speakers",
    "spoken",
    "spoken_cue",
    "warnings",
    "without_markup",
]
