"""A segment as a reader should see it while it is spoken: for subtitles, and for reading along."""

import re
from collections.abc import Collection

from vocoloco.studio.narration.project import NarrationSegment, Take
from vocoloco.text.compare import timed_words
from vocoloco.text.script import Reading, without_markup
from vocoloco.types.transcript import Word


def caption(segment: NarrationSegment, cast: Collection[str]) -> str:
    """As written, with its digits, but without speakers' labels, directions and decoration."""
    if segment.slot:
        return segment.text
    text = "".join(without_markup(segment.text, Reading(len)))
    names = "|".join(re.escape(name) for name in cast if name)
    if names:
        text = re.sub(rf"(?im)^ *+(?:{names}) ?[:：]", "", text)
    return " ".join(text.split())


def caption_words(text: str, take: Take) -> list[Word]:
    """Timed by the model if it knows, else by the check if there was one, and else by their length."""
    return timed_words(text, take.words or (take.verdict.words if take.verdict else ()), 0, take.seconds)
