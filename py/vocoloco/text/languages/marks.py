"""Limits the combining marks on one letter, because normalising Unicode takes quadratic time in them."""

import re
import unicodedata

from vocoloco.types.errors import InputError

MAX_MARKS = 500
# Whatever lies between two letters or spaces may be removed later, which would join its marks up.
_BETWEEN_LETTERS = re.compile(r"(?:[^\w\s]|[_\uff9e\uff9f]){16,}+")


def require_few_marks(text: str) -> None:
    for run in () if text.isascii() else _BETWEEN_LETTERS.finditer(text):
        if len(run[0]) > MAX_MARKS and sum(run[0].count(mark) for mark in filter(_is_mark, set(run[0]))) > MAX_MARKS:
            line = text.count("\n", 0, run.start()) + 1
            raise InputError(f"Line {line} has over {MAX_MARKS} combining marks on one letter. Remove them.")


def _is_mark(character: str) -> bool:
    return bool(unicodedata.combining(unicodedata.normalize("NFKD", character)[0]))
