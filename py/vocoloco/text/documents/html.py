"""Reads the text of an HTML page, as someone reading it aloud would: without notes, page numbers or readings."""

import re
from dataclasses import dataclass, field

from vocoloco.text.documents.chapters import COLOPHON, CONTENTS, COPYRIGHT, INDEX
from vocoloco.text.documents.document import Block, Omissions, mark_scene_break
from vocoloco.text.documents.html_events import EMPTY, End, Event, Start, html_events
from vocoloco.text.documents.reflow import gap_between

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt figcaption figure footer header hr li "
    "main ol p pre section summary table tr ul".split()
).union(_HEADINGS)
_UNSPOKEN = frozenset("audio head nav noscript rp rt script style svg template title video".split())
_INLINE = frozenset("a abbr b big cite code del em font i ins kbd mark q ruby s small span strong sub sup u".split())
TAGS = _BLOCKS | EMPTY | _UNSPOKEN | _INLINE | {"td", "th"}

# By values of epub:type, role and class.
_PAGE_NUMBER, _NOTE, _MARK = "page number", "note", "note mark"
_LEFT_OUT = {
    **dict.fromkeys("pagebreak pagenum pageno page-number pagenumber".split(), _PAGE_NUMBER),
    **dict.fromkeys("noteref backlink fnanchor footnote-ref".split(), _MARK),
    **dict.fromkeys("page-list landmarks".split(), "navigation list"),
}
# By epub:type and role only, since a class is no promise.
_NOTES = frozenset("footnote footnotes endnote endnotes rearnote rearnotes".split())
_MATTER = {"toc": CONTENTS, "copyright-page": COPYRIGHT, "imprint": COPYRIGHT, "index": INDEX, "colophon": COLOPHON}
_PAGE_MARK = re.compile(r"\s*[\[{(]?(?:(?i:page|pg|p)\.? ?)?(?:\d+|[ivxlc]+\b)[\]})]?")
_DROP_CAP = re.compile(r"[\"“‘'«]?[^\W\d_]")
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,4}|[a-z]|[*†‡§]{1,3})[\])]?")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SPACE = re.compile(r"[ \t\n\f]+")
_BREAK = "\u2028"


@dataclass
class Page:
    """`anchors` has, for each id, the index of the block that it is in or before."""

    blocks: list[Block] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)


def read_html(source: str, left_out: Omissions) -> Page:
    events, reader, index = html_events(source), _Reader(left_out), 0
    while index < len(events):
        event = events[index]
        if isinstance(event, Start) and (kind := _unspoken_kind(event)) is not None:
            index = reader.pass_over(events, index, kind)
            continue
        if isinstance(event, Start):
            reader.start(event, index)
        elif isinstance(event, End):
            reader.end(event.tag, index)
        else:
            reader.add_text(event)
        index += 1
    return reader.page


def _roles(start: Start) -> list[str]:
    return f"{start.attributes.get('epub:type', '')} {start.attributes.get('role', '')}".replace("doc-", "").split()


def _unspoken_kind(start: Start) -> str | None:
    """What to call an element that is not read. It is "" for what no reader of the page would miss."""
    attributes, roles = start.attributes, _roles(start)
    if start.tag in EMPTY:
        return None
    if start.tag in _UNSPOKEN:
        return "navigation list" if start.tag == "nav" else ""
    if not _NOTES.isdisjoint(roles) or (start.tag == "li" and re.match(r"(foot|end)note-", attributes.get("id", ""))):
        return _NOTE
    if "hidden" in attributes or "display:none" in attributes.get("style", "").replace(" ", ""):
        return "hidden passage"
    return next(
        (_LEFT_OUT[name] for name in [*roles, *attributes.get("class", "").lower().split()] if name in _LEFT_OUT), None
    )


