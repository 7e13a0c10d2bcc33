"""Guesses an unknown word's pronunciation with g2p-en's small GRU encoder and decoder."""

from io import BytesIO

import numpy as np

_VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split()
_CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split()
# The network's ids: a few control symbols, and then these in alphabetical order.
_PHONES = sorted([*(vowel + stress for vowel in _VOWELS for stress in "012"), "UW", *_CONSONANTS])
_FIRST_PHONE, _START, _STOP = 4, 2, 3
_FIRST_LETTER, _END_OF_WORD = 3, 2


class Guesser:
    def __init__(self, checkpoint: bytes) -> None:
        with np.load(BytesIO(checkpoint)) as archive:
            self._weights = dict(archive)

    def guess(self, word: str) -> list[str]:
        """ARPAbet phones for a word of the letters a to z."""
        state = np.zeros(self._weights["enc_w_hh"].shape[1], np.float32)
        for letter in [*(ord(letter) - ord("a") + _FIRST_LETTER for letter in word), _END_OF_WORD]:
            state = self._step("enc", letter, state)

        phones = []
        symbol = _START
        for _ in range(2 * len(word) + 4):
            state = self._step("dec", symbol, state)
            symbol = int(np.argmax(self._weights["fc_w"] @ state + self._weights["fc_b"]))
            if symbol <= _STOP:
                break
            phones.append(_PHONES[symbol - _FIRST_PHONE])
        return phones

    def _step(self, side: str, symbol: int, state: np.ndarray) -> np.ndarray:
        weights = self._weights
        new = (weights[f"{side}_w_ih"] @ weights[f"{side}_emb"][symbol] + weights[f"{side}_b_ih"]).reshape(3, -1)
        old = (weights[f"{side}_w_hh"] @ state + weights[f"{side}_b_hh"]).reshape(3, -1)
        reset, keep = 0.5 + 0.5 * np.tanh((new[:2] + old[:2]) / 2)
        return np.asarray(keep * state + (1 - keep) * np.tanh(new[2] + reset * old[2]))
