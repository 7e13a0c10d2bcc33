"""The files of a read-along EPUB, all but its sound (EPUB 3.3, "Media overlays")."""

import posixpath
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote
from xml.dom import minidom

from vocoloco.audio.encoding import SYNTHETIC
from vocoloco.studio.export.escaping import as_xml
from vocoloco.studio.export.read_along.book import XHTML, Book, Part, page_of
from vocoloco.studio.export.read_along.upgrading import upgrade
from vocoloco.studio.narration.project import NarrationHead
from vocoloco.text.languages.codes import find_language, language_names
from vocoloco.types.picture import picture_type

_ACTIVE = "vocoloco-spoken"
_PROPERTIES = {"svg": "svg", "script": "scripted", "math": "mathml"}
_CONTAINER = """<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="{}" media-type="application/oebps-package+xml"/></rootfiles></container>"""


class Clip(NamedTuple):
    page: str
    span: str
    # Which of the sound files, and the seconds within it.
    chapter: int
    start: float
    stop: float


def audio_path(book: Book, chapter: int) -> str:
    return _ours(book, f"{chapter + 1}.mp3")


def package_files(
    book: Book, head: NarrationHead, cover: bytes | None, clips: list[Clip]
) -> Iterator[tuple[str, bytes]]:
    package, style = posixpath.join(book.folder, "vocoloco.opf"), _ours(book, "spoken.css")
    navigation = book.navigation or _ours(book, "contents.xhtml")
    pages = (
        book.pages
        | book.other_pages
        | ({} if book.navigation else {navigation: _navigation(book, navigation, head.title)})
    )
    parts = _with_cover(book, cover) | {
        style: Part("text/css", "", lambda: b".%b { background: #fd6; color: #000 }" % _ACTIVE.encode())
    }
    by_page: dict[str, list[Clip]] = {}
    for clip in clips:
        by_page.setdefault(clip.page, []).append(clip)

    def item(name: str, path: str, media_type: str, properties: str = "", overlay: str = "") -> str:
        optional = {"properties": properties.strip(), "media-overlay": overlay}
        more = "".join(f' {attribute}="{as_xml(value)}"' for attribute, value in optional.items() if value)
        return f'<item id="{name}" href="{_link(package, path)}" media-type="{as_xml(media_type)}"{more}/>'

    items = [
        item(f"part{index}", path, part.media_type, part.properties) for index, (path, part) in enumerate(parts.items())
    ]
    items += [
        item(f"sound{one}", audio_path(book, one), "audio/mpeg") for one in sorted({clip.chapter for clip in clips})
    ]
    names, durations = {path: f"page{index}" for index, path in enumerate(pages)}, []
    for path, page in pages.items():
        overlay, smil = f"{names[path]}-overlay" if path in by_page else "", _ours(book, f"{names[path]}.smil")
        found = [name for tag, name in _PROPERTIES.items() if page.getElementsByTagNameNS("*", tag)]
        items.append(item(names[path], path, XHTML, " ".join(found + ["nav"] * (path == navigation)), overlay))
        yield path, _serialised(page, _link(path, style) if overlay else "")
        if overlay:
            items.append(item(overlay, smil, "application/smil+xml"))
            durations.append(f'<meta property="media:duration" refines="#{overlay}">{_length(by_page[path])}</meta>')
            yield smil, _overlay(book, smil, by_page[path])
    yield from ((path, part.read()) for path, part in parts.items())

    spine = "".join(
        f'<itemref idref="{names[path]}" linear="{"yes" if is_read else "no"}"/>' for path, is_read in book.spine
    )
    language = head.options.get("language") or book.language or "en"
    yield (
        package,
        f"""<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="name">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:identifier id="name">{as_xml(book.identifier)}</dc:identifier>
<dc:title>{as_xml(head.title or "Untitled")}</dc:title>
<dc:language>{as_xml(find_language(language, language_names()) or "und")}</dc:language>
{f"<dc:creator>{as_xml(head.author)}</dc:creator>" if head.author else ""}
<meta property="dcterms:modified">{time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}</meta>
<meta property="media:narrator">{SYNTHETIC}</meta>
<meta property="media:active-class">{_ACTIVE}</meta>
<meta property="media:duration">{_length(clips)}</meta>{"".join(durations)}
</metadata><manifest>{"".join(items)}</manifest><spine>{spine}</spine></package>""".encode(),
    )
    yield "META-INF/container.xml", _CONTAINER.format(as_xml(package)).encode()
    if book.encryption:
        yield "META-INF/encryption.xml", book.encryption


def _ours(book: Book, name: str) -> str:
    return posixpath.join(book.folder, "vocoloco", name)


def _link(source: str, target: str) -> str:
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{source}")), safe="/#@")


def _length(clips: list[Clip]) -> str:
    return f"{sum(clip.stop - clip.start for clip in clips):.3f}s"


def _with_cover(book: Book, cover: bytes | None) -> dict[str, Part]:
    if cover is None:
        return book.parts
    parts = {
        path: replace(part, properties=part.properties.replace("cover-image", "")) for path, part in book.parts.items()
    }
    kind = str(picture_type(cover))
    return parts | {_ours(book, f"cover.{kind.partition('/')[2]}"): Part(kind, "cover-image", lambda: cover)}


def _navigation(book: Book, path: str, title: str) -> minidom.Document:
    in_spine = {page for page, _ in book.spine}
    entries = [entry for entry in book.contents if entry[1].partition("#")[0] in in_spine] or [
        (title, book.spine[0][0])
    ]
    links = "".join(
        f'<li><a href="{_link(path, page)}">{as_xml(name or "Untitled")}</a></li>' for name, page in entries
    )
    return page_of("Contents", f'<nav epub:type="toc"><ol>{links}</ol></nav>')


def _serialised(page: minidom.Document, style: str) -> bytes:
    upgrade(page)
    for head in page.getElementsByTagName("head") if style else ():
        link = head.appendChild(page.createElement("link"))
        link.setAttribute("rel", "stylesheet")
        link.setAttribute("href", style)
    assert page.documentElement is not None
    return f'<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE html>\n{page.documentElement.toxml()}'.encode()


def _overlay(book: Book, path: str, clips: list[Clip]) -> bytes:
    pairs = "".join(
        f'<par><text src="{_link(path, clip.page)}#{clip.span}"/>'
        f'<audio src="{_link(path, audio_path(book, clip.chapter))}" '
        f'clipBegin="{clip.start:.3f}s" clipEnd="{clip.stop:.3f}s"/></par>\n'
        for clip in clips
    )
    return f'<smil xmlns="http://www.w3.org/ns/SMIL" version="3.0"><body>\n{pairs}</body></smil>'.encode()
