"""Splits a spoken copy into words and punctuation, and passes over everything else."""

import re
from collections.abc import Callable
from typing import NamedTuple

from vocoloco.text.phonemes.pronunciation import Token
from vocoloco.text.pronunciations.overrides import OVERRIDE

_LETTER = r"[^\W\d_ʼ]"
# Combining accents, soft hyphens and joiners do not end a word.
_LETTERS = rf"{_LETTER}(?:{_LETTER}|[\u0300-\u036f\u00ad\u200c\u200d\u2060])*+"
_APOSTROPHES = "'’‘ʼ"
_SPAN = re.compile(
    rf"{OVERRIDE.pattern}(?P<possessive>['’]s\b)?"
    # "U.S.A." and the initial of a name take their dots along, but leave the one that ends the text.
    r"|(?P<dotted>(?:[A-Za-z]\.)+[A-Za-z](?!\w)(?:\.(?!\W*$))?|[A-HJ-Z]\.(?= [A-Za-z]|[,;]))"
    rf"|(?P<word>{_LETTERS}(?:[-‐‑{_APOSTROPHES}]{_LETTERS})*+)"
    rf"|(?P<quote>[\"{_APOSTROPHES}])"
    r"|(?P<dash>[—–―‒⸺⸻]+|--+|(?<!\w)-(?!\w)|-(?![\w\s]))"
    r"|(?P<mark>\.{2,3}|[.:](?![a-z0-9])|[,;!?…“”„«»‹›()\[\]{}])"
)
_SYMBOLS = str.maketrans("„«»‹›[]{}", "““”“”()()")
_PLAIN = str.maketrans("’‘ʼ‐‑", "'''--", "\u00ad\u200c\u200d\u2060")
# More than the vocabulary of a long novel.
CACHED_WORDS = 50_000
PAUSES = frozenset(";:,.!?—…")


class Span(NamedTuple):
    text: str
    start: int
    stop: int
    # A punctuation mark as Kokoro writes it. A word has none.
    symbol: str = ""
    # The phonemes of `[word](/phonemes/)` as the user wrote them, and whether 's follows.
    override: str = ""
    is_possessive: bool = False

    @property
    def plain(self) -> str:
        """With ASCII apostrophes and hyphens."""
        return self.text if self.text.isascii() else self.text.translate(_PLAIN)


def scan(spoken: str, is_elided: Callable[[str], bool] = lambda word: False) -> list[Span]:
    """`is_elided` says whether the apostrophe at one end of a word belongs to it, as in 'tis and goin'."""
    spans: list[Span] = []
    is_in_single_quotes = False
    for match in _SPAN.finditer(spoken):
        text, kind, (start, stop) = match[0], match.lastgroup, match.span()
        last = spans[-1] if spans and spans[-1].stop == start else None
        if kind in ("word", "dotted"):
            span = Span(text, start, stop)
            if last and last.symbol and last.text in _APOSTROPHES and is_elided(f"'{span.plain}"):
                span, is_in_single_quotes = Span(last.text + text, spans.pop().start, stop), False
            spans.append(span)
        elif kind == "quote":
            is_after_word = text != '"' and last and not last.symbol and not last.override
            if last and is_after_word and (not is_in_single_quotes or is_elided(f"{last.plain}'")):
                spans[-1] = Span(last.text + text, last.start, stop)
                continue
            is_opening = _is_opening(spoken, start, last)
            is_in_single_quotes = is_in_single_quotes if text == '"' else is_opening
            spans.append(Span(text, start, stop, "“" if is_opening else "”"))
        elif kind in ("dash", "mark"):
            spans.append(Span(text, start, stop, "—" if kind == "dash" else text.translate(_SYMBOLS)))
        else:
            spans.append(Span(match[1], start, stop, "", match[2], kind == "possessive"))
    return spans


def _is_opening(spoken: str, place: int, touching: Span | None) -> bool:
    following = spoken[place + 1 : place + 2]
    if touching and touching.symbol == "—":
        return following.isalpha()
    return bool(following.strip()) and (touching is None or touching.symbol in ("“", "("))


def tokens_of(spoken: str, spans: list[Span], sounds: list[tuple[str, bool]]) -> tuple[Token, ...]:
    """`sounds` has each span's phonemes and whether they were guessed. A span with no phonemes is left out."""
    said = [(span, *sound) for span, sound in zip(spans, sounds, strict=True) if sound[0]]
    tokens = []
    for index, (span, phonemes, is_guess) in enumerate(said, 1):
        has_space = False
        if index < len(said):
            following = said[index][0]
            gap = spoken[span.stop : following.start]
            has_space = gap == " " or _is_spaced(span, gap, following)
        tokens.append(Token(span.text, span.start, span.stop, phonemes, not span.symbol, has_space, is_guess))
    return tuple(tokens)


def _is_spaced(span: Span, gap: str, following: Span) -> bool:
    if not following.symbol and span.symbol not in ("—", "“", "”", "(", "…"):
        return True
    # What was passed over leaves no space before a comma.
    return any(map(str.isspace, gap)) and (gap.isspace() or following.symbol[:1] not in PAUSES)
