"""Gives the sentences of one turn their spoken copies, cutting those that are too long for the model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.languages.roman import ROMAN, from_roman
from vocoloco.text.languages.writing import closed
from vocoloco.text.normalise.numbers import reads_numbers
from vocoloco.text.normalise.spelling import spelled
from vocoloco.text.script.cuts import CLAUSE_END, cut_before
from vocoloco.text.script.markup import BREAK, PAUSE, REST, STAND_IN, Mask
from vocoloco.text.script.reading import Reading
from vocoloco.text.script.sentences import Ending, sentence_ends
from vocoloco.text.script.turns import Turn

# No more characters than this are measured at once, which keeps the work linear where nothing ends a sentence.
_WIDEST_REACH = 4000
# Aiming a little under the cap saves most second tries.
_AIM = 0.95
_SPEAKABLE = re.compile(rf"[^\W_]|{STAND_IN.pattern}")
# A numeral alone, or before a title on its line. L and C are rather letters, and so is V in "V. Smith".
_NUMBERED_HEADING = re.compile(
    rf"[\0-\3 \t]{{0,200}}+(?![LC]\b)(?:{ROMAN}\.?[\0-\2 \t]*+[\n\3]|(?![VX]\. [A-Z][a-z]+\b(?<! The))"
    rf"{ROMAN}(?:\.(?: ++|--|—)|:? ?[:–—] ?)(?![A-Z]\.|I\b)"
    rf"[\0\1\"“'‘]*+[A-ZÀ-Þ][^\n\3.!?]{{2,80}}+[.!?]?[\0\1\"”'’ ]*+(?:[\n\3]|\Z))"
)
_LETTER_HEADING = re.compile(r"[\0-\3 \t]{0,200}+([LC])\.?[\0-\2 \t]*+[\n\3]")
_LONGEST_CHAPTER = 100_000


@dataclass(slots=True)
class Piece:
    reader: "Reader"
    # Places in the whole text.
    start: int
    stop: int
    spoken: str
    seconds: float
    ending: Ending
    # The seconds that a marker asks for.
    pause: float | None = None


class Reader:
    def __init__(self, turn: Turn, reading: Reading, likely_language: str | None) -> None:
        self.speaker, self.reading = turn.speaker, reading
        self._offset = turn.start
        self._mask = Mask(turn.text, reading)
        self._language = reading.language or ("en" if reading.reads_phonemes else None)
        self._likely_language = likely_language

    def sentences(self) -> Iterator[Piece]:
        """Whole, however long they are."""
        start = 0
        for stop, ending in sentence_ends(self._mask):
            yield self._piece(start, stop, ending)
            start = stop

    def pieces(self) -> Iterator[Piece]:
        start = 0
        for stop, ending in sentence_ends(self._mask):
            yield from self._fitted(start, stop, ending)
            start = stop

    def cut_at_clause(self, piece: Piece, seconds: float) -> list[Piece]:
        """Cuts at the last clause that ends within `seconds`, or else at the first after that."""
        start, stop = piece.start - self._offset, piece.stop - self._offset
        best = [piece]
        for clause in CLAUSE_END.finditer(self._mask.text, start, min(stop, start + _WIDEST_REACH)):
            halves = [self._piece(start, clause.end(), Ending.CUT), self._piece(clause.end(), stop, piece.ending)]
            if halves[0].seconds > seconds and len(best) > 1:
                break
            if all(half.spoken and self.reading.shortest <= half.seconds <= self.reading.longest for half in halves):
                best = halves
        return best

    def _fitted(self, start: int, stop: int, ending: Ending) -> Iterator[Piece]:
        """Guesses how far the cap reaches from the pace so far, and measures: a spoken copy depends on its context."""
        cap, reach, failed = self.reading.longest, _WIDEST_REACH, stop + 1
        while start < stop:
            end = stop
            if stop - start > reach:
                # Leaves at least a quarter, so that the last piece is no scrap.
                end = cut_before(self._mask.text, start, start + min(reach, (stop - start) * 3 // 4), stop)
            piece = self._piece(start, end, ending if end == stop else Ending.CUT)
            share = _AIM * cap / piece.seconds if piece.seconds else _WIDEST_REACH
            is_one_letter = end >= failed and reach == 0
            if piece.seconds <= cap or is_one_letter:
                yield piece
                reach, start, failed = int(min((end - start) * share, _WIDEST_REACH)), end, stop + 1
            else:
                reach, failed = int(min((end - start) * share, reach * _AIM)) if end < failed else reach // 2, end

    def _piece(self, start: int, stop: int, ending: Ending) -> Piece:
        text = self._mask.text
        spell = self._spell_heading if self._opens_heading(start) else self._spell
        spoken = self._mask.words(start, stop, spell) if _SPEAKABLE.search(text, start, stop) else ""
        spoken = closed(spoken, is_cut=ending is Ending.CUT) if _SPEAKABLE.search(spoken) else ""
        seconds = self.reading.seconds(spoken) if spoken else 0.0
        pause = self._mask.pauses.get(text.find(PAUSE, start, stop))
        return Piece(self, self._offset + start, self._offset + stop, spoken, seconds, ending, pause)

    def _opens_heading(self, place: int) -> bool:
        """Whether a Roman numeral opens a heading here. Anywhere else, "I." is a word."""
        text = self._mask.text
        if not (_NUMBERED_HEADING.match(text, place) or self._is_fifty_or_hundred(place)):
            return False
        return not place or text[max(0, place - 40) : place].rstrip(" \t" + REST)[-1:] in ("", "\n", BREAK)

    def _is_fifty_or_hundred(self, place: int) -> bool:
        """L or C alone is a letter's signature, unless it opens the text or the heading before it counts up to it."""
        text = self._mask.text
        if not (letter := _LETTER_HEADING.match(text, place)):
            return False
        before = "XLIX" if letter[1] == "L" else "XCIX"
        return (not place and letter.end() < len(text)) or text.rfind(
            before, max(0, place - _LONGEST_CHAPTER), place
        ) >= 0

    def _spell_heading(self, text: str) -> str:
        if reads_numbers(self._language or self._likely_language or ""):
            text = re.sub(ROMAN, lambda numeral: str(from_roman(numeral[0])), text, count=1)
        return self._spell(text)

    def _spell(self, text: str) -> str:
        language = self._language
        if language is None:
            language = (re.search(r"\d", text) and guess_language(text)) or self._likely_language
        return spelled(text, language, reads_phonemes=self.reading.reads_phonemes)
