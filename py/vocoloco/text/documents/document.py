"""What every reader of documents gives, and how its paragraphs become chapters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from vocoloco.types.errors import InputError

MAX_CHARACTERS = 2_000_000
MAX_FILE_BYTES = 100_000_000
_MAX_TAGS = 500_000
_SCENE_BREAK = "\n\n* * *"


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


@dataclass(frozen=True)
class Block:
    """A paragraph, or with a `level` from 1 a heading."""

    text: str
    level: int = 0


def mark_scene_break(blocks: list[Block]) -> None:
    """For a rule between two paragraphs. It joins the one before, so that no place in `blocks` moves."""
    if blocks and not blocks[-1].level and not blocks[-1].text.endswith(_SCENE_BREAK):
        blocks[-1] = Block(blocks[-1].text + _SCENE_BREAK)


def require_length(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Split it into parts.")


def require_few_tags(count: int, name: str) -> None:
    if count > _MAX_TAGS:
        raise InputError(f"{name} is over the limit of {_MAX_TAGS:,} tags. Split it into parts.")


def top_headings(levels: Mapping[int, int]) -> list[int]:
    """Where chapters begin, given each heading's place and level. One heading above all others is the book's title."""
    ranked = sorted(levels.values())
    has_title = len(ranked) > 2 and ranked[0] < ranked[1] and next(iter(levels.values())) == ranked[0]
    return [place for place, level in levels.items() if level <= ranked[1 if has_title else 0]]


def heading_titles(blocks: Sequence[Block]) -> dict[int, str]:
    levels = {index: block.level for index, block in enumerate(blocks) if block.level}
    return {index: " ".join(blocks[index].text.split()) for index in top_headings(levels)}


def chapters_of(blocks: Sequence[Block], titles: Mapping[int, str]) -> list[Chapter]:
    """`titles` has the first block of each chapter. What comes before them all is a chapter without a title."""
    return [
        Chapter(titles.get(start, ""), "\n\n".join(block.text for block in blocks[start:stop]))
        for start, stop in pairwise(sorted({0, *titles, len(blocks)}))
    ]
