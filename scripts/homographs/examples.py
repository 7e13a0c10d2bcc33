"""Reads sentences whose readings are marked, as in `The wind|noun fell.`"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vocoloco.text.normalise.spelling import raw_spoken
from vocoloco.text.phonemes.homographs.readings import Reading
from vocoloco.text.phonemes.homographs.tokens import tokenize

WRITTEN = Path(__file__).with_name("training.txt")
_MARK = re.compile(r"(\w+)\|([a-z]+)")


@dataclass(frozen=True)
class Example:
    """`label` is the name of the reading of `tokens[index]`, or else its part of speech."""

    spoken: str
    index: int
    label: str

    @cached_property
    def tokens(self) -> list[str]:
        return tokenize(self.spoken)

    @property
    def word(self) -> str:
        return self.tokens[self.index].lower().removesuffix("'s")


def labelled(readings: list[Reading], label: str) -> Reading:
    named = [reading for reading in readings if reading.name == label]
    return (named or [reading for reading in readings if label in reading.parts])[0]


def unmarked(line: str) -> str:
    return _MARK.sub(r"\1", line)


def parse_marked(lines: Iterable[str]) -> list[Example]:
    return [example for line in lines for example in _examples(line)]


def _examples(line: str) -> Iterator[Example]:
    spoken = raw_spoken(unmarked(line), "en")
    tokens = tokenize(spoken)
    for mark in _MARK.finditer(line):
        before = tokenize(raw_spoken(unmarked(line[: mark.start()]), "en"))
        places = [index for index, token in enumerate(tokens) if token.removesuffix("'s") == mark[1]]
        # A name such as "4Minute" does not survive as one word.
        if places:
            yield Example(spoken, min(places, key=lambda index: abs(index - len(before))), mark[2])


def marked_lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
