"""Masks what is not read as it is written: decoration, addresses, emoji, pauses, tags and dictionary entries.

The mask is as long as the text, so a place in one is the same place in the other. A masked stretch becomes one
character that says what it was, followed by REST. Nothing is ever cut before REST, which keeps the stretch whole.
"""

import html
import re
from collections.abc import Callable

from vocoloco.text.languages.writing import RAISED_DIGITS, compiled, with_plain_apostrophes
from vocoloco.text.normalise.addresses import is_spoken_address
from vocoloco.text.pronunciations.entries import entry_spoken
from vocoloco.text.pronunciations.overrides import OVERRIDE, replace_overrides, spoken_override
from vocoloco.text.script.decoration import BRACKETED_NOTE, RAISED_NOTE
from vocoloco.text.script.reading import Reading
from vocoloco.types.errors import InputError

MAX_PAUSE_SECONDS = 30
_DEFAULT_PAUSE_SECONDS = 1.0

# DOT is the full stop that ends a dictionary entry: it may end a sentence, but is not read.
REST, NOTHING, GAP, BREAK, PAUSE, DOT, SCENE = "\0\1\2\3\4\5\6"
SILENT = REST + NOTHING + GAP
# Private-use characters stand for what to say: words from the first, and tags and overrides from the second.
_FIRST_WORDS, _FIRST_VERBATIM = 0xF0000, 0x100000
_MAX_STAND_INS = 60_000
STAND_IN = re.compile("[\U000f0000-\U0010ffff]")

# Controls, soft hyphens, marks of direction, lone surrogates and private use. ZWJ and ZWNJ are spelling, and stay.
_INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u206f\ud800-\uf8ff\ufeff\ufffc-\uffff"
    "\U000f0000-\U0010ffff]"
)
_PAUSE = re.compile(
    r"\[ ?pause(?:[ :=]{0,3}(\d{1,9}(?:[.,]\d{1,9})?|[.,]\d{1,9}) ?(ms|s|secs?|seconds?|min)?)? ?\]", re.IGNORECASE
)
_SECONDS_PER_UNIT = {"ms": 0.001, "min": 60.0}
# Also as some models spell theirs: <|emotion:anger|>.
_TAG = re.compile(r"\[([\w -]{1,40})\]|<\|\w{1,20}:(\w{1,40})\|>")
_KNOWN_TAG = re.compile(
    r"laughter|sigh|confirmation-en|question-(?:en|ah|oh|ei|yi)|surprise-(?:ah|oh|wa|yo)|dissatisfaction-hnn"
)
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#[0-9]{2,4}|#x[0-9A-Fa-f]{2,3});")
_LINK = re.compile(r"(!?\[)([^\[\]]{0,500}+)(\]\((?:[^()\s]|\([^()\s]{0,200}+\)){0,2000}+(?: \"[^\"\n]{0,200}+\")?\))")
_HEADING = re.compile(r"^( {0,3}#{1,6}[ \t]+)([^\n]*)(\n?)", re.MULTILINE)
# As in "_news_paper".
_ITALIC_START = re.compile(r"_(?<!\w_)([^\W\d_]{1,30}+)_(?=[^\W\d_]{1,30}+\b)")
_TABLE_ROW = re.compile(r"^\|[^\n]*\|(?=[ \t]*$)", re.MULTILINE)
_ATTRIBUTES = r"(?:\s++[\w:-]++=[^<>]{0,2000}+)?\s?/?>"
_BLOCKS = "p|br|hr|div|li|ul|ol|h[1-6]|tr|td|th|table|thead|tbody|blockquote|section|article|pre|body|html|speak"
_INLINES = "a|b|i|u|s|em|strong|span|code|small|big|sub|sup|mark|font|img|del|ins|abbr|cite|q|kbd"
_ADDRESS_PART = r"[^\s<>\"()\[\]\4\u2018-\u201f\u3000-\u9fff\uff00-\uffef]"
_ADDRESS = rf"(?:{_ADDRESS_PART}|\({_ADDRESS_PART}{{0,200}}+\))*(?<![.,;:!?'*_…»।؟،])"
_WEB_ADDRESS = re.compile(rf"<\w{{3,5}}://[^\s<>]*+>|(?ai:\b(?:https?://|ftp://|www\.)){_ADDRESS}")
# A line of ornaments. Dashes straight under a line of text only underline it.
_SCENE_BREAK = re.compile(
    r"^[ \t]*+(?:(?:\\?[*#~•·⁂❦❧◆◇❖✱✻§][ \t]*+)++|(?:[-_=–—.][ \t]++){2,}+[-_=–—.]?)[ \t]*+$"
    r"|(?:(?<=\n\n)|(?<=\n \n))[ \t]*+[-_=–—]{3,}+[ \t]*+$|(?i:<hr ?/?>)",
    re.MULTILINE,
)
_PICTURE = (
    "\u2190-\u21ff\u2300-\u23ff\u2500-\u2775\u2794-\u27bf\u2900-\u297f\u2b00-\u2bff\u3030\u303d\u3297\u3299"
    "\U0001f000-\U0001faff\U000e0020-\U000e007f©®™•◦‣†‡"
)
# In order: a few characters that a text must have for the pattern to be worth trying, the pattern, and its mask.
_HTML = (
    ("<", r"<!--[^<>]*+>", GAP),
    ("<", rf"(?i)</?(?:{_BLOCKS}){_ATTRIBUTES}", BREAK),
    ("<", rf"(?i)</?(?:{_INLINES}){_ATTRIBUTES}", NOTHING),
)
_DECORATION = (
    (r"\[", BRACKETED_NOTE, NOTHING),
    (f"[{RAISED_DIGITS}]", RAISED_NOTE, NOTHING),
    (r"[-=*_`~]", r"^ {0,3}(?:(?:[-=*_~] ?){3,}+|```[\w+-]*+|\|[-:| ]++)[ \t]*+$", BREAK),
    (">", r"^ {0,3}>[> ]*", NOTHING),
    (r"[-*+•◦‣・]", r"^[ \t\0\1]*+(?:[-*+][ \t]++(?:\[[ xX]\] )?|[•◦‣・][ \t]*+)", BREAK),
    # A star between numbers or spaces is arithmetic, and an underscore inside a word is part of it.
    (r"\*", r"(?<![\d ])\*+|\*(?![\d ])\**|(?<= )\*(?=\d)|(?<=\d)\*(?= )", NOTHING),
    # Italics on part of a word, as in "10_s._".
    ("_", r"_(?<=[^\W_]_)(?=[^\W\d_]{1,30}+\.?_(?!\w))", NOTHING),
    (r"[_`~\\]", r"(?<!\w)_++|(?<!_)_++(?!\w)|`+|~~+|\\(?=[^\w\s])", NOTHING),
    ("[:;]-?[()DP]|<3", r"(?<!\S)(?:[:;]-?[()DP]|<3)(?!\S)", GAP),
    ("\u20e3", "[0-9#\1]\ufe0f?\u20e3", GAP),
    (f"[{_PICTURE}]", f"[{_PICTURE}][{_PICTURE}\u200d\ufe0e\ufe0f]*", GAP),
    ("[\ufe0e\ufe0f]", "[\ufe0e\ufe0f]", REST),
)
_UNMASK = {REST: "", NOTHING: "", DOT: "", GAP: " ", BREAK: " ", PAUSE: " ", SCENE: " "}
_MASKED = re.compile("[\0-\6]")


