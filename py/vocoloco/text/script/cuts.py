"""Chooses where to cut a sentence that is too long: at a clause, failing that a word, and failing that a letter."""

import re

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
from vocoloco.text.script.markup import REST, SILENT
from vocoloco.text.script.sentences import TITLES

_CLOSERS = rf"[{re.escape(CLOSERS + SILENT)}]{{0,8}}+"
_BEFORE_WORD = r"(?=[^\s\0])"
# A comma between digits, as in "May 3, 2021", does not end a clause.
_CLAUSE_END = (
    rf"(?:(?:[{WEAK_COMMAS}!?…]{_CLOSERS}|\s[-–])\s++|[{STRONG_COMMAS}—]{_CLOSERS}\s*+|\u3000)"
    rf"(?!(?<=\d, )\d|(?<=\d[，：])\d){_BEFORE_WORD}"
)
CLAUSE_END = re.compile(_CLAUSE_END)
_AFTER_TITLE = "".join(
    rf"(?<!\b(?:{'|'.join(re.escape(title) for title in sorted(TITLES) if len(title) == length)})\.\s)"
    for length in sorted(set(map(len, TITLES)))
)


def _last(pattern: str) -> str:
    return f"(?s).*{pattern}"


_LAST_WORD_END = _last(rf"\s{_BEFORE_WORD}")
# From the best to the worst.
_LAST_PLACES = (
    _last(_CLAUSE_END),
    _last(rf"\n[ \t]*+{_BEFORE_WORD}"),
    # A number is read together with the words beside it, and a title with its name.
    _last(rf"\s(?<!\d\s)(?=[^\s\0\d]){_AFTER_TITLE}"),
    _LAST_WORD_END,
    # Tibetan's syllable mark, the zero-width space, and the end of a Japanese word's hiragana.
    _last("(?:[་\u200b](?=\\w)|[ぁ-ゖ](?=[ァ-ヺ一-鿿]))"),
)
_LAST_BEFORE_NUMBER = _last(rf"[^\dA-Za-z{WEAK_STOPS}{WEAK_COMMAS}٫٬%$€£¥]")


def cut_before(text: str, start: int, limit: int, stop: int) -> int:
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
