"""The sources of English pronunciations, each in the alphabet of one accent's gold lexicon."""

from functools import cached_property
from io import BytesIO
from zipfile import ZipFile

from vocoloco.text.phonemes.alphabet import demoted, stressed
from vocoloco.text.phonemes.english import arpabet
from vocoloco.text.phonemes.english.guesser import Guesser
from vocoloco.text.phonemes.english.sorted_lines import SortedLines
from vocoloco.text.phonemes.pronunciation import Accent, ReadAsset

_LONGEST_GUESS = 16
# Words that our own text rules write, which neither lexicon has.
_ADDED = {"miz": "M IH1 Z", "kilohm": "K IH1 L OW2 M"}


class Lexicon:
    """A look-up gives an empty string for a word that it lacks."""

    def __init__(self, gold_archive: bytes, cmudict_archive: bytes, *, is_british: bool) -> None:
        self.is_british = is_british
        self._gold = SortedLines(_member(gold_archive, "gold.dict"))
        self._cmudict_archive = cmudict_archive

    @classmethod
    async def load(cls, accent: Accent, read_asset: ReadAsset) -> "Lexicon":
        gold, cmudict = await read_asset(f"vendor/gold-{accent}.zip"), await read_asset("vendor/english.zip")
        return cls(gold, cmudict, is_british=accent == "en-gb")

    # Many sentences need neither of these.
    @cached_property
    def _cmudict(self) -> SortedLines:
        return SortedLines(_member(self._cmudict_archive, "cmudict.dict"))

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(_member(self._cmudict_archive, "checkpoint20.npz"))

    def gold(self, word: str) -> str:
        """The usual reading of the word in exactly this case."""
        # Some British entries write the vowel of "bird" as əː.
        return self._gold.get(word).partition(" ")[0].replace("əː", "ɜː")

    def gold_reading(self, word: str, tag: str) -> str | None:
        """The reading under one of misaki's tags, if there is one. An empty reading means letter by letter."""
        readings = dict(field.split("=") for field in self._gold.get(word).split(" ")[1:])
        return readings.get(tag)

    def cmudict(self, word: str) -> str:
        """`word` is in lower case."""
        phones = self._cmudict.get(word) or _ADDED.get(word, "")
        return phones and self._from_arpabet(word, phones.split())

    def guess(self, word: str) -> str:
        """`word` has only the letters a to z."""
        pieces = (word[start : start + _LONGEST_GUESS] for start in range(0, len(word), _LONGEST_GUESS))
        return "".join(stressed(self._from_arpabet(piece, self._guesser.guess(piece))) for piece in pieces)

    def spell(self, letters: str) -> str:
        names = [self.gold(letter) for letter in letters.upper() if letter.isalpha()]
        return "".join([*map(demoted, names[:-1]), *names[-1:]])

    def _from_arpabet(self, word: str, phones: list[str]) -> str:
        return arpabet.british(word, phones) if self.is_british else arpabet.american(phones)


def _member(archive: bytes, name: str) -> bytes:
    with ZipFile(BytesIO(archive)) as files:
        return files.read(name)
