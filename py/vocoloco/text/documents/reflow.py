"""Joins the lines that a margin broke, and keeps the breaks that the writer meant."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from vocoloco.text.documents.document import Block
from vocoloco.text.documents.headings import SENTENCE_END, find_headings
from vocoloco.text.languages.line_breaks import is_unspaced

_LIST_ITEM = re.compile(r"[-*+•◦▪·–—>] |[•・]|\(?(?:\d{1,3}|[a-z])[.)] |\d{1,3}、")
_SPEAKER = re.compile(r"\[?([^\W\d_][\w.'’-]{0,24}(?: [\w.'’-]{1,24}){0,2})\]?\s?(?::(?:\s|$)|：)")
_WIDE = re.compile(r"[\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]+")
_WORD = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)*+")
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]++-\n\s*+[^\W\d_]++")
_TAKES_HYPHEN = frozenset("all half ill self well twenty thirty forty fifty sixty seventy eighty ninety".split())
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder", "bzw"))
# In columns. Verse rarely passes the first, and no margin is past the second.
_WIDEST_VERSE, _WIDEST_MARGIN = 60, 140
_NARROWEST_MARGIN = 20


def names_speaker(line: str) -> bool:
    label = _SPEAKER.match(line)
    if not label or (is_unspaced(label[1][0]) and len(label[1]) > 6):
        return False
    return not any(word[0].islower() for word in label[1].split())


def gap_between(line: str, following: str) -> str:
    """What a line break stood for: a space, or nothing."""
    is_dash = line.endswith(("—", "--")) and not line.endswith((" —", " --"))
    edges = line[-1:] + following[:1]
    is_tight = any(map(is_unspaced, edges)) and not any(edge.isascii() for edge in edges)
    return "" if is_dash or is_tight else " "


def plain_blocks(text: str) -> list[Block]:
    lines = [line.rstrip() for line in re.sub("[\f\u2029]", "\n\n", text).expandtabs(4).split("\n")]
    headings = find_headings([line.lstrip() for line in lines])
    page = _Page(lines)
    blocks: list[Block] = []
    for is_body, run in groupby(range(len(lines)), lambda index: bool(lines[index]) and index not in headings):
        if is_body:
            blocks += map(Block, page.reflow([lines[index] for index in run]).split("\n\n"))
        else:
            blocks += [headings[index] for index in run if index in headings]
    return blocks


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + sum(map(len, _WIDE.findall(line)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _ends_sentence(line: str) -> bool:
    return bool(SENTENCE_END.search(line[-4:]))


def _opens_with_capital(line: str) -> bool:
    return line.lstrip().lstrip("\"'“‘«([_")[:1].isupper()


def _runs_on(line: str, following: str) -> bool:
    return not _ends_sentence(line) and not _opens_with_capital(following)


class _Page:
    """A whole text, which shows its margin and its spelling better than any one paragraph."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        widths = [_columns(line) for line, following in pairwise(lines) if following and _runs_on(line, following)]
        widths = [columns for columns in widths if 40 <= columns <= _WIDEST_MARGIN]
        self._margin = statistics.median(widths) if len(widths) >= 3 else None

    def reflow(self, lines: Sequence[str]) -> str:
        """Lines that have no blank one between them."""
        pieces = [lines[0].lstrip()]
        for (line, following), gap in zip(pairwise(lines), self._gaps(lines), strict=True):
            following_text = following.lstrip()
            if gap != " ":
                pieces += [gap, following_text]
            elif line.endswith("\xad"):
                pieces.append(following_text)
            elif line[-1] in "-‐" and line[-2:-1].isalnum():
                pieces[-1] = pieces[-1][:-1]
                pieces += [self._hyphen(line, following_text), following_text]
            else:
                pieces += [gap_between(line, following_text), following_text]
        return re.sub(" {2,}", " ", "".join(pieces))

    def _gaps(self, lines: Sequence[str]) -> Iterator[str]:
        """For each break: a space where it is a wrap, or else the line ends to keep."""
        margin = self._margin_of(lines) if len(lines) > 1 else None
        in_item = False
        for line, following in pairwise(lines):
            text, columns = following.lstrip(), _columns(line)
            in_item = in_item or bool(_LIST_ITEM.match(line.lstrip()) or names_speaker(line.lstrip()))
            first_word = text[:2] if is_unspaced(text[0]) else text.split(maxsplit=1)[0]
            is_full = margin is not None and columns + 1 + len(first_word) > 0.85 * margin
            # A wrap can leave a dash or "42." at the start of a line, in the middle of a sentence.
            is_mid_sentence = is_full and not in_item and not _ends_sentence(line)
            is_indented = _indent(following) > _indent(line) and _ends_sentence(line) and not in_item
            if line.endswith("\xad") or (line[-1] == "-" and line[-2:-1].isalpha() and text[0].islower()):
                yield " "
            elif (_LIST_ITEM.match(text) or names_speaker(text)) and not is_mid_sentence:
                yield "\n"
            elif margin is None:
                yield "\n\n" if columns > _WIDEST_VERSE and _ends_sentence(line) else "\n"
            elif is_indented or (_ends_sentence(line) and (columns > _WIDEST_MARGIN or not is_full)):
                in_item = False
                yield "\n\n"
            else:
                yield " " if is_full or (text[0].islower() and columns > margin / 2) else "\n"

    def _margin_of(self, lines: Sequence[str]) -> float | None:
        """The column at which these lines were wrapped, or None if they were not."""
        widest = max(map(_columns, lines))
        reaches_margin = self._margin is not None and 0.85 * self._margin <= widest <= 1.25 * self._margin
        if all(_ends_sentence(line) or line.endswith(("，", "、")) for line in lines[:-1]):
            # Sentences a line each, unless one happened to end at the margin.
            is_chance = reaches_margin and len(lines) <= 3
            return self._margin if is_chance else None
        if widest >= _WIDEST_VERSE:
            return min(widest, self._margin if self._margin and widest > 1.25 * self._margin else _WIDEST_MARGIN)
        if all(map(_opens_with_capital, lines)) and not (reaches_margin and len(lines) == 2):
            return None
        is_prose = reaches_margin or (widest >= _NARROWEST_MARGIN and any(map(_ends_sentence, lines[-1:])))
        is_even = all(_columns(line) > 0.7 * widest for line in lines[:-1])
        return widest if is_prose or (widest >= 40 and is_even) else None

    def _hyphen(self, line: str, following: str) -> str:
        """A hyphen at the margin stays if the word is a compound, going by how the text spells it elsewhere."""
        lefts, right_word = _WORD.findall(line[-40:].lower()), _WORD.match(following[:40].lower())
        if not (lefts and right_word and line[-2].isalpha() and following[0].islower()):
            return "-"
        left, right = lefts[-1], right_word[0]
        if right in _CONJUNCTIONS and left + right not in self._words:
            return "- "
        if self._words[left + right] > self._words[f"{left}-{right}"]:
            return ""
        are_words = min(len(left), len(right)) > 3 and left in self._words and right in self._words
        is_compound = f"{left}-{right}" in self._words or "-" in left + right or left in _TAKES_HYPHEN or are_words
        return "-" if is_compound else ""

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(_WORD.findall(_BROKEN_WORD.sub(" ", "\n".join(self._lines).lower())))
