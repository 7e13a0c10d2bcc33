"""Reads, builds and writes subtitles."""

from vocoloco.text.subtitles.build import TimedWord, build_cues
from vocoloco.text.subtitles.cue import Cue, Skipped, Subtitles, goes_on
from vocoloco.text.subtitles.measure import spread_words
from vocoloco.text.subtitles.read import MAX_CUES, MAX_SUBTITLE_BYTES, read_subtitles, spoken_cues
from vocoloco.text.subtitles.write import write_subtitles

__all__ = [
    "MAX_CUES",
    "MAX_SUBTITLE_BYTES",
    "Cue",
    "Skipped",
    "Subtitles",
    "TimedWord",
    "build_cues",
    "goes_on",
    "read_subtitles",
    "spoken_cues",
    "spread_words",
    "write_subtitles",
]
