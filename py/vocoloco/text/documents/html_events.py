"""HTML as a flat list of tags and text, in which each element knows where it ends, even if it was never closed."""

import re
from collections import Counter
from dataclasses import dataclass
from html.parser import HTMLParser

EMPTY = frozenset("area base br col embed hr img input link meta source track wbr".split())


@dataclass(slots=True)
class Start:
    tag: str
    attributes: dict[str, str]
    # The index of the end tag that ends it: its own, or else that of an element around it.
    stop: int = 2**31
    is_closed: bool = False


@dataclass(slots=True)
class End:
    tag: str


Event = Start | End | str


def html_events(source: str) -> list[Event]:
    parser = _Parser()
    # The parser fails on "<![" and on endless character numbers.
    source = source.replace("<![CDATA[", "").replace("]]>", "").replace("<![", "<!")
    source = re.sub(r"&(?=#\d{20})", "&amp;", source)
    # Closing it takes quadratic time on unfinished tags, so a last tag flushes it instead.
    parser.feed(source + "<p>")
    return parser.events


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.events: list[Event] = []
        self._open: list[Start] = []
        self._open_tags: Counter[str] = Counter()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.events.append(start := Start(tag, {name: value or "" for name, value in attrs}))
        if tag not in EMPTY:
            self._open.append(start)
            self._open_tags[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        is_open = self._open_tags[tag] > 0
        while is_open:
            start = self._open.pop()
            self._open_tags[start.tag] -= 1
            start.stop, start.is_closed, is_open = len(self.events), start.tag == tag, start.tag != tag
        self.events.append(End(tag))

    def handle_data(self, data: str) -> None:
        self.events.append(data)
