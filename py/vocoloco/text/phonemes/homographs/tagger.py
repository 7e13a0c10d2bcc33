"""A small bidirectional LSTM that gives one word's part of speech."""

import base64
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vocoloco.text.phonemes.homographs.readings import PARTS
from vocoloco.text.phonemes.homographs.tokens import shape, suffix

Floats = NDArray[np.float32]

TAGGER_FILE = Path(__file__).with_name("tagger.json")
# Row 0 of a table is for what the table lacks.
UNKNOWN = 0


def numbered(entries: list[str]) -> dict[str, int]:
    return {entry: row for row, entry in enumerate(entries, UNKNOWN + 1)}


def table_rows(token: str, words: dict[str, int], suffixes: dict[str, int]) -> tuple[int, int, int]:
    return words.get(token.lower(), UNKNOWN), suffixes.get(suffix(token), UNKNOWN), shape(token)


def _sigmoid(values: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values))


class Tagger:
    """Weights have PyTorch's names and layouts, and are stored as signed bytes with a scale for each array."""

    def __init__(self, path: Path = TAGGER_FILE) -> None:
        stored = json.loads(path.read_bytes())
        self._words = numbered(stored["words"].split(" "))
        self._suffixes = numbered(stored["suffixes"].split(" "))
        self._part_of_tag = np.array([PARTS.index(part) for part in stored["parts"]])
        self._weights: dict[str, Floats] = {
            name: np.frombuffer(base64.b64decode(array["bytes"]), np.int8).reshape(array["shape"])
            * np.float32(array["scale"])
            for name, array in stored["weights"].items()
        }

    def parts(self, tokens: list[str], index: int) -> dict[str, float]:
        """The probability of each part of speech for `tokens[index]`."""
        weights = self._weights
        rows = np.array([table_rows(token, self._words, self._suffixes) for token in tokens])
        tables = (weights["words.weight"], weights["suffixes.weight"], weights["shapes.weight"])
        inputs = np.hstack([table[column] for table, column in zip(tables, rows.T, strict=True)])
        left = self._last_state(inputs[: index + 1], "l0")
        right = self._last_state(inputs[index:][::-1], "l0_reverse")
        hidden = np.maximum(weights["hidden.weight"] @ np.concatenate((left, right)) + weights["hidden.bias"], 0)
        logits = weights["tags.weight"] @ hidden + weights["tags.bias"]
        odds = np.bincount(self._part_of_tag, np.exp(logits - logits.max()), len(PARTS))
        return dict(zip(PARTS, (odds / odds.sum()).tolist(), strict=True))

    def _last_state(self, inputs: Floats, layer: str) -> Floats:
        """[steps, channels] to [width]."""
        weights = self._weights
        recurrent = weights[f"lstm.weight_hh_{layer}"]
        bias = weights[f"lstm.bias_ih_{layer}"] + weights[f"lstm.bias_hh_{layer}"]
        state = cell = np.zeros(recurrent.shape[1], np.float32)
        for step in inputs @ weights[f"lstm.weight_ih_{layer}"].T + bias:
            gates = (step + recurrent @ state).reshape(4, -1)
            input_gate, forget_gate, _, output_gate = _sigmoid(gates)
            cell = forget_gate * cell + input_gate * np.tanh(gates[2])
            state = output_gate * np.tanh(cell)
        return state
