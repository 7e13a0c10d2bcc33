"""The user's dictionary: checking its entries, finding them in a text, and what a voice is given for each."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from vocoloco.text.languages.writing import HANGUL, UNSPACED, compiled, is_mark, with_plain_apostrophes
from vocoloco.text.pronunciations.overrides import ipa_in, override
from vocoloco.text.pronunciations.respelling import respelled
from vocoloco.types.errors import InputError

MAX_ENTRIES = 5000
MAX_ENTRY_CHARACTERS = 100

# Korean has spaces, but joins its particles to the word before.
_SPACED_LETTER = rf"[^\W_{UNSPACED}{HANGUL}]"
_INSIDE_WORD = (
    rf"(?<={_SPACED_LETTER})(?:{_SPACED_LETTER}|['’]t\b)|(?<=\d)[.,]\d|(?<=\d[.,])\d"
    rf"|(?<=[{HANGUL}])(?P<particle>[{HANGUL}])"
)
_SPACE = re.compile(r"[^\S\n]*\n?[^\S\n]*")


def require_dictionary(entries: object) -> dict[str, str]:
    """Checks what a user gave, and tidies its white space. None is an empty dictionary."""
    if entries is None:
        return {}
    if not isinstance(entries, Mapping):
        raise InputError('The dictionary must map what is written to what is said, as in {"SQL": "sequel"}.')
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"The dictionary has {len(entries):,} entries. Give at most {MAX_ENTRIES:,}.")
    return dict(require_entry(*entry, f"The dictionary's entry {str(entry[0])[:40]!r}") for entry in entries.items())


def require_entry(written: object, said: object, place: str) -> tuple[str, str]:
    if not (isinstance(written, str) and isinstance(said, str) and written.strip() and any(map(str.isalnum, said))):
        raise InputError(f"{place} lacks what is written or the words to say. Give both, as in: SQL = sequel")
    written, said = " ".join(written.split()), " ".join(said.split())
    if max(len(written), len(said)) > MAX_ENTRY_CHARACTERS:
        raise InputError(f"{place} is too long. Give at most {MAX_ENTRY_CHARACTERS} characters on each side.")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Co") for character in said):
        raise InputError(f"{place} has a character that cannot be spoken. Type it again as plain text.")
    return written, said


@dataclass(slots=True)
class _Node:
    """A tree of the entries' lower-case letters, so that a search takes no longer with more entries."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    # What to say for the entries that end here, by their exact spelling, or by "" for any case.
    said: dict[str, str] = field(default_factory=dict)


class Dictionary:
    def __init__(self, entries: Mapping[str, str]) -> None:
        self._root = _Node()
        for written, said in entries.items():
            for form in ("NFC", "NFD"):
                spelling = _spelling(unicodedata.normalize(form, with_plain_apostrophes(written)))
                node = self._root
                for character in _lower(spelling):
                    node = node.children.setdefault(character, _Node())
                node.said["" if spelling == spelling.lower() else spelling] = said
        initials = re.escape("".join(self._root.children))
        self._start = re.compile(rf"[{initials}](?<!{_SPACED_LETTER}{{2}})") if initials else None

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, stop and pronunciation of each whole word or phrase, from the left and longest first."""
        if self._start is None:
            return
        lower, done = _lower(text), 0
        for match in self._start.finditer(lower):
            if match.start() >= done and (found := self._longest(text, lower, match.start())):
                done, said = found
                yield match.start(), done, said

    def _longest(self, text: str, lower: str, start: int) -> tuple[int, str] | None:
        node, stop, found = self._root, start, None
        while stop < len(text):
            is_space = lower[stop].isspace()
            child = node.children.get(" " if is_space else lower[stop])
            if child is None:
                break
            node, stop = child, space.end() if is_space and (space := _SPACE.match(text, stop)) else stop + 1
            said = node.said and node.said.get(_spelling(text[start:stop]), node.said.get(""))
            if said and _is_whole(text, start, stop):
                found = stop, said
        return found


def entry_spoken(written: str, said: str, language: str | None, *, reads_phonemes: bool) -> str | None:
    """Words, or for some voices an override. None where the voice cannot follow the entry and reads what is written."""
    sounds = respelled(said, written)
    if sounds:
        return override(written, sounds) if reads_phonemes else said.lower().replace("ə", "uh")
    if phonemes := ipa_in(said, is_plain_latin=reads_phonemes or language == "en"):
        return override(written, respelled(phonemes, written) or phonemes) if reads_phonemes else None
    return " ".join(_word_spoken(word, written, reads_phonemes=reads_phonemes) for word in said.split())


def _word_spoken(word: str, written: str, *, reads_phonemes: bool) -> str:
    """For a respelling among ordinary words, as in "Doctor shiv-AWN". Capitals alone are an abbreviation there."""
    sounds = "-" in word and respelled(word, written)
    if not sounds:
        return word
    return override(word.lower(), sounds) if reads_phonemes else word.lower().replace("ə", "uh")


def _is_whole(text: str, start: int, stop: int) -> bool:
    letter, inside_word = compiled(_SPACED_LETTER), compiled(_INSIDE_WORD)
    follows_mark = start > 0 and is_mark(text[start - 1]) and letter.match(text, start)
    if follows_mark or inside_word.match(text, start):
        return False
    if stop < len(text) and (is_mark(text[stop]) or (is_mark(text[stop - 1]) and letter.match(text, stop))):
        return False
    runs_on = inside_word.match(text, stop)
    return not runs_on or bool(runs_on["particle"])


def _spelling(text: str) -> str:
    return " ".join(text.replace("’", "'").split())


def _lower(text: str) -> str:
    """As long as the text: İ is the one letter that grows in lower case."""
    return text.replace("İ", "i").lower().replace("ς", "σ").replace("’", "'")
