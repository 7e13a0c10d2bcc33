"""Finds who says what, from `Name:` at the start of a line."""

import re
from collections.abc import Iterator, Mapping

from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.languages.marks import require_few_marks
from vocoloco.text.languages.word_lists import DIVISIONS
from vocoloco.text.languages.writing import is_mark
from vocoloco.text.script.records import NOTHING, Reading, Turn, cover

_MAX_NAME_WORDS = 3
# The name may be bold, with the colon inside the stars or after them.
_LABEL = re.compile(
    r"^[ \t\1]*+(?P<stars>\*{0,2}+)(?P<name>[^\n:：*]{1,100}+)(?:(?P=stars) ?[:：]|[:：](?P=stars))(?!//)"
    r"[ \t]*+(?:\n(?![ \t]*\n))?",
    re.MULTILINE,
)
# Controls, soft hyphens, marks of direction, lone surrogates and private use. ZWJ and ZWNJ are spelling, and stay.
_INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u206f\ud800-\uf8ff\ufeff\ufffc-\uffff"
    "\U000f0000-\U0010ffff]"
)
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*+\n(?:[^\S\n]*+\n)*+")


def split_turns(text: str, narrator: Reading, cast: Mapping[str, Reading]) -> Iterator[Turn]:
    """Covers the whole text. A turn lasts until a label comes or its paragraph ends; the narrator has the rest."""
    require_few_marks(text)
    language = guess_language(text) if any(each.language is None for each in (narrator, *cast.values())) else None
    text = _plain_lines(text)
    names = {_key(name): name for name in cast if name.strip()}
    labels = [label for label in _LABEL.finditer(text) if _key(label["name"]) in names] if names else []
    starts = [*(label.start() for label in labels), len(text)]
    if starts[0]:
        yield Turn("", narrator, language, 0, text[: starts[0]])
    for label, following in zip(labels, starts[1:], strict=True):
        paragraph_end = _PARAGRAPH_END.search(text, label.end(), following)
        name, stop = names[_key(label["name"])], paragraph_end.end() if paragraph_end else following
        yield Turn(name, cast[name], language, label.start(), cover(len(label[0]), NOTHING) + text[label.end() : stop])
        if stop < following:
            yield Turn("", narrator, language, stop, text[stop:following])


def speakers(text: str) -> list[str]:
    """The names that look like labels, in order of appearance, each as it was first spelled."""
    names: dict[str, str] = {}
    for label in _LABEL.finditer(_plain_lines(text)):
        name = " ".join(label["name"].split())
        is_time = name[-1:].isdigit() and label[0].endswith(":") and text[label.end() : label.end() + 1].isdigit()
        if _looks_like_name(name) and not is_time:
            names.setdefault(name.casefold(), name)
    return list(names.values())


def _plain_lines(text: str) -> str:
    """Ends every line with \\n and masks invisible characters, keeping the length."""
    return _INVISIBLE.sub(NOTHING, re.sub("[\r\v\f\x85\u2028\u2029]", "\n", text.replace("\r\n", " \n")))


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _looks_like_name(name: str) -> bool:
    words = name.split()
    is_spelled = all(character.isalnum() or character in " .'’-_\u200c" or is_mark(character) for character in name)
    # Neither "She said:" nor "Chapter 1:" is a person.
    is_prose = len(words) > 1 and (words[-1].islower() or words[0].title() in DIVISIONS)
    return name[:1].isalpha() and len(name) <= 30 and len(words) <= _MAX_NAME_WORDS and is_spelled and not is_prose
