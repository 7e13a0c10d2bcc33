"""Guesses an unknown word's pronunciation with g2p-en's small GRU encoder and decoder."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import NamedTuple

import numpy as np

from vocoloco.text.phonemes.english import alignment

_VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split()
_CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split()
# The network's ids: a few control symbols, and then these in alphabetical order.
_PHONES = sorted([*(vowel + stress for vowel in _VOWELS for stress in "012"), "UW", *_CONSONANTS])
_FIRST_PHONE, _START, _STOP = 4, 2, 3
_FIRST_LETTER, _END_OF_WORD = 3, 2
_BEAM = 4
# A path this far behind the best, in log probability, seldom wins.
_MARGIN = 3


class _Path(NamedTuple):
    score: float
    symbols: tuple[int, ...]
    # Where in the word its next sound may start.
    places: frozenset[int]
    # Of the decoder's states.
    row: int


class Guesser:
    def __init__(self, checkpoint: bytes) -> None:
        with np.load(BytesIO(checkpoint)) as archive:
            weights = self._weights = dict(archive)
        # What each symbol adds to the gates does not depend on the state.
        self._inputs = {
            side: weights[f"{side}_emb"] @ weights[f"{side}_w_ih"].T + weights[f"{side}_b_ih"]
            for side in ("enc", "dec")
        }

    def guess(self, word: str) -> list[str]:
        """ARPAbet phones for a word of the letters a to z: the likeliest that account for its letters in order."""
        states = np.zeros((1, self._weights["enc_w_hh"].shape[1]), np.float32)
        for letter in [*(ord(letter) - ord("a") + _FIRST_LETTER for letter in word), _END_OF_WORD]:
            states = self._step("enc", [letter], states)

        beam = [_Path(0.0, (_START,), frozenset(alignment.skipping(word, 0)), 0)]
        best = None
        for _ in range(2 * len(word) + 4):
            states = self._step("dec", [path.symbols[-1] for path in beam], states[[path.row for path in beam]])
            logits = states @ self._weights["fc_w"].T + self._weights["fc_b"]
            scores = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True) + [[path.score] for path in beam]
            for path, score in zip(beam, scores[:, _STOP], strict=True):
                if len(word) in path.places and len(path.symbols) > 1 and (best is None or score > best.score):
                    best = path._replace(score=score)
            longer = list(islice(_extended(word, beam, scores, best.score if best else -np.inf), _BEAM))
            if not longer:
                break
            beam = longer
        return [_PHONES[symbol - _FIRST_PHONE] for symbol in (best or beam[0]).symbols[1:]]

    def _step(self, side: str, symbols: list[int], states: np.ndarray) -> np.ndarray:
        weights = self._weights
        gates = (len(symbols), 3, -1)
        new = self._inputs[side][symbols].reshape(gates).swapaxes(0, 1)
        old = (states @ weights[f"{side}_w_hh"].T + weights[f"{side}_b_hh"]).reshape(gates).swapaxes(0, 1)
        reset, keep = 0.5 + 0.5 * np.tanh((new[:2] + old[:2]) / 2)
        return np.asarray(keep * states + (1 - keep) * np.tanh(new[2] + reset * old[2]))


def _extended(word: str, beam: list[_Path], scores: np.ndarray, floor: float) -> Iterator[_Path]:
    """The paths with one more phone that the spelling allows, likeliest first, while they score above `floor`."""
    scores = scores[:, _FIRST_PHONE:]
    for index in np.argsort(-scores, axis=None).tolist():
        row, phone = divmod(index, len(_PHONES))
        if scores[row, phone] <= floor:
            return
        if places := alignment.after(word, beam[row].places, _PHONES[phone]):
            floor = max(floor, scores[row, phone] - _MARGIN)
            yield _Path(scores[row, phone], (*beam[row].symbols, phone + _FIRST_PHONE), places, row)
