"""Puts words and marks into the one form that the model was trained on."""

import re
from collections.abc import Sequence

REACH_TOKENS = 20
SHAPES = 3

_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)*|\.{3}|--+|\S")
_MARKS = dict.fromkeys("“”‘’'«»„", '"') | dict.fromkeys(("--", "---", "–", "―"), "—") | {"...": "…"}


def token_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _TOKEN.finditer(text)]


def tokenize(text: str) -> list[str]:
    """Contractions stay whole, and a hyphen is a token."""
    return [_MARKS.get(token, token) for token in _TOKEN.findall(text)]


def suffix(token: str) -> str:
    return token[-3:].lower()


def shape(token: str) -> int:
    """0 for lower case and marks, 1 for a first capital, 2 for all capitals."""
    return token[0].isupper() + (len(token) > 1 and token.isupper())


def window(words: Sequence[str], index: int) -> tuple[list[str], int]:
    """The tokens near `words[index]`, and its place among them."""
    before = tokenize(" ".join(words[max(index - REACH_TOKENS, 0) : index]))[-REACH_TOKENS:]
    after = tokenize(" ".join(words[index + 1 : index + 1 + REACH_TOKENS]))[:REACH_TOKENS]
    return [*before, words[index], *after], len(before)
