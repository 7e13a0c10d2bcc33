"""American pronunciations in ARPAbet: from CMUdict where it has the word, else pieced together or guessed."""

import re
from io import BytesIO
from zipfile import ZipFile

from vocoloco.text.english.guesser import Guesser

ASSET = "vendor/english.zip"
_SHORTEST_PART = 4
_LONGEST_GUESS = 16
_LONGEST_INITIALISM = 4
# Known as words, but said letter by letter when written in capitals.
_INITIALISMS = {"AI", "ID", "LA", "UN", "US"}


class Lexicon:
    def __init__(self, archive: bytes) -> None:
        with ZipFile(BytesIO(archive)) as files:
            # Searched in place: indexing 135,000 lines takes longer than speaking a sentence.
            self._entries = b"\n" + files.read("cmudict.dict")
            self._guesser = Guesser(files.read("checkpoint20.npz"))

    def pronounce(self, word: str) -> list[str]:
        """`word` is ASCII letters, perhaps with apostrophes inside."""
        lower = word.lower()
        if word not in _INITIALISMS and (known := self._look_up(lower)):
            return known
        if lower.endswith("'s"):
            return _with_s(self.pronounce(word[:-2]))
        letters = lower.replace("'", "")
        if (word.isupper() and len(letters) <= _LONGEST_INITIALISM) or not re.search("[aeiouy]", letters):
            return self.spell(letters)
        if letters.endswith("s") and (singular := self._look_up(letters[:-1])):
            return _with_s(singular)
        return self._compound(letters) or self._guess(letters)

    def spell(self, letters: str) -> list[str]:
        return [phone for letter in letters.lower() for phone in self._look_up(f"{letter}.")]

    def _look_up(self, word: str) -> list[str]:
        start = self._entries.find(f"\n{word} ".encode())
        if start < 0:
            return []
        line = self._entries[start + 1 : self._entries.index(b"\n", start + 1)]
        return line.decode().partition("#")[0].split()[1:]

    def _compound(self, word: str) -> list[str]:
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1) if len(word) <= 2 * _LONGEST_GUESS else ()
        for cut in sorted(cuts, key=lambda cut: abs(2 * cut - len(word))):
            if (head := self._look_up(word[:cut])) and (tail := self._look_up(word[cut:])):
                return head + [phone.replace("1", "2") for phone in tail]
        return []

    def _guess(self, word: str) -> list[str]:
        pieces = (word[start : start + _LONGEST_GUESS] for start in range(0, len(word), _LONGEST_GUESS))
        return [phone for piece in pieces for phone in self._guesser.guess(piece)]


def _with_s(phones: list[str]) -> list[str]:
    last = phones[-1] if phones else ""
    if last in ("S", "Z", "SH", "ZH", "CH", "JH"):
        return [*phones, "IH0", "Z"]
    return [*phones, "S" if last in ("P", "T", "K", "F", "TH") else "Z"]
