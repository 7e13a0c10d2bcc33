"""What every reader of documents gives."""

from dataclasses import dataclass

MAX_CHARACTERS = 2_000_000
MAX_FILE_BYTES = 100_000_000


@dataclass(frozen=True)
class Chapter:
    """`title` is "" if there is none. `text` opens with the heading, and a blank line separates its paragraphs."""

    title: str
    text: str


@dataclass(frozen=True)
class Document:
    """`language` is the one that the file declares. `encoding` is None for an EPUB, whose parts declare their own."""

    title: str
    chapters: list[Chapter]
    language: str | None = None
    encoding: str | None = None
    is_guess: bool = False
