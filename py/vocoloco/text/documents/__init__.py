"""Reads TXT, Markdown, HTML and EPUB into chapters of plain text."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import PureWindowsPath

from vocoloco.text.documents.document import (
    MAX_CHARACTERS,
    MAX_FILE_BYTES,
    Chapter,
    Document,
    chapters_of,
    heading_titles,
    require_few_tags,
    require_length,
    top_headings,
)
from vocoloco.text.documents.headings import find_headings
from vocoloco.text.documents.html import read_html
from vocoloco.text.documents.markdown import markdown_blocks, split_front_matter
from vocoloco.text.documents.reflow import plain_blocks
from vocoloco.text.encoding import decode, detect_encoding
from vocoloco.text.languages.headings import division_of
from vocoloco.types.errors import InputError

__all__ = ["MAX_CHARACTERS", "MAX_FILE_BYTES", "Chapter", "Document", "pasted_document", "read_document"]

_HTML = re.compile(r"\s*+(?:<\?xml[^<>]*+>\s*+)?<(?:!doctype )?html\b", re.IGNORECASE)


def read_document(content: bytes, name: str, *, encoding: str | None = None) -> Document:
    """Markdown is known by its name, and the rest by their content. A file with no title goes by its name."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it into parts.")
    if content.startswith(b"PK\x03\x04"):
        from vocoloco.text.documents.epub import read_epub  # noqa: PLC0415

        document = read_epub(content, name)
    else:
        document = _read_text(content, name, encoding)
    # Soft hyphens would split words for every later step.
    chapters = [Chapter(each.title.replace("\xad", ""), each.text.replace("\xad", "")) for each in document.chapters]
    if not any(chapter.text.strip() for chapter in chapters):
        raise InputError(f"{name} has no text to read. Choose another file.")
    return replace(document, title=document.title or PureWindowsPath(name).stem, chapters=chapters)


def _read_text(content: bytes, name: str, encoding: str | None) -> Document:
    # No encoding takes more than four bytes for a character. A file of another kind is still named for what it is.
    if len(content) > 4 * MAX_CHARACTERS + 4:
        detect_encoding(content, name)
        require_length(len(content), name)
    decoded = decode(content, name, encoding=encoding)
    require_length(len(decoded.text), name)
    fields: dict[str, str] = {}
    if name.lower().endswith((".md", ".markdown")):
        fields, text = split_front_matter(decoded.text)
        blocks = markdown_blocks(text)
    elif _HTML.match(decoded.text):
        require_few_tags(decoded.text.count("<"), name)
        blocks = read_html(decoded.text).blocks
    else:
        blocks = plain_blocks(decoded.text)
    levels = [block.level for block in blocks if block.level]
    has_title = bool(levels) and blocks[0].level == 1 and levels.count(1) == 1 and not division_of(blocks[0].text)
    title = fields.get("title") or (" ".join(blocks[0].text.split()) if has_title else "")
    declared = fields.get("lang") or fields.get("language")
    return Document(title, chapters_of(blocks, heading_titles(blocks)), declared, decoded.encoding, decoded.is_guess)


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
    return Document("", [Chapter(titles.get(start, ""), text[start:stop]) for start, stop in pairwise(cuts)])
