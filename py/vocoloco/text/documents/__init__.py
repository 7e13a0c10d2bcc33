"""Reads TXT, Markdown, HTML, EPUB, DOCX, ODT and PDF into chapters of plain text."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import PureWindowsPath

from vocoloco.text.documents.chapters import chapters_of, heading_titles, top_headings, with_found_headings
from vocoloco.text.documents.document import (
    MAX_CHARACTERS,
    MAX_FILE_BYTES,
    Block,
    Chapter,
    Document,
    Omissions,
    require_few_tags,
    require_length,
)
from vocoloco.text.documents.headings import find_headings
from vocoloco.text.documents.html import read_html
from vocoloco.text.documents.markdown import markdown_blocks, split_front_matter
from vocoloco.text.documents.reflow import plain_blocks
from vocoloco.text.encoding import decode, detect_encoding
from vocoloco.text.languages.headings import division_of
from vocoloco.types.errors import InputError

__all__ = ["MAX_CHARACTERS", "MAX_FILE_BYTES", "Chapter", "Document", "pasted_document", "read_document"]

_HTML = re.compile(
    r"\s*+(?:(?:<\?xml[^<>]*+>|<!--.*?-->)\s*+)*+<(?:(?:!doctype )?html|head)\b", re.IGNORECASE | re.DOTALL
)
_GUTENBERG_FIELD = re.compile(r"^(Title|Author|Language): (.{1,200}?)(?= (?:Author|Release \w+):|$)", re.MULTILINE)


def read_document(content: bytes, name: str, *, encoding: str | None = None) -> Document:
    """Markdown is known by its name, and the rest by their content. A file with no title goes by its name."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it into parts.")
    if content.startswith(b"PK\x03\x04"):
        document = _read_archive(content, name)
    elif re.match(rb"\s*%PDF-", content):
        from vocoloco.text.documents.pdf import read_pdf  # noqa: PLC0415

        document = _document(*read_pdf(content, name, left_out := Omissions()), left_out)
    elif content.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in content:
        raise InputError(f"{name} is locked by DRM or a password. Use a copy without it.")
    else:
        document = _read_text(content, name, encoding)
    require_length(sum(len(chapter.text) for chapter in document.chapters), name)
    if not any(chapter.text.strip() for chapter in document.chapters):
        raise InputError(f"{name} has no text to read. Choose another file.")
    has_body = not all(chapter.is_matter for chapter in document.chapters)
    chapters = [
        replace(each, title=_plain(each.title), text=_plain(each.text), is_matter=each.is_matter and has_body)
        for each in document.chapters
    ]
    title, author = (_plain(text)[:300] for text in (document.title or PureWindowsPath(name).stem, document.author))
    return replace(document, title=title, author=author, chapters=chapters)


def _plain(text: str) -> str:
    """Soft hyphens would split words for every later step. A PDF can hold half a character."""
    return re.sub("[\xad\0\ud800-\udfff]", "", text)


def _read_archive(content: bytes, name: str) -> Document:
    from vocoloco.text.documents import archive, contents, docx, epub, odt  # noqa: PLC0415

    parts, left_out = archive.Archive(content, name), Omissions()
    if "word/document.xml" in parts:
        blocks, facts = docx.docx_blocks(parts, left_out), "docProps/core.xml"
    elif "content.xml" in parts or "encrypted-package" in parts:
        blocks, facts = odt.odt_blocks(parts, left_out), "meta.xml"
    else:
        return replace(epub.read_epub(parts), epub=content)
    root, tags = parts.xml(facts) if facts in parts else None, {"title": "title", "author": "creator"}
    fields = {} if root is None else {key: contents.text_of(root.find(f".//{{*}}{tag}")) for key, tag in tags.items()}
    return _document(with_found_headings(blocks), fields, left_out)


def _read_text(content: bytes, name: str, encoding: str | None) -> Document:
    # No encoding takes more than four bytes for a character. A file of another kind is still named for what it is.
    if len(content) > 4 * MAX_CHARACTERS + 4:
        detect_encoding(content, name)
        require_length(len(content), name)
    decoded, left_out = decode(content, name, encoding=encoding), Omissions()
    require_length(len(decoded.text), name)
    fields: dict[str, str] = {}
    if name.lower().endswith((".md", ".markdown")):
        fields, text = split_front_matter(decoded.text)
        blocks = markdown_blocks(text, left_out)
    elif _HTML.match(decoded.text) or (name.lower().endswith((".html", ".htm")) and "</" in decoded.text):
        require_few_tags(decoded.text.count("<"), name)
        blocks = read_html(decoded.text, left_out).blocks
    else:
        blocks = plain_blocks(decoded.text)
    return replace(_document(blocks, fields, left_out), encoding=decoded.encoding, is_guess=decoded.is_guess)


def _document(blocks: list[Block], fields: Mapping[str, str], left_out: Omissions) -> Document:
    chapters = chapters_of(blocks, heading_titles(blocks), left_out)
    header = chapters[0].text if chapters and chapters[0].is_matter else ""
    fields = {key.lower(): value for key, value in _GUTENBERG_FIELD.findall(header)} | dict(fields)
    levels = [block.level for block in blocks if block.level]
    has_title = bool(levels) and blocks[0].level == 1 and levels.count(1) == 1 and not division_of(blocks[0].text)
    title = fields.get("title") or (" ".join(blocks[0].text.split()) if has_title else "")
    language = fields.get("lang") or fields.get("language")
    return Document(title, chapters, language, author=fields.get("author", ""), left_out=left_out.described())


def pasted_document(text: str) -> Document:
    """Finds the chapters and changes nothing: joined, their texts are `text`."""
    require_length(len(text), "The text")
    lines = text.splitlines(keepends=True)
    headings = find_headings([line.strip() for line in lines])
    offsets = list(accumulate(map(len, lines), initial=0))
    starts = top_headings({index: heading.level for index, heading in headings.items()})
    titles = {offsets[index]: headings[index].text for index in starts}
    if starts and not text[: offsets[starts[0]]].strip():
        titles[0] = titles.pop(offsets[starts[0]])
    cuts = [*sorted({0, *titles}), len(text)]
    written = frozenset(" ".join(lines[index].split()) for index in headings)
    chapters = [Chapter(titles.get(start, ""), text[start:stop], headings=written) for start, stop in pairwise(cuts)]
    return Document("", chapters)
