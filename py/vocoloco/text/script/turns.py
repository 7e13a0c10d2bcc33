"""Finds who says what, from `Name:` at the start of a line."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vocoloco.text.languages.writing import is_mark
from vocoloco.text.normalise.english.words import DIVISIONS
from vocoloco.text.script.markup import NOTHING, cover, plain_lines

_MAX_NAME_WORDS = 3
# The name may be bold, with the colon inside the stars or after them.
_LABEL = re.compile(
    r"^[ \t\1]*+(?P<stars>\*{0,2}+)(?P<name>[^\n:：*]{1,100}+)(?:(?P=stars) ?[:：]|[:：](?P=stars))(?!//)"
    r"[ \t]*+(?:\n(?![ \t]*\n))?",
    re.MULTILINE,
)
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*+\n(?:[^\S\n]*+\n)*+")


class Turn(NamedTuple):
    speaker: str
    start: int
    # With plain line ends, and the label masked.
    text: str


def speakers(text: str) -> list[str]:
    """The names that look like labels, in order of appearance, each as it was first spelled."""
    names: dict[str, str] = {}
    for label in _LABEL.finditer(plain_lines(text)):
        name = " ".join(label["name"].split())
        is_time = name[-1:].isdigit() and label[0].endswith(":") and text[label.end() : label.end() + 1].isdigit()
        if _looks_like_name(name) and not is_time:
            names.setdefault(name.casefold(), name)
    return list(names.values())


def turns(text: str, cast: Iterable[str]) -> Iterator[Turn]:
    """Covers the whole text. A turn lasts until a label comes or its paragraph ends; the narrator has the rest."""
    text = plain_lines(text)
    names = {_key(name): name for name in cast if name.strip()}
    labels = [label for label in _LABEL.finditer(text) if _key(label["name"]) in names] if names else []
    starts = [*(label.start() for label in labels), len(text)]
    if starts[0]:
        yield Turn("", 0, text[: starts[0]])
    for label, following in zip(labels, starts[1:], strict=True):
        paragraph_end = _PARAGRAPH_END.search(text, label.end(), following)
        stop = paragraph_end.end() if paragraph_end else following
        yield Turn(names[_key(label["name"])], label.start(), cover(len(label[0]), NOTHING) + text[label.end() : stop])
        if stop < following:
            yield Turn("", stop, text[stop:following])


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _looks_like_name(name: str) -> bool:
    words = name.split()
    is_spelled = all(character.isalnum() or character in " .'’-_\u200c" or is_mark(character) for character in name)
    # Neither "She said:" nor "Chapter 1:" is a person.
    is_prose = len(words) > 1 and (words[-1].islower() or words[0].title() in DIVISIONS)
    return name[:1].isalpha() and len(name) <= 30 and len(words) <= _MAX_NAME_WORDS and is_spelled and not is_prose
