"""Reads the text of an HTML page, as someone reading it aloud would: without notes, page numbers or readings."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from vocoloco.text.documents.document import Block, mark_scene_break
from vocoloco.text.documents.reflow import gap_between

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt figcaption figure footer header hr li "
    "main ol p pre section summary table tr ul".split()
).union(_HEADINGS)
_EMPTY = frozenset("area base br col embed hr img input link meta source track wbr".split())
_UNSPOKEN = frozenset("audio head nav noscript rp rt script style svg template title video".split())
_INLINE = frozenset("a abbr b big cite code del em font i ins kbd mark q ruby s small span strong sub sup u".split())
TAGS = _BLOCKS | _EMPTY | _UNSPOKEN | _INLINE | {"td", "th"}

# Values of epub:type, role and class.
_UNSPOKEN_KINDS = frozenset(
    "noteref footnote footnotes endnote endnotes rearnote rearnotes backlink pagebreak page-list landmarks toc".split()
)
_UNSPOKEN_CLASSES = frozenset("pagenum pageno page-number pagenumber noteref fnanchor footnote-ref".split())
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,4}|[a-z]|[*†‡§]{1,3})[\])]?")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SPACE = re.compile(r"[ \t\n\f]+")
_BREAK = "\u2028"


@dataclass
class Page:
    """`anchors` has, for each id, the index of the block that it is in or before."""

    blocks: list[Block] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)


def read_html(source: str) -> Page:
    parser = _TextParser()
    # The parser fails on "<![" and on endless character numbers.
    source = source.replace("<![CDATA[", "").replace("]]>", "").replace("<![", "<!")
    source = re.sub(r"&(?=#\d{20})", "&amp;", source)
    # Closing it takes quadratic time on unfinished tags, so a last tag flushes it instead.
    parser.feed(source + "<p>")
    return parser.page


def _is_unspoken(tag: str, attributes: dict[str, str]) -> bool:
    kinds = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}".replace("doc-", "").split()
    return (
        tag in _UNSPOKEN
        or "hidden" in attributes
        or "display:none" in attributes.get("style", "").replace(" ", "")
        or not _UNSPOKEN_KINDS.isdisjoint(kinds)
        or not _UNSPOKEN_CLASSES.isdisjoint(attributes.get("class", "").lower().split())
    )


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.page = Page()
        self._pieces: list[str] = []
        self._level = 0
        self._is_preformatted = False
        self._follows_rule = False
        # The element being left out, and how many of its kind are open.
        self._skipped_tag, self._skipped_depth = "", 0
        # Where in `_pieces` the open link and superscript began.
        self._opened: dict[str, int] = {}
        self._has_link_and_superscript = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag == "body":
            self._skipped_depth = 0
        if tag in _BLOCKS and not self._skipped_depth:
            self._end_block()
            self._level = _HEADINGS.get(tag, self._level)
            self._is_preformatted |= tag == "pre"
            self._follows_rule |= tag == "hr"
        if anchor := attributes.get("id") or attributes.get("name"):
            self.page.anchors.setdefault(anchor, len(self.page.blocks))
        if self._skipped_depth:
            self._skipped_depth += tag == self._skipped_tag and tag not in ("rt", "rp")
        elif tag not in _EMPTY and _is_unspoken(tag, attributes):
            self._skipped_tag, self._skipped_depth = tag, 1
        elif tag == "br":
            self._pieces.append(_BREAK)
        elif tag in ("td", "th"):
            self._pieces.append("\t")
        elif tag == "sup" or (tag == "a" and "#" in attributes.get("href", "")):
            self._opened[tag] = len(self._pieces)
            self._has_link_and_superscript = len(self._opened) == 2

    def handle_endtag(self, tag: str) -> None:
        if self._skipped_depth:
            # HTML lets a reading's end tag be left out.
            self._skipped_depth -= tag == self._skipped_tag or (tag == "ruby" and self._skipped_tag in ("rt", "rp"))
        elif tag in _BLOCKS:
            self._end_block()
            self._level = 0 if tag in _HEADINGS else self._level
            self._is_preformatted &= tag != "pre"
        elif tag in self._opened:
            self._end_mark(tag, self._opened.pop(tag))

    def handle_data(self, data: str) -> None:
        if not self._skipped_depth:
            text = data.replace("\n", _BREAK) if self._is_preformatted else data
            self._pieces.append(_SPACE.sub(lambda space: "\n" if "\n" in space[0] else " ", text))

    def _end_mark(self, tag: str, start: int) -> None:
        """Drops what points to a footnote. Any other raised number is a power, and stays raised."""
        text = "".join(self._pieces[start:]).strip()
        if not _NOTE_MARK.fullmatch(text) or (self._level and tag == "a" and not self._has_link_and_superscript):
            return
        follows_punctuation = start > 0 and self._pieces[start - 1].endswith(tuple('.,;:!?”’"。'))
        if self._has_link_and_superscript or not text.isalnum() or (tag == "sup" and follows_punctuation):
            del self._pieces[start:]
        elif tag == "sup":
            self._pieces[start:] = [text.translate(_SUPERSCRIPTS)]

    def _end_block(self) -> None:
        cells = filter(None, map(str.strip, "".join(self._pieces).split("\t")))
        lines = [_unwrapped(line) for line in ", ".join(cells).split(_BREAK)]
        # Some books mark their paragraphs only by two line breaks.
        paragraphs = "\n".join(lines).split("\n\n")
        blocks = [Block(text.strip(), self._level) for text in paragraphs if text.strip()]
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
