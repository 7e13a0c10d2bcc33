"""Cuts a sentence that is too long: at a clause, failing that a word, and failing that a letter.

The length that counts is that of the spoken form, but the cut has to fall in what was written. Words are spelled by
their neighbours, so no map leads from one to the other, and each part that is tried is verbalised to be measured.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from vocoloco.text.languages.word_lists import TITLES
from vocoloco.text.languages.writing import (
    CLOSERS,
    STRONG_COMMAS,
    WEAK_COMMAS,
    WEAK_STOPS,
    are_inseparable,
    compiled,
    is_mark,
    is_unspaced,
)
from vocoloco.text.script.records import REST, SILENT, Ending, Sentence, Utterance
from vocoloco.text.script.verbalise import verbalise

# No more characters than this are measured at once, which keeps the work linear where nothing ends a sentence.
_WIDEST_REACH = 4000
# Aiming a little under the cap saves most second tries.
_AIM = 0.95
# Nothing plays until the first segment is ready.
_FIRST_SECONDS = 8

_CLOSERS = rf"[{re.escape(CLOSERS + SILENT)}]{{0,8}}+"
_BEFORE_WORD = r"(?=[^\s\0])"
# A comma between digits, as in "May 3, 2021", does not end a clause.
_CLAUSE_END = re.compile(
    rf"(?:(?:[{WEAK_COMMAS}!?…]{_CLOSERS}|\s[-–])\s++|[{STRONG_COMMAS}—]{_CLOSERS}\s*+|\u3000)"
    rf"(?!(?<=\d, )\d|(?<=\d[，：])\d){_BEFORE_WORD}"
)
_AFTER_TITLE = "".join(
    rf"(?<!\b(?:{'|'.join(re.escape(title) for title in sorted(TITLES) if len(title) == length)})\.\s)"
    for length in sorted(set(map(len, TITLES)))
)
# Before a pattern, this finds its last match.
_LAST = "(?s).*"
_LAST_WORD_END = _LAST + rf"\s{_BEFORE_WORD}"
# From the best to the worst.
_LAST_PLACES = (
    _LAST + _CLAUSE_END.pattern,
    _LAST + rf"\n[ \t]*+{_BEFORE_WORD}",
    # A number is read together with the words beside it, and a title with its name.
    _LAST + rf"\s(?<!\d\s)(?=[^\s\0\d]){_AFTER_TITLE}",
    _LAST_WORD_END,
    # Tibetan's syllable mark, the zero-width space, and the end of a Japanese word's hiragana.
    _LAST + "(?:[་\u200b](?=\\w)|[ぁ-ゖ](?=[ァ-ヺ一-鿿]))",
)
_LAST_BEFORE_NUMBER = _LAST + rf"[^\dA-Za-z{WEAK_STOPS}{WEAK_COMMAS}٫٬%$€£¥]"


def verbalise_within_cap(sentence: Sentence) -> Iterator[Utterance]:
    """Most sentences fit at the first try. In the others, the pace so far tells how far the cap may reach."""
    mask, start, stop, ending = sentence
    cap, reach, failed = mask.turn.reading.longest, _WIDEST_REACH, stop + 1
    while start < stop:
        end = stop
        if stop - start > reach:
            # Leaves at least a quarter, so that the last part is no scrap.
            end = _cut_before(mask.text, start, start + min(reach, (stop - start) * 3 // 4), stop)
        part = verbalise(Sentence(mask, start, end, ending if end == stop else Ending.CUT))
        share = _AIM * cap / part.seconds if part.seconds else _WIDEST_REACH
        is_one_letter = end >= failed and reach == 0
        if part.seconds <= cap or is_one_letter:
            yield part
            reach, start, failed = int(min((end - start) * share, _WIDEST_REACH)), end, stop + 1
        else:
            reach, failed = int(min((end - start) * share, reach * _AIM)) if end < failed else reach // 2, end


def with_short_start(utterances: list[Utterance]) -> list[Utterance]:
    """Shortens the utterance that will complete the first segment."""
    for index, seconds in enumerate(accumulate(each.seconds for each in utterances)):
        last = utterances[index]
        if last.spoken and seconds >= last.turn.reading.shortest:
            if seconds <= _FIRST_SECONDS:
                break
            parts = _cut_at_clause(last, _FIRST_SECONDS - seconds + last.seconds)
            return [*utterances[:index], *parts, *utterances[index + 1 :]]
    return utterances


def _cut_at_clause(utterance: Utterance, seconds: float) -> list[Utterance]:
    """Cuts at the last clause that ends within `seconds`, or else at the first after that."""
    mask, start, stop, ending = utterance.sentence
    reading, best = mask.turn.reading, [utterance]
    for clause in _CLAUSE_END.finditer(mask.text, start, min(stop, start + _WIDEST_REACH)):
        cut = clause.end()
        halves = [verbalise(Sentence(mask, start, cut, Ending.CUT)), verbalise(Sentence(mask, cut, stop, ending))]
        if halves[0].seconds > seconds and len(best) > 1:
            break
        if all(half.spoken and reading.shortest <= half.seconds <= reading.longest for half in halves):
            best = halves
    return best


def _cut_before(text: str, start: int, limit: int, stop: int) -> int:
    """The best place after `start` and up to `limit`. Only one letter or masked stretch may reach past the limit."""
    # Not so early that a scrap is left.
    earliest = start + (limit - start) // 3
    for pattern in _LAST_PLACES:
        if (match := compiled(pattern).match(text, earliest, limit + 1)) and not is_mark(text[match.end()]):
            return match.end()
    match = None if is_unspaced(text[limit]) else compiled(_LAST_WORD_END).match(text, start, limit + 1)
    if match and not is_mark(text[match.end()]):
        return match.end()
    match = compiled(_LAST_BEFORE_NUMBER).match(text, start, limit + 1)
    latest = min(limit, match.end()) if match else limit
    places = (range(latest, start, -1), range(latest + 1, stop))
    return next((place for tried in places for place in tried if _is_between_letters(text, place)), stop)


def _is_between_letters(text: str, place: int) -> bool:
    return not (text[place] == REST or text[place].isspace() or are_inseparable(text[place - 1], text[place]))
