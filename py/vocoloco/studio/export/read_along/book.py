"""The pages and other parts of a read-along book: those of the EPUB that it came from, or new ones."""

import posixpath
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from xml.dom import minidom

from vocoloco.studio.export.captions import caption
from vocoloco.studio.export.escaping import as_xml
from vocoloco.studio.export.voice_track import Timeline
from vocoloco.studio.narration.passages import paragraphs
from vocoloco.studio.narration.project import Narration
from vocoloco.text.documents.archive import Archive, resolve
from vocoloco.text.documents.contents import read_contents, text_of
from vocoloco.text.documents.epub import find_package
from vocoloco.types.errors import InputError

XHTML = "application/xhtml+xml"
_REPLACED = ("application/smil+xml", "application/x-dtbncx+xml")
_MAX_PART_BYTES, _MAX_BOOK_BYTES = 100_000_000, 500_000_000


@dataclass(frozen=True)
class Part:
    media_type: str
    properties: str
    read: Callable[[], bytes]


@dataclass
class Book:
    """All paths are from the archive's root."""

    folder: str = "EPUB"
    identifier: str = field(default_factory=lambda: uuid.uuid4().urn)
    language: str = ""
    # Those that are read, in order, and then any others.
    pages: dict[str, minidom.Document] = field(default_factory=dict)
    other_pages: dict[str, minidom.Document] = field(default_factory=dict)
    # Each page's path, and whether it is in the reading order.
    spine: list[tuple[str, bool]] = field(default_factory=list)
    navigation: str | None = None
    # Titles and addresses, for a book that needs a page of navigation.
    contents: list[tuple[str, str]] = field(default_factory=list)
    parts: dict[str, Part] = field(default_factory=dict)
    # The list of scrambled fonts.
    encryption: bytes | None = None


def page_of(title: str, body: str) -> minidom.Document:
    spaces = 'xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"'
    return minidom.parseString(f"<html {spaces}><head><title>{as_xml(title)}</title></head><body>{body}</body></html>")


def new_book(project: Narration, timelines: list[Timeline]) -> Book:
    book = Book()
    for number, timeline in enumerate(timelines, 1):
        segments, body = [entry.segment for entry in timeline.entries], []
        title, path = project.head.chapters[segments[0].chapter] or f"Part {number}", f"{book.folder}/{number}.xhtml"
        for paragraph in [[segment] for segment in segments] if segments[0].slot else paragraphs(segments):
            text = " ".join(caption(segment, project.head.cast) for segment in paragraph)
            tag = "h2" if paragraph[0].is_heading or text == title else "p"
            body.append(f'<{tag} dir="auto">{as_xml(text)}</{tag}>\n')
        book.pages[path] = page_of(title, "".join(body))
        book.spine.append((path, True))
        book.contents.append((title, path))
    return book


def original_book(content: bytes) -> Book:
    """Raises ExpatError if a page is not well-formed."""
    archive = Archive(content, "The original")
    package_path = find_package(archive)
    package, root = archive.xml(package_path), (archive.find("meta-inf/container.xml") or "").rpartition("meta-inf/")[0]
    names = [
        name for name in package.iterfind(".//{*}identifier") if name.get("id") == package.get("unique-identifier")
    ]

    def inner(path: str) -> str:
        return path[len(root) :]

    book = Book(posixpath.dirname(inner(package_path)), language=text_of(package.find(".//{*}language")))
    # Scrambled fonts are keyed to it.
    book.identifier = (text_of(names[0]) if names else "") or book.identifier
    paths, size = {}, 0
    for item in package.iterfind(".//{*}item"):
        path, kind = resolve(package_path, item.get("href", ""))[0], item.get("media-type", "")
        if path not in archive:
            continue
        if archive.size(path) > _MAX_PART_BYTES or (size := size + archive.size(path)) > _MAX_BOOK_BYTES:
            raise InputError("It unpacks to too much.")
        if kind == XHTML:
            book.other_pages[inner(path)] = minidom.parseString(re.sub(r"^<\?xml[^>]*>", "", archive.xml_text(path)))
            book.navigation = inner(path) if "nav" in item.get("properties", "").split() else book.navigation
            paths[item.get("id")] = inner(path)
        elif kind not in _REPLACED:
            book.parts[inner(path)] = Part(kind, item.get("properties", ""), partial(archive.binary, path))
        elif path.lower().endswith(".ncx"):
            entries = read_contents(archive, path)
            book.contents = [(one.title, f"{inner(one.path)}#{one.fragment}".rstrip("#")) for one in entries]
    for reference in package.iterfind(".//{*}itemref"):
        if (path := paths.get(reference.get("idref"), "")) in book.other_pages:
            book.spine.append((path, is_read := reference.get("linear") != "no"))
            if is_read and path != book.navigation:
                book.pages[path] = book.other_pages.pop(path)
    listing = archive.find("meta-inf/encryption.xml")
    book.encryption = archive.text(listing).encode() if listing else None
    return book
