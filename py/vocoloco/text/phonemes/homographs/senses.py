"""Weighs the words around "bow", "row" or "bass", whose part of speech does not settle the reading."""

import json
import math
from pathlib import Path

from vocoloco.text.phonemes.homographs.readings import Reading
from vocoloco.text.phonemes.homographs.tagger import Tagger
from vocoloco.text.phonemes.homographs.tokens import shape

SENSES_FILE = Path(__file__).with_name("senses.json")
# The tagger is never trusted to rule a reading out.
_LEAST_PROBABILITY = 1e-4

# By word, then by cue: what the cue adds to the log odds of each reading after the first.
CueWeights = dict[str, dict[str, list[float]]]


def load_cue_weights() -> CueWeights:
    weights: CueWeights = json.loads(SENSES_FILE.read_bytes())
    return weights


def cues(tokens: list[str], index: int, tagger: Tagger, parts: dict[str, float]) -> list[str]:
    """A bare word is a cue from anywhere nearby. Other cues have a place: "< a", "> of", ">> tie"."""
    words = [token.lower() for token in tokens]
    second_before, before, _, after, second_after = ["", "", *words, "", ""][index : index + 5]
    opens_sentence = before in ("", '"', ".", "!", "?")
    stems = [word.removesuffix("'s") for word in words]
    found = [
        "= always",
        f"= {_likeliest(parts)}",
        "= opening" if opens_sentence else f"= shape {shape(tokens[index])}",
        f"< {before}",
        f"> {after}",
        f"<< {second_before}",
        f">> {second_after}",
        f"< {second_before} {before}",
        f"> {after} {second_after}",
        *sorted({stem for stem in stems if stem.isalpha()} - {stems[index]}),
    ]
    if after == "to" and second_after:
        # Tells "was used to cut" from "was used to cutting" and "was used to hardship".
        form = "ing" if second_after.endswith("ing") else _likeliest(tagger.parts(tokens, index + 2))
        found += [f"= to {form}", f"= {before} to {form}"]
    return found


def _likeliest(parts: dict[str, float]) -> str:
    return max(parts, key=parts.__getitem__)


def log_probabilities(readings: list[Reading], parts: dict[str, float]) -> list[float]:
    """What the part of speech alone says of each reading."""
    return [math.log(sum(parts[part] for part in reading.parts) + _LEAST_PROBABILITY) for reading in readings]
