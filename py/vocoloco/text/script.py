"""Turns what someone wrote into the segments that a model speaks."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from vocoloco.errors import InputError
from vocoloco.text import split
from vocoloco.text.english.spoken import spoken_form


@dataclass(frozen=True)
class Reading:
    """How one model and voice want their text."""

    seconds: Callable[[str], float]
    language: str | None = None
    longest: float = 20
    shortest: float = 0.8
    tags: frozenset[str] = frozenset()
    dictionary: Mapping[str, str] = field(default_factory=dict)
    is_ascii: bool = False


@dataclass(frozen=True)
class Segment:
    text: str
    spoken: str
    pause_after: float
    speaker: str = ""
    duration: float | None = None


def segments(text: str, reading: Reading, cast: Mapping[str, Reading] | None = None) -> list[Segment]:
    if not any(map(str.isalnum, text)):
        raise InputError("The text has nothing that can be spoken. Give some words.")
    pieces = split.sentences(text, lambda piece: reading.seconds(spoken(piece, reading)), reading.longest)
    return [
        Segment(piece, spoken(piece, reading), 0.25 * (number < len(pieces))) for number, piece in enumerate(pieces, 1)
    ]


def spoken(text: str, reading: Reading) -> str:
    return spoken_form(text) if reading.is_ascii else " ".join(text.split())


def speakers(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"(?m)^(\w{1,30})[:：]", text)))


def require_dictionary(entries: object) -> dict[str, str]:
    if not isinstance(entries, Mapping) or not all(isinstance(part, str) for pair in entries.items() for part in pair):
        raise InputError("A dictionary maps written words to how they are said. Give text for both.")
    return dict(entries)


def parse_dictionary(content: str) -> dict[str, str]:
    pairs = (line.partition("=") for line in content.splitlines() if line.strip())
    return require_dictionary({written.strip(): said.strip() for written, _, said in pairs})


def warnings(segments: Sequence[Segment], reading: Reading) -> list[str]:
    has_digits = any(re.search(r"\d", segment.spoken) for segment in segments)
    return ["Digits are left as written. Write them out in words."] if has_digits else []
