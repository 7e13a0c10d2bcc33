"""Masks what is not read as it is written: overrides, pauses, tags, dictionary entries and decoration."""

import html
import re
from functools import cache

from vocoloco.text.languages.writing import with_plain_apostrophes
from vocoloco.text.pronunciations.dictionary import entry_spoken
from vocoloco.text.pronunciations.overrides import OVERRIDE, replace_overrides, spoken_override
from vocoloco.text.script.decoration import mask_decoration
from vocoloco.text.script.pauses import PAUSE_MARKER, marker_seconds
from vocoloco.text.script.records import (
    BREAK,
    DOT,
    GAP,
    NOTHING,
    PAUSE,
    REST,
    SCENE,
    STAND_IN,
    Mask,
    Reading,
    Turn,
    cover,
)
from vocoloco.types.errors import InputError

# Where the stand-ins begin: those for words, and those for tags and overrides.
_FIRST_WORDS, _FIRST_VERBATIM = 0xF0000, 0x100000
_MAX_STAND_INS = 60_000
_UNMASK = str.maketrans({REST: "", NOTHING: "", DOT: "", GAP: " ", BREAK: " ", PAUSE: " ", SCENE: " "})
# Also as some models spell theirs: <|emotion:anger|>.
_TAG = re.compile(r"\[([\w -]{1,40})\]|<\|\w{1,20}:(\w{1,40})\|>")
_KNOWN_TAG = re.compile(
    r"laughter|sigh|confirmation-en|question-(?:en|ah|oh|ei|yi)|surprise-(?:ah|oh|wa|yo)|dissatisfaction-hnn"
)
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#[0-9]{2,4}|#x[0-9A-Fa-f]{2,3});")


def mask_markup(turn: Turn) -> Mask:
    masker = _Masker(turn.reading)
    text = replace_overrides(with_plain_apostrophes(turn.text), masker.override)
    text = _TAG.sub(masker.tag, PAUSE_MARKER.sub(masker.pause, text))
    text = _ENTITY.sub(masker.entity, masker.dictionary_entries(text))
    return Mask(turn, mask_decoration(text), masker.pauses, masker.words, masker.verbatim)


class _Masker:
    """Gives the cover for each kind of markup, and keeps what was under it."""

    def __init__(self, reading: Reading) -> None:
        self.pauses: dict[int, float] = {}
        self.words = dict(_UNMASK)
        self.verbatim: dict[int, str] = {}
        self._reading = reading
        self._stand_ins: dict[tuple[int, str], int] = {}

    def override(self, match: re.Match[str]) -> str:
        if self._reading.reads_phonemes:
            return self._stand_in(_FIRST_VERBATIM, spoken_override(match), len(match[0]))
        return NOTHING + match[1] + cover(match.end() - match.end(1), NOTHING)

    def pause(self, match: re.Match[str]) -> str:
        self.pauses[match.start()] = marker_seconds(match)
        return cover(len(match[0]), PAUSE)

    def tag(self, match: re.Match[str]) -> str:
        written = match[1] or match[2]
        name = written if written in self._reading.tags else written.lower()
        if name in self._reading.tags:
            return self._stand_in(_FIRST_VERBATIM, f"[{name}]", len(match[0]))
        return cover(len(match[0]), GAP) if match[2] or _KNOWN_TAG.fullmatch(name) else match[0]

    def entity(self, match: re.Match[str]) -> str:
        character = html.unescape(match[0])
        if len(character) != 1:
            return match[0]
        is_read = character.isprintable()
        return self._stand_in(_FIRST_WORDS, character, len(match[0])) if is_read else cover(len(match[0]), GAP)

    def dictionary_entries(self, text: str) -> str:
        entry, parts, done = cache(self._entry), [], 0
        for start, stop, said in self._reading.pronunciations.find(text):
            dot = DOT if text[stop - 1] == "." and stop - start > 1 else ""
            words = entry(text[start : stop - len(dot)], said)
            if words is not None:
                parts += [text[done:start], self._stand_in(_FIRST_WORDS, words, stop - start - len(dot)), dot]
                done = stop
        return "".join([*parts, text[done:]])

    def _entry(self, written: str, said: str) -> str | None:
        """With a stand-in for each override, which spelling must not touch."""
        reading = self._reading
        words = entry_spoken(written, STAND_IN.sub("", said), reading.language, reads_phonemes=reading.reads_phonemes)
        if words is None or not reading.reads_phonemes:
            return words
        return OVERRIDE.sub(lambda match: self._stand_in(_FIRST_VERBATIM, match[0], 1), words)

    def _stand_in(self, first: int, said: str, length: int) -> str:
        if len(self._stand_ins) > _MAX_STAND_INS:
            raise InputError(f"The text has over {_MAX_STAND_INS:,} different pronunciations. Split it into parts.")
        code = self._stand_ins.setdefault((first, said), first + len(self._stand_ins))
        (self.words if first == _FIRST_WORDS else self.verbatim)[code] = said
        return cover(length, chr(code))