def plain_lines(text: str) -> str:
    """Ends every line with \\n and masks invisible characters, keeping the length."""
    return _INVISIBLE.sub(NOTHING, re.sub("[\r\v\f\x85\u2028\u2029]", "\n", text.replace("\r\n", " \n")))


def cover(length: int, kind: str) -> str:
    return kind.ljust(length, REST)


def asks_for_pause(text: str) -> bool:
    return _PAUSE.search(text) is not None


def require_pause(seconds: float) -> float:
    if seconds > MAX_PAUSE_SECONDS:
        raise InputError(
            f"The text asks for a pause of {seconds:g} s. Give at most {MAX_PAUSE_SECONDS} s in one place."
        )
    return seconds


class Mask:
    """Takes the result of `plain_lines`."""

    def __init__(self, written: str, reading: Reading) -> None:
        self.written = written
        # Seconds, by the place of the marker.
        self.pauses: dict[int, float] = {}
        self._reading = reading
        self._stand_ins: dict[tuple[int, str], str] = {}
        self._said: dict[str, str] = {}
        self._entries: dict[tuple[str, str], str | None] = {}
        text = with_plain_apostrophes(written)
        if "[" in text or "<|" in text:
            text = _TAG.sub(self._tag, _PAUSE.sub(self._pause, replace_overrides(text, self._override)))
        self.text = _undecorated(_ENTITY.sub(self._entity, self._pronounced(text)))

    def words(self, start: int, stop: int, spell: Callable[[str], str]) -> str:
        """What is left to say of a stretch. `spell` sees the dictionary's words, but not tags or overrides."""
        text = _MASKED.sub(lambda match: _UNMASK[match[0]], self.text[start:stop].replace(REST, ""))
        if not self._said:
            return spell(text)
        text = STAND_IN.sub(lambda match: self._said[match[0]] if ord(match[0]) < _FIRST_VERBATIM else match[0], text)
        return STAND_IN.sub(lambda match: self._said[match[0]], spell(text))

    def _stand_in(self, first: int, said: str, length: int) -> str:
        if len(self._stand_ins) > _MAX_STAND_INS:
            raise InputError(f"The text has over {_MAX_STAND_INS:,} different pronunciations. Split it into parts.")
        character = self._stand_ins.setdefault((first, said), chr(first + len(self._stand_ins)))
        self._said[character] = said
        return cover(length, character)

    def _override(self, match: re.Match[str]) -> str:
        if self._reading.reads_phonemes:
            return self._stand_in(_FIRST_VERBATIM, spoken_override(match), len(match[0]))
        return NOTHING + match[1] + cover(match.end() - match.end(1), NOTHING)

    def _pause(self, match: re.Match[str]) -> str:
        amount = float(match[1].replace(",", ".")) if match[1] else _DEFAULT_PAUSE_SECONDS
        self.pauses[match.start()] = require_pause(amount * _SECONDS_PER_UNIT.get((match[2] or "").lower(), 1.0))
        return cover(len(match[0]), PAUSE)

    def _tag(self, match: re.Match[str]) -> str:
        written = match[1] or match[2]
        name = written if written in self._reading.tags else written.lower()
        if name in self._reading.tags:
            return self._stand_in(_FIRST_VERBATIM, f"[{name}]", len(match[0]))
        return cover(len(match[0]), GAP) if match[2] or _KNOWN_TAG.fullmatch(name) else match[0]

    def _entity(self, match: re.Match[str]) -> str:
        character = html.unescape(match[0])
        if len(character) != 1:
            return match[0]
        is_read = character.isprintable()
        return self._stand_in(_FIRST_WORDS, character, len(match[0])) if is_read else cover(len(match[0]), GAP)

    def _pronounced(self, text: str) -> str:
        parts, done = [], 0
        for start, stop, said in self._reading.pronunciations.find(text):
            dot = DOT if text[stop - 1] == "." and stop - start > 1 else ""
            words = self._entry(text[start : stop - len(dot)], said)
            if words is not None:
                parts += [text[done:start], self._stand_in(_FIRST_WORDS, words, stop - start - len(dot)), dot]
                done = stop
        return "".join([*parts, text[done:]])

    def _entry(self, written: str, said: str) -> str | None:
        """With a stand-in for each override, which spelling must not touch."""
        if (written, said) not in self._entries:
            reading = self._reading
            words = entry_spoken(
                written, STAND_IN.sub("", said), reading.language, reads_phonemes=reading.reads_phonemes
            )
            if words is not None and reading.reads_phonemes:
                words = OVERRIDE.sub(lambda match: self._stand_in(_FIRST_VERBATIM, match[0], 1), words)
            self._entries[written, said] = words
        return self._entries[written, said]