class _Reader:
    def __init__(self, left_out: Omissions) -> None:
        self.page = Page()
        self._left_out = left_out
        self._pieces: list[str] = []
        self._level = 0
        self._is_preformatted = False
        self._follows_rule = False
        # The matter that is being read, and the event that ends it.
        self._matter, self._matter_stop = "", 0
        # Where in `_pieces` the open link and superscript began.
        self._opened: dict[str, int] = {}
        self._has_link_and_superscript = False

    def pass_over(self, events: list[Event], index: int, kind: str) -> int:
        """Gives the index to go on from. An element that is never closed ends with its paragraph."""
        start, texts = events[index], []
        assert isinstance(start, Start)
        if start.tag in _BLOCKS:
            self._end_block()
        stop = index
        for stop in range(index, min(start.stop + 1, len(events))):
            event = events[stop]
            if isinstance(event, str):
                texts.append(event)
            elif not start.is_closed and stop > index and event.tag in _BLOCKS:
                break
            elif isinstance(event, Start):
                self._note_anchor(event)
        text = "".join(texts)
        if kind == _PAGE_NUMBER and not start.is_closed:
            number = found[0] if (found := _PAGE_MARK.match(text)) else ""
            self.add_text(text.removeprefix(number))
            text = number
        if kind and text.strip():
            self._left_out.add(kind, text)
        return max(stop + start.is_closed, index + 1)

    def start(self, start: Start, index: int) -> None:
        tag, attributes = start.tag, start.attributes
        if tag in _BLOCKS:
            self._end_block()
            self._level = _HEADINGS.get(tag, self._level)
            self._is_preformatted |= tag == "pre"
            self._follows_rule |= tag == "hr"
            if start.is_closed and not self._matter:
                self._matter = next((_MATTER[role] for role in _roles(start) if role in _MATTER), "")
                self._matter_stop = start.stop
        self._note_anchor(start)
        if tag == "br":
            self._pieces.append(_BREAK)
        elif tag in ("td", "th"):
            self._pieces.append("\t")
        elif tag == "img" and _DROP_CAP.fullmatch(letter := attributes.get("alt", "").strip()):
            self._pieces.append(letter)
        elif tag == "img":
            self._left_out.add("picture")
        elif tag == "sup" or (tag == "a" and "#" in attributes.get("href", "")):
            self._opened[tag] = len(self._pieces)
            self._has_link_and_superscript = len(self._opened) == 2

    def end(self, tag: str, index: int) -> None:
        if tag in _BLOCKS:
            self._end_block()
            self._level = 0 if tag in _HEADINGS else self._level
            self._is_preformatted &= tag != "pre"
            self._matter = self._matter if index < self._matter_stop else ""
        elif tag in self._opened:
            self._end_mark(tag, self._opened.pop(tag))

    def add_text(self, data: str) -> None:
        text = data.replace("\n", _BREAK) if self._is_preformatted else data
        self._pieces.append(_SPACE.sub(lambda space: "\n" if "\n" in space[0] else " ", text))

    def _note_anchor(self, start: Start) -> None:
        if anchor := start.attributes.get("id") or start.attributes.get("name"):
            self.page.anchors.setdefault(anchor, len(self.page.blocks))

    def _end_mark(self, tag: str, start: int) -> None:
        """Drops what points to a footnote. Any other raised number is a power, and stays raised."""
        text = "".join(self._pieces[start:]).strip()
        if not _NOTE_MARK.fullmatch(text) or (self._level and tag == "a" and not self._has_link_and_superscript):
            return
        before = self._pieces[start - 1][-1:] if start else ""
        # A link in the middle of a sentence has a space before it.
        is_attached = before.isalpha() and tag == "a" and text.isdigit()
        if self._has_link_and_superscript or not text.isalnum() or before in tuple('.,;:!?)”’"。') or is_attached:
            self._left_out.add(_MARK, text)
            del self._pieces[start:]
        elif tag == "sup":
            self._pieces[start:] = [text.translate(_SUPERSCRIPTS)]

    def _end_block(self) -> None:
        cells = filter(None, map(str.strip, "".join(self._pieces).split("\t")))
        lines = [_unwrapped(line) for line in ", ".join(cells).split(_BREAK)]
        # Some books mark their paragraphs only by two line breaks.
        paragraphs = "\n".join(lines).split("\n\n")
        blocks = [Block(text.strip(), self._level, self._matter) for text in paragraphs if text.strip()]
        if blocks and self._follows_rule:
            self._follows_rule = False
            if not self._level:
                mark_scene_break(self.page.blocks)
        self.page.blocks += blocks
        self._pieces.clear()
        self._opened.clear()


def _unwrapped(line: str) -> str:
    pieces: list[str] = []
    for part in filter(None, (" ".join(part.split()) for part in line.split("\n"))):
        pieces += [gap_between(pieces[-1], part), part] if pieces else [part]
    return "".join(pieces)
