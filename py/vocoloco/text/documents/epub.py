"""Reads EPUB 2 and 3."""

from contextlib import suppress
from dataclasses import replace
from xml.etree.ElementTree import Element

from vocoloco.text.documents.archive import Archive, resolve
from vocoloco.text.documents.chapters import chapters_of, heading_titles
from vocoloco.text.documents.contents import ContentsEntry, read_contents, text_of
from vocoloco.text.documents.document import Block, Chapter, Document, Omissions, require_length
from vocoloco.text.documents.html import read_html
from vocoloco.text.languages.headings import division_of
from vocoloco.types.errors import InputError
from vocoloco.types.picture import MAX_COVER_BYTES, picture_type


def read_epub(archive: Archive) -> Document:
    package_path, left_out = find_package(archive), Omissions()
    package = archive.xml(package_path)
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    paths = {item: resolve(package_path, item.get("href", ""))[0] for item in items.values()}
    spine = list(dict.fromkeys(paths[item] for item in _reading_order(package, items, archive, left_out)))
    _refuse_drm(archive, spine)
    # All is unpacked first, so that a book past the limit is refused before any slow parsing.
    sources = {path: archive.text(path) for path in spine}

    blocks: list[Block] = []
    places: dict[tuple[str, str], int] = {}
    characters = 0
    for path, source in sources.items():
        page = read_html(source, left_out)
        places |= {(path.lower(), anchor): len(blocks) + index for anchor, index in {**page.anchors, "": 0}.items()}
        blocks += page.blocks
        characters += sum(len(block.text) for block in page.blocks)
        require_length(characters, archive.name)
    return Document(
        title=text_of(package.find(".//{*}title")),
        chapters=_chapters(blocks, places, _contents(archive, paths), left_out),
        language=text_of(package.find(".//{*}language")) or None,
        author=", ".join(filter(None, map(text_of, package.iterfind(".//{*}creator")))),
        cover=_cover(archive, package, paths),
        left_out=left_out.described(),
    )


def find_package(archive: Archive) -> str:
    # A book that was zipped by hand is inside a folder.
    container = archive.find("meta-inf/container.xml")
    root = archive.xml(container).find(".//{*}rootfile") if container else None
    if container and root is not None:
        return container.removesuffix("meta-inf/container.xml") + resolve("", root.get("full-path", ""))[0]
    if package := archive.find(".opf"):
        return package
    raise InputError(f"{archive.name} is a ZIP archive, and not an EPUB. Unpack it, and open the file inside.")


def _cover(archive: Archive, package: Element, paths: dict[Element, str]) -> bytes | None:
    """EPUB 3 marks the item, and EPUB 2 names it."""
    named = [meta.get("content") for meta in package.iterfind(".//{*}meta") if meta.get("name") == "cover"]
    for item, path in paths.items():
        is_cover = "cover-image" in item.get("properties", "").split() or item.get("id") in named
        if is_cover and path in archive and archive.size(path) <= MAX_COVER_BYTES:
            with suppress(InputError):
                return content if picture_type(content := archive.binary(path)) else None
    return None


def _has_navigation(item: Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _reading_order(
    package: Element, items: dict[str | None, Element], archive: Archive, left_out: Omissions
) -> list[Element]:
    order = []
    for reference in package.iterfind(".//{*}itemref"):
        item = items.get(reference.get("idref"))
        if reference.get("linear") == "no":
            left_out.add("side page", "" if item is None else item.get("href", ""))
            continue
        if item is None:
            raise archive.damaged(f"it lists a part, {reference.get('idref', '')[:80]!r}, that it does not have")
        if not _has_navigation(item) and not item.get("media-type", "").startswith("image/"):
            order.append(item)
    return order


def _refuse_drm(archive: Archive, spine: list[str]) -> None:
    """Books without DRM often have scrambled fonts, so only the text counts."""
    if listing := archive.find("meta-inf/encryption.xml"):
        root = listing.removesuffix("meta-inf/encryption.xml")
        references = archive.xml(listing).iterfind(".//{*}CipherReference")
        encrypted = {root + resolve("", reference.get("URI", ""))[0].lower() for reference in references}
        if any(path.lower() in encrypted for path in spine):
            raise archive.locked()


def _contents(archive: Archive, paths: dict[Element, str]) -> list[ContentsEntry]:
    pages = [path for item, path in paths.items() if _has_navigation(item)]
    for path in pages[:1] + [path for path in paths.values() if path.lower().endswith(".ncx")][:1]:
        # The text is whole without its table of contents, and headings can stand in.
        with suppress(InputError):
            if entries := read_contents(archive, path):
                return entries
    return []


def _chapters(
    blocks: list[Block], places: dict[tuple[str, str], int], entries: list[ContentsEntry], left_out: Omissions
) -> list[Chapter]:
    file_starts = {index for (_, anchor), index in places.items() if not anchor and index < len(blocks)}
    titles: dict[int, str] = {}
    for entry in entries:
        path = entry.path.lower()
        index = places.get((path, entry.fragment))
        if index is None and places.get((path, "")) not in titles:
            index = places.get((path, ""))
        # A page with only a picture leads into the next, and lends it its title. A cover should not.
        if index is not None and index < len(blocks) and entry.title.lower() != "cover":
            titles[index] = entry.title
    if len(titles) < 2:
        titles = heading_titles(blocks) | titles or dict.fromkeys(file_starts, "")
    titles = {index: blocks[index].text for index in file_starts if division_of(blocks[index].text)} | titles
    headed = [_with_heading(block, titles.get(index, "")) for index, block in enumerate(blocks)]
    return chapters_of(headed, {index: " ".join(title.split()) for index, title in titles.items()}, left_out)


def _with_heading(first: Block, title: str) -> Block:
    """A chapter whose page has no heading, or only a picture of one, opens with its title from the contents."""
    if not title or first.level or division_of(first.text):
        return first
    opening, wanted = ("".join(filter(str.isalnum, text[:200].lower())) for text in (first.text, title))
    is_heading = opening and len(first.text) <= len(title) + 20 and (opening in wanted or opening.endswith(wanted))
    return first if is_heading else replace(first, text=f"{title}\n\n{first.text}")
