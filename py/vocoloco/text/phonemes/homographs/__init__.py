"""Chooses between the readings of words such as "live", "wind" and "read"."""

from collections.abc import Sequence

from vocoloco.text.phonemes.homographs.readings import EnglishAccent, load_readings


class Homographs:
    def __init__(self) -> None:
        self._readings = load_readings()

    def pronounce(self, words: Sequence[str], index: int, accent: EnglishAccent) -> str | None:
        """The phonemes of `words[index]`, or None if the lexicon is enough for that word."""
        readings = self._readings.get(words[index].lower())
        if readings is None:
            return None
        part = "verb" if index and words[index - 1].lower() in ("to", "i", "we", "you", "they") else "noun"
        return next(reading for reading in readings if part in reading.parts).phonemes(accent)
