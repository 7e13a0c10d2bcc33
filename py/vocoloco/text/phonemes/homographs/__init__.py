"""Chooses between the readings of words such as "live", "wind" and "read". `scripts/homographs` makes its data."""

from collections.abc import Sequence

from vocoloco.text.phonemes.homographs.readings import PARTS, EnglishAccent, Reading, load_readings, with_s
from vocoloco.text.phonemes.homographs.senses import cues, load_cue_weights, log_probabilities
from vocoloco.text.phonemes.homographs.tagger import Tagger
from vocoloco.text.phonemes.homographs.tokens import window

_POSSESSIVE = dict.fromkeys(PARTS, 0.0) | {"noun": 1.0}


class Homographs:
    def __init__(self) -> None:
        self._readings = load_readings()
        self._tagger = Tagger()
        self._cue_weights = load_cue_weights()

    def pronounce(self, words: Sequence[str], index: int, accent: EnglishAccent) -> str | None:
        """The phonemes of `words[index]`, where `words` are a sentence's words and marks.

        None unless the word has two readings, or is a form of one that has, such as "housed".
        """
        written = words[index].lower()
        word = written.removesuffix("'s")
        readings = self._readings.get(word)
        if readings is None:
            return None
        reading = readings[0] if len(readings) == 1 else self._choose(word, *window(words, index))
        return reading.phonemes(accent) if word == written else with_s(reading.phonemes(accent), accent)

    def _choose(self, word: str, tokens: list[str], index: int) -> Reading:
        readings = self._readings[word]
        is_possessive = tokens[index].lower() != word
        parts = _POSSESSIVE if is_possessive else self._tagger.parts(tokens, index)
        scores = log_probabilities(readings, parts)
        if cue_weights := self._cue_weights.get(word):
            for cue in cues(tokens, index, self._tagger, parts):
                for place, weight in enumerate(cue_weights.get(cue, ()), 1):
                    scores[place] += weight
        return readings[scores.index(max(scores))]
