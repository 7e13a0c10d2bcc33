"""Which of a document's chapters are read."""

import re
from collections.abc import Collection
from dataclasses import replace

from vocoloco.text.documents.document import Document
from vocoloco.types.errors import InputError


def usual_chapters(document: Document) -> set[int]:
    """By their numbers, from 1."""
    return {number for number, chapter in enumerate(document.chapters, 1) if not chapter.is_matter}


def parse_chapters(wanted: str, document: Document) -> set[int]:
    """From "all", or numbers and ranges such as "2-5,9" and "3-"."""
    count, numbers = len(document.chapters), set[int]()
    for part in ["1-"] if wanted.strip().lower() == "all" else wanted.split(","):
        found = re.fullmatch(r"\s*(\d{1,6})\s*(?:([-–])\s*(\d{0,6})\s*)?", part)
        if not found:
            raise InputError(f"{part.strip()[:40]!r} names no chapter. Write the chapters as in 2-5,9, or give all.")
        first, last = int(found[1]), int(found[3] or count) if found[2] else int(found[1])
        if not 1 <= first <= last <= count:
            raise InputError(f"There is no chapter {part.strip()}, in a text of {count}. See them with --dry-run.")
        numbers.update(range(first, last + 1))
    return numbers


def with_only(document: Document, numbers: Collection[int]) -> Document:
    """The others are added to what it says is left out."""
    numbered = list(enumerate(document.chapters, 1))
    if not (kept := [chapter for number, chapter in numbered if number in numbers]):
        raise InputError("No chapter is chosen. Tick at least one.")
    others = [
        f"chapter {number} (“{one.title or one.text[:30].strip()}”)"
        for number, one in numbered
        if number not in numbers
    ]
    return replace(document, chapters=kept, left_out=(*others, *document.left_out))
