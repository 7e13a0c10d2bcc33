"""Finds each segment's words in a book's pages, and puts a span around them. Only letters and digits are compared."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple
from xml.dom import minidom

_LETTER = re.compile(r"[^\W_]")
_UNREAD_TAGS = frozenset("head script style svg math rt rp nav".split())
_UNREAD_KINDS = re.compile(r"noteref|footnote|endnote|pagebreak|pagenum")
_INLINE = frozenset("a abbr b bdi br cite code em i img q ruby s small span strong sub sup time u".split())
# So many letters are not found again by chance.
_SURE_LETTERS = 24

Range = tuple[int, int]


class Span(NamedTuple):
    page: str
    id: str
    letters: int


def mark(pages: Mapping[str, minidom.Document], texts: Sequence[str]) -> tuple[list[list[Span]], int]:
    """For each text its spans, of which there are several if it crosses an element's edge, and how many differ."""
    nodes = [(path, node) for path, page in pages.items() for node in _text_nodes(page)]
    for _, node in nodes:
        node.data = unicodedata.normalize("NFC", node.data)
    letters = [_letters(node.data) for _, node in nodes]
    starts = list(accumulate(map(len, letters), initial=0))
    ranges, changed = _located("".join(letters), [_letters(text) for text in texts])

    marks: list[list[Span]] = []
    # From the end, since dividing a node leaves its beginning where it was.
    for number, found in reversed(list(enumerate(ranges))):
        pieces = []
        for index in range(bisect_right(starts, found[0]) - 1, bisect_right(starts, found[1] - 1)) if found else ():
            if found and letters[index]:
                first, stop = max(found[0] - starts[index], 0), min(found[1], starts[index + 1]) - starts[index]
                pieces.append((nodes[index][0], _isolated(nodes[index][1], first, stop), stop - first))
        marks.append(_wrapped(pieces, f"vocoloco-{number}"))
    return marks[::-1], changed


def _letters(text: str) -> str:
    return "".join(letter.lower()[0] for letter in _LETTER.findall(text))


def _text_nodes(parent: minidom.Document | minidom.Element) -> Iterator[minidom.Text]:
    for node in parent.childNodes:
        if isinstance(node, minidom.Text):
            yield node
        elif isinstance(node, minidom.Element) and node.localName not in _UNREAD_TAGS:
            kinds = " ".join(map(node.getAttribute, ("epub:type", "role", "class")))
            yield from () if _UNREAD_KINDS.search(kinds) else _text_nodes(node)


def _located(whole: str, texts: Sequence[str]) -> tuple[list[Range | None], int]:
    """Long texts are found first, and short ones between those. One that was edited gets the gap that it leaves."""
    ranges: list[Range | None] = [None] * len(texts)
    position = 0
    for index, text in enumerate(texts):
        if len(text) >= _SURE_LETTERS and (start := whole.find(text, position)) >= 0:
            position = start + len(text)
            ranges[index] = start, position

    floors = list(accumulate((found[1] if found else 0 for found in ranges), max, initial=0))
    # Backwards, or a heading would be found in the table of contents. The last ones have nothing after them to go by.
    limit = min(
        len(whole),
        position
        + sum(len(text) + _SURE_LETTERS for text, floor in zip(texts, floors, strict=False) if floor == position),
    )
    ceilings = [0] * len(texts)
    for index in reversed(range(len(texts))):
        text, ceilings[index] = texts[index], limit if position else len(whole)
        if text and not ranges[index] and (start := whole.rfind(text, floors[index], ceilings[index])) >= 0:
            ranges[index] = start, start + len(text)
        limit, position = (found[0], 1) if (found := ranges[index]) else (limit, position)

    changed = position = 0
    for index, text in enumerate(texts):
        if text and not ranges[index]:
            changed += 1
            if position < ceilings[index] <= position + 2 * len(text) + _SURE_LETTERS:
                ranges[index] = position, ceilings[index]
        position = found[1] if (found := ranges[index]) else position
    return ranges, changed


def _isolated(node: minidom.Text, first: int, stop: int) -> minidom.Text:
    """Splits a node so that one part has those of its letters, with the punctuation that clings to them."""
    text, places = node.data, [letter.start() for letter in _LETTER.finditer(node.data)]
    start, end = places[first], places[stop - 1] + 1
    while start and not text[start - 1].isspace() and not _LETTER.match(text[start - 1]):
        start -= 1
    start = places[first] if start and not text[start - 1].isspace() else start
    while end < len(text) and not text[end].isspace() and not _LETTER.match(text[end]):
        end += 1
    node.splitText(end)
    return node.splitText(start)


def _wrapped(pieces: list[tuple[str, minidom.Text, int]], name: str) -> list[Span]:
    if not pieces:
        return []
    (page, first, _), (_, last, _) = pieces[0], pieces[-1]
    siblings = list(first.parentNode.childNodes) if first.parentNode else []
    run = siblings[siblings.index(first) : siblings.index(last) + 1] if last in siblings else []
    if run and all(not isinstance(node, minidom.Element) or node.localName in _INLINE for node in run):
        return [Span(page, _wrap(run, name), sum(count for *_, count in pieces))]
    return [Span(path, _wrap([node], f"{name}-{index}"), count) for index, (path, node, count) in enumerate(pieces)]


def _wrap(nodes: Sequence[Any], name: str) -> str:
    span = nodes[0].ownerDocument.createElement("span")
    span.setAttribute("id", name)
    nodes[0].parentNode.insertBefore(span, nodes[0])
    for node in nodes:
        span.appendChild(node)
    return name
