"""Reads an OpenDocument text, by way of HTML. The libraries for it need lxml, which has no wheel for the page."""

import re
from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element

from vocoloco.text.documents.archive import Archive
from vocoloco.text.documents.document import Block, Omissions
from vocoloco.text.documents.html import read_html

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_AS_HTML = {
    "p": "p",
    "table-row": "tr",
    "table-cell": "td",
    "table-of-content": "div role='doc-toc'",
    "illustration-index": "div role='doc-toc'",
    "alphabetical-index": "div role='doc-index'",
}
_SPACES = {"s": " ", "tab": " ", "line-break": "<br>"}
_LEFT_OUT = {"deletion": "tracked deletion", "annotation": "comment", "note": "note", "image": "picture"}
# Settings, and the descriptions of pictures.
_NOT_TEXT = re.compile(r"(-source|change-info|forms|ruby-text|svg-compatible:1.0}(title|desc))$")


def odt_blocks(archive: Archive, left_out: Omissions) -> list[Block]:
    manifest = "META-INF/manifest.xml"
    if manifest in archive and archive.xml(manifest).find(".//{*}encryption-data") is not None:
        raise archive.locked()
    content = archive.xml("content.xml")
    body = content.find("{*}body/{*}text")
    if body is None:
        raise archive.damaged("it is no text document")
    styles = content.iter(f"{_STYLE}style")
    titles = {
        "Title",
        *(one.get(f"{_STYLE}name") for one in styles if one.get(f"{_STYLE}parent-style-name") == "Title"),
    }
    try:
        return read_html("".join(_as_html(body, titles, left_out)), left_out).blocks
    except RecursionError as error:
        raise archive.damaged("its parts are nested too deeply") from error


def _as_html(element: Element, titles: set[str | None], left_out: Omissions) -> Iterator[str]:
    name = element.tag.rpartition("}")[2]
    if name in _LEFT_OUT:
        left_out.add(_LEFT_OUT[name], " ".join("".join(part.itertext()) for part in element.iter(f"{_TEXT}p")))
    if name in _LEFT_OUT or _NOT_TEXT.search(element.tag):
        return
    tag = _AS_HTML.get(name)
    if name == "h":
        tag = {"1": "h2", "2": "h3", "3": "h4"}.get(element.get(f"{_TEXT}outline-level", "1"), "h5")
    if name in ("p", "h") and element.get(f"{_TEXT}style-name") in titles:
        tag = "h1"
    yield f"<{tag}>" if tag else _SPACES.get(name, "")
    yield escape(element.text or "")
    for child in element:
        yield from _as_html(child, titles, left_out)
        yield escape(child.tail or "")
    yield f"</{tag.split()[0]}>" if tag else ""
