"""The table of words with more than one reading, and of the forms made from them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

EnglishAccent = Literal["en-us", "en-gb"]

# Parts of speech, as far as sound depends on them. "past" is a verb's past tense or participle.
PARTS: tuple[str, ...] = ("noun", "verb", "past", "adj", "adv", "name", "other")
READINGS_FILE = Path(__file__).with_name("readings.tsv")


@dataclass(frozen=True)
class Reading:
    name: str
    # Where two readings of a word share a part of speech, only its sense tells them apart.
    parts: tuple[str, ...]
    american: str
    british: str

    def phonemes(self, accent: EnglishAccent) -> str:
        return self.british if accent == "en-gb" else self.american


def load_readings(path: Path = READINGS_FILE) -> dict[str, list[Reading]]:
    """In the file, "all" is every part of speech, and "rest" is those that the word's row above leaves."""
    readings: dict[str, list[Reading]] = {}
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        word, name, listed, american, british = line.split("\t")
        above = readings.setdefault(word, [])
        if listed == "rest":
            parts = other_parts(above[-1].parts)
        else:
            parts = PARTS if listed == "all" else tuple(listed.split(","))
        above.append(Reading(name, parts, american, british))
    return readings


@cache
def other_parts(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part for part in PARTS if part not in parts)


def depends_on_sense(readings: list[Reading]) -> bool:
    return sum(len(reading.parts) for reading in readings) > len(PARTS)


def with_s(phonemes: str, accent: EnglishAccent) -> str:
    """Adds the ending of a plural or a possessive."""
    if phonemes[-1] in "szʃʒʧʤ":
        return phonemes + ("ɪz" if accent == "en-gb" else "ᵻz")
    return phonemes + ("s" if phonemes[-1] in "ptkfθ" else "z")
