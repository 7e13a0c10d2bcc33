"""Reads an EPUB's table of contents: EPUB 3's navigation page, or EPUB 2's NCX."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from vocoloco.text.documents.archive import Archive, resolve
from vocoloco.text.languages.headings import division_of

_KIND = "{http://www.idpf.org/2007/ops}type"
_DEEPEST = 3


@dataclass(frozen=True)
class ContentsEntry:
    title: str
    path: str
    fragment: str


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def read_contents(archive: Archive, path: str) -> list[ContentsEntry]:
    """The entries that are chapters. Sections within a chapter's own file are not."""
    root = archive.xml(path)
    pages = root.findall(".//{*}nav")
    toc = next((page for page in pages if "toc" in page.get(_KIND, "").split()), pages[0] if pages else None)
    top = root.find("{*}navMap") if toc is None else toc.find(".//{*}ol")
    return [] if top is None else list(_entries(top, path, None, 1))


def _entries(parent: Element, base: str, parent_path: str | None, depth: int) -> Iterator[ContentsEntry]:
    items = parent.findall("{*}navPoint") or parent.findall("{*}li") or parent.findall("{*}ol/{*}li")
    for item in items:
        link = next((link for place in ("{*}content", "{*}a", "{*}span/{*}a") for link in item.findall(place)), None)
        path = None
        if link is not None:
            title = text_of(item.find("{*}navLabel")) or text_of(link)
            path, fragment = resolve(base, link.get("src") or link.get("href") or "")
            if path != parent_path or division_of(title):
                yield ContentsEntry(title, path, fragment)
        if depth < _DEEPEST:
            # A single entry at the top is the book itself.
            yield from _entries(item, base, None if depth == len(items) == 1 else path, depth + 1)
