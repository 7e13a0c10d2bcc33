"""What every reader of documents gives, and its limits."""

from collections import Counter
from dataclasses import dataclass, field

from vocoloco.types.errors import InputError

MAX_CHARACTERS = 2_000_000
MAX_FILE_BYTES = 100_000_000
MAX_TAGS = 500_000
_SCENE_BREAK = "\n\n* * *"


@dataclass(frozen=True)
class Chapter:
    """`title` is "" if there is none. `text` opens with the heading, and a blank line separates its paragraphs."""

    title: str
    text: str
    # Front or back matter that a listener would not want, such as a table of contents.
    is_matter: bool = False
    headings: frozenset[str] = field(default=frozenset(), compare=False)


@dataclass(frozen=True)
class Document:
    """`language` is the one that the file declares. `encoding` is None where the format settles that."""

    title: str
    chapters: list[Chapter]
    language: str | None = None
    encoding: str | None = None
    is_guess: bool = False
    author: str = ""
    cover: bytes | None = None
    # What is in the file and is not text to read, as in "2 footnotes".
    left_out: tuple[str, ...] = ()
    # The file itself, if it is an EPUB, whose pages a read-along book keeps.
    epub: bytes | None = None


@dataclass(frozen=True)
class Block:
    """A paragraph, or with a `level` from 1 a heading. `matter` names the front or back matter that it is part of."""

    text: str
    level: int = 0
    matter: str = ""


class Omissions:
    """Counts what a reader passes over, and keeps the first words of each kind."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._samples: dict[str, str] = {}

    def add(self, kind: str, text: str = "") -> None:
        self._counts[kind] += 1
        if words := " ".join(text[:200].split())[:40]:
            self._samples.setdefault(kind, f" (“{words}”)")

    def described(self) -> tuple[str, ...]:
        counts = self._counts.items()
        return tuple(f"{count:,} {kind}{'s' * (count > 1)}{self._samples.get(kind, '')}" for kind, count in counts)


def mark_scene_break(blocks: list[Block]) -> None:
    """For a rule between two paragraphs. It joins the one before, so that no place in `blocks` moves."""
    if blocks and not blocks[-1].level and not blocks[-1].text.endswith(_SCENE_BREAK):
        blocks[-1] = Block(blocks[-1].text + _SCENE_BREAK, matter=blocks[-1].matter)


def require_length(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Split it into parts.")


def require_few_tags(count: int, name: str, limit: int = MAX_TAGS) -> None:
    if count > limit:
        raise InputError(f"{name} is over the limit of {limit:,} tags. Split it into parts.")
