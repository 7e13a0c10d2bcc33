"""Groups timed words into cues."""

import re
from collections.abc import Iterable
from typing import Protocol

from vocoloco.text.subtitles.cue import Cue
from vocoloco.transcript import Word


class TimedWord(Protocol):
    @property
    def word(self) -> str: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


def build_cues(words: Iterable[TimedWord], speaker: str = "", *, until: float | None = None) -> list[Cue]:
    cues: list[Cue] = []
    for word in words:
        if cues and len(cues[-1].text + word.word) <= 42:
            cues[-1] = Cue(cues[-1].start, word.end, cues[-1].text + word.word, speaker)
        else:
            cues.append(Cue(word.start, word.end, word.word.lstrip(), speaker))
    return cues


def spread_words(text: str, start: float, end: float) -> list[Word]:
    pace = (end - start) / max(len(text), 1)
    found = re.finditer(r"\s*\S+(?:\s+$)?|\s+", text)
    return [Word(word[0], start + word.start() * pace, start + word.end() * pace) for word in found]
