"""Groups timed words into cues that are easy to read.

Every place to break has a cost, and so has every cue. Dynamic programming finds the cheapest whole, so that a full
cue never leaves one word behind for the next.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Protocol

from vocoloco.text.languages.line_breaks import is_unspaced, may_part
from vocoloco.text.subtitles.cue import Cue
from vocoloco.text.subtitles.measure import LINE_WIDTH, spread_words, timed_pieces, width
from vocoloco.text.subtitles.write import shown_label
from vocoloco.types.transcript import Word

MAX_SECONDS = 7.0
MIN_SECONDS = 1.0
# 17 Latin letters a second, or 6.5 Chinese characters.
_WIDTH_PER_SECOND = 17 * width("a")
_LONG_PAUSE_SECONDS = 1.5

_SENTENCE_END = re.compile(r"[.!?…。！？؟।॥۔][\"'”’»)」』）]{0,3}$")
_CLAUSE_END = re.compile(r"[,;:—–、，；：،؛][\"'”’»)」』）]{0,3}$")
_ABBREVIATION = re.compile(r"(?:Mrs?|Ms|Dr|Prof|St|Mme|Sra?|vs|e\.g|i\.e|[A-HJ-Z])\.")
_LEADS_ON = frozenset("a an the of to in on at by for with from and or but my your his its our their".split())
_BEGINS_CLAUSE = frozenset("and but or because so that which who when while if although where".split())
_HIRAGANA = re.compile("[ぁ-ゖ]")

# The costs of breaking, from best to worst, and of one more cue.
_AT_SENTENCE, _AT_CLAUSE, _BEFORE_CLAUSE, _AT_SPACE, _IN_PHRASE, _NEVER = 0.0, 2.0, 4.0, 6.0, 9.0, 1000.0
_CUE_COST = 3.0


class TimedWord(Protocol):
    """`word` has its punctuation, and a space before it where the text has one."""

    @property
    def word(self) -> str: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


def build_cues(
    words: Iterable[TimedWord], speaker: str = "", *, until: float | None = None, style: str = ""
) -> list[Cue]:
    """Cues in order and without overlap. None is lengthened past `until`, the start of whatever follows.

    They leave room for the speaker's label, if that `style` shows one.
    """
    layout = _Layout.of(list(_in_order(words)), width(shown_label(speaker, style)))
    spans = layout.cheapest_cues()
    starts = [layout.words[first].start for first, _ in spans] + [math.inf]
    cues = []
    previous_end = 0.0
    for (first, stop), (start, following) in zip(spans, pairwise(starts), strict=True):
        text = layout.text(first, stop)
        # Words may come with no duration, but a cue needs some.
        begin = max(start, previous_end)
        wanted = begin + max(width(text) / _WIDTH_PER_SECOND, MIN_SECONDS)
        lengthened = min(wanted, following, math.inf if until is None else until)
        end = min(max(layout.words[stop - 1].end, lengthened, begin + 0.001), begin + MAX_SECONDS)
        previous_end = round(end, 3)
        cues.append(Cue(begin, previous_end, text, speaker))
    return cues


def _in_order(words: Iterable[TimedWord]) -> Iterator[Word]:
    """Words that each fit a line, on times that never go back."""
    clock = 0.0
    space = ""
    for word in words:
        text = re.sub(r"\s+", " ", space + word.word)
        space = " " if text.endswith(" ") else ""
        if not text.strip():
            continue
        whole = Word(text.rstrip(), max(word.start, clock), max(word.start, word.end, clock))
        is_small = width(whole.word) <= LINE_WIDTH // 2 and " " not in whole.word[1:]
        for part in [whole] if is_small else spread_words(whole.word, whole.start, whole.end):
            for piece in _cut_to_fit(part):
                yield Word(piece.word, round(piece.start, 3), round(piece.end, 3))
        clock = whole.end


def _cut_to_fit(word: Word) -> list[Word]:
    if width(word.word.lstrip()) <= LINE_WIDTH:
        return [word]
    pieces, used = [""], 0
    for character in word.word:
        if used + width(character) > LINE_WIDTH:
            pieces.append("")
            used = 0
        pieces[-1] += character
        used += width(character)
    return timed_pieces(pieces, word.start, word.end)


def _break_cost(before: Word, after: Word) -> float:
    left, right = before.word.strip(), after.word.strip()
    has_space = after.word.startswith(" ")
    if not may_part(left[-1], right[0]) and not (has_space and len(right) > 1):
        return _NEVER
    if _ABBREVIATION.fullmatch(left):
        return 2 * _IN_PHRASE
    if not (has_space or is_unspaced(left[-1]) or is_unspaced(right[0]) or left[-1] in "—–"):
        return _NEVER / 10
    if _SENTENCE_END.search(left):
        return _AT_CLAUSE if right[0].islower() else _AT_SENTENCE
    if _CLAUSE_END.search(left) or (has_space and is_unspaced(left[-1])):
        cost = _AT_CLAUSE
    elif right in _BEGINS_CLAUSE:
        cost = _BEFORE_CLAUSE
    elif has_space:
        is_in_name = left.istitle() and right.istitle()
        cost = _IN_PHRASE if is_in_name or left.lower() in _LEADS_ON else _AT_SPACE
    else:
        # A Japanese phrase ends with its particles and endings, which are in hiragana.
        cost = _AT_SPACE if _HIRAGANA.match(left[-1]) and not _HIRAGANA.match(right) else _IN_PHRASE
    # A pause of half a second is nearly as good as a full stop.
    return cost * max(1 - 1.7 * (after.start - before.end), 0.15)


@dataclass(frozen=True)
class _Layout:
    """Each list has an entry for the place before every word, and one for the end."""

    words: list[Word]
    break_costs: list[float]
    lefts: list[int]  # Where a line that starts here begins, after the word's space.
    rights: list[int]  # Where a line that stops here ends.
    indent: int  # Of every cue's first line.

    @staticmethod
    def of(words: list[Word], indent: int) -> "_Layout":
        rights = list(accumulate((width(word.word) for word in words), initial=0))
        lefts = [right + width(" ") * word.word.startswith(" ") for right, word in zip(rights, words, strict=False)]
        return _Layout(words, [0.0, *(_break_cost(*pair) for pair in pairwise(words)), 0.0], lefts, rights, indent)

    def cheapest_cues(self) -> list[tuple[int, int]]:
        """The first word of each cue, and the one after its last."""
        best = [(0.0, 0)]
        for stop in range(1, len(self.words) + 1):
            options = [(best[first][0] + cost, first) for first, cost in self._cues_ending_at(stop, best)]
            best.append(min(options))
        cuts = [len(self.words)]
        while cuts[-1]:
            cuts.append(best[cuts[-1]][1])
        return list(pairwise(reversed(cuts)))

    def _cues_ending_at(self, stop: int, best: list[tuple[float, int]]) -> Iterator[tuple[int, float]]:
        words = self.words
        passed_over = 0.0
        cheapest = math.inf
        for first in range(stop - 1, max(stop - 100, 0) - 1, -1):
            seconds = words[stop - 1].end - words[first].start
            if self.rights[stop] - self.lefts[first] > 2 * LINE_WIDTH + width(" "):
                return
            cost = _CUE_COST + self.break_costs[stop]
            if first < stop - 1:
                # Past the limits, a cue is better only than punctuation left on its own.
                is_late = seconds > MAX_SECONDS or words[first + 1].start - words[first].end > _LONG_PAUSE_SECONDS
                passed_over += _NEVER / 2 * is_late + max(_AT_CLAUSE - self.break_costs[first + 1], 0.0) * 1.75
            room = (words[stop].start if stop < len(words) else math.inf) - words[first].start
            cost += passed_over + 8 * max(MIN_SECONDS - room, 0.0)
            # Wrapping is the slow part, and can only add to the cost.
            if best[first][0] + cost < cheapest:
                cost += self._wrap(first, stop)[0]
                cheapest = min(cheapest, best[first][0] + cost)
                yield first, cost

    def _wrap(self, first: int, stop: int) -> tuple[float, int]:
        """The cost of the best second line, and its first word, which is `stop` if one line is enough."""
        left, right = self.lefts[first], self.rights[stop]
        if self.indent + right - left <= LINE_WIDTH:
            return 0.0, stop
        # The writer gives the label a line of its own where it must.
        best = (_AT_SPACE if right - left <= LINE_WIDTH else math.inf, stop)
        for middle in range(first + 1, stop):
            upper, lower = self.indent + self.rights[middle] - left, right - self.lefts[middle]
            if upper > LINE_WIDTH:
                break
            if lower <= LINE_WIDTH:
                cost = self.break_costs[middle]
                best = min(best, ((cost if cost >= _NEVER else cost / 3) + 2 * abs(upper - lower) / LINE_WIDTH, middle))
        return best

    def text(self, first: int, stop: int) -> str:
        middle = self._wrap(first, stop)[1]
        lines = (self.words[first:middle], self.words[middle:stop])
        return "\n".join("".join(word.word for word in line).strip() for line in lines if line)