def _undecorated(text: str) -> str:
    if "](" in text:
        text = _LINK.sub(lambda link: cover(len(link[1]), NOTHING) + link[2] + cover(len(link[3]), NOTHING), text)
    text = _SCENE_BREAK.sub(lambda line: cover(len(line[0]), SCENE), text)
    if "#" in text:
        text = _HEADING.sub(_heading, text)
    text = _without(_HTML, text)
    if "_" in text:
        text = _ITALIC_START.sub(rf"{NOTHING}\1{NOTHING}", text)
    if "://" in text or "www." in text or "WWW." in text:
        text = _WEB_ADDRESS.sub(_address, text)
    text = _without(_DECORATION, text)
    if "|" in text:
        text = _TABLE_ROW.sub(lambda row: BREAK + row[0][1:-1].replace("|", ",") + BREAK, text)
    return text


def _address(found: re.Match[str]) -> str:
    return re.sub("[<>]", NOTHING, found[0]) if is_spoken_address(found) else cover(len(found[0]), GAP)


def _heading(line: re.Match[str]) -> str:
    marks, title, ending = line.groups()
    kept = title.rstrip("# ") if title.rstrip().rstrip("#").endswith(" ") else title
    return cover(len(marks), BREAK) + kept.ljust(len(title), NOTHING) + ending


def _without(decoration: tuple[tuple[str, str, str], ...], text: str) -> str:
    for hint, pattern, kind in decoration:
        if compiled(hint).search(text):
            text = _covered(text, pattern, kind)
    return text


def _covered(text: str, pattern: str, kind: str) -> str:
    return compiled(pattern, re.MULTILINE).sub(lambda match: cover(len(match[0]), kind), text)
