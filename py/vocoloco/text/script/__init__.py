"""From what someone wrote to the segments that a model speaks. docs/text.md gives the rules."""

from vocoloco.text.script.notices import warnings
from vocoloco.text.script.reading import Reading, Segment
from vocoloco.text.script.segmenting import segments, spoken
from vocoloco.text.script.turns import speakers

__all__ = ["Reading", "Segment", "segments", "speakers", "spoken", "warnings"]
