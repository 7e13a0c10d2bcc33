"""The table of words with more than one reading, and of the forms made from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

EnglishAccent = Literal["en-us", "en-gb"]

# Parts of speech, as far as sound depends on them. "past" is a verb's past tense or participle.
PARTS = ("noun", "verb", "past", "adj", "adv", "name", "other")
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


def load_readings() -> dict[str, list[Reading]]:
    readings: dict[str, list[Reading]] = {}
    for line in READINGS_FILE.read_text(encoding="utf-8").splitlines()[1:]:
        word, name, parts, american, british = line.split("\t")
        reading = Reading(name, PARTS if parts == "all" else tuple(parts.split(",")), american, british)
        readings.setdefault(word, []).append(reading)
    return readings


def with_s(phonemes: str, accent: EnglishAccent) -> str:
    """Adds the ending of a plural or a possessive."""
    if phonemes[-1] in "szʃʒʧʤ":
        return phonemes + ("ɪz" if accent == "en-gb" else "ᵻz")
    return phonemes + ("s" if phonemes[-1] in "ptkfθ" else "z")
