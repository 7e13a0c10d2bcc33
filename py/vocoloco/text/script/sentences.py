"""Finds where sentences end, by each script's own marks and by how the lines are laid out."""

import re
from collections.abc import Iterator

from vocoloco.text.languages.english_context import is_plain_word
from vocoloco.text.languages.headings import is_heading
from vocoloco.text.languages.roman import ROMAN
from vocoloco.text.languages.word_lists import GERMAN_MONTHS, TITLES
from vocoloco.text.languages.writing import (
    CLOSERS,
    HAN,
    KANA,
    STRONG_STOPS,
    THAI_AND_LAO,
    WEAK_STOPS,
    compiled,
    is_unspaced,
)
from vocoloco.text.script.records import BREAK, DOT, PAUSE, SCENE, SILENT, STAND_IN, Ending, Mask, Sentence

_BEFORE_NUMBERS = frozenset(
    "no nos nr n núm fig figs p pp pág pag s vol vols ch chap cap kap sec art abs bd eq ref approx est c tel ext op "
    "jan feb mar apr jun jul aug sep sept oct nov dec kl str ft стр с рис".split()
)
_BEFORE_NUMERALS = frozenset("ch vol p pp".split())
_NUMERAL = re.compile(rf"(?:{ROMAN}|{ROMAN.lower()})\b")
# These, and initials, are as often followed by a name as by a new sentence.
_UNDECIDED = frozenset("St ST Sr Jr г".split())
_AT_SENTENCE_END = frozenset("etc usw inc ltd co corp a.m p.m approx dept".split())
_OPENING_WORD = re.compile(
    r"(?:The|This|That|These|There|Then|It|He|She|We|They|You|I|But|And|In|If|What|When|How|Why|Now|So|His|Her|Our|My"
    r"|Der|Die|Das|Er|Sie|Es|Wir|Ich|Dann|Il|Elle|Nous|Je|Он|Она|Они|Это|Мы)\b(?!\.)"
)
# Pence after shillings, or shillings after pounds.
_OLD_MONEY = re.compile(r"(?:\d+[ls]|£[\d,]+)\. \d*(?:[¼½¾]| \d/\d)?_?[sd]\b")
_GERMAN_DATE = re.compile(rf"(?:{'|'.join(GERMAN_MONTHS)}|Jahrhunderts?)\b")
_GERMAN_ARTICLE = re.compile(r"(?i)\b(?:[ai]m|vom|zu[mr]|beim|de[mnrs]|die|das|(?:sein|ihr|mein|jede)\w{0,2}) \Z")

_STOPS = re.escape(WEAK_STOPS + STRONG_STOPS + DOT)
_CLOSERS = re.escape(CLOSERS + SILENT)
# French puts a space before a closing guillemet, and German opens with one.
_AFTER_MARK = rf"(?P<closers>(?:(?![“‘«]\w)[{_CLOSERS}]|[ \xa0\u202f]»(?!\w))*+)(?P<space>\s*+)"
_MARK = re.compile(rf"(?P<marks>[{_STOPS};:][{_STOPS}]*+(?: [.།](?!\w))*+){_AFTER_MARK}")
_AFTER_PAUSE = re.compile(rf"{PAUSE}\0*+(?P<marks>[{_STOPS},;:，、]*+){_AFTER_MARK}")
_SPACE = re.compile(rf"(?:[{BREAK}{SCENE}]\0*+|\s)\s*+")
_CANDIDATE = re.compile(rf"[{_STOPS};:\n{BREAK}{PAUSE}{SCENE}]")
_CANDIDATE_OR_SPACE = (
    rf"{_CANDIDATE.pattern}|(?<=[{THAI_AND_LAO}]) ++(?=[{THAI_AND_LAO}])(?![ๆໆฯ])"
    rf"|(?<=[{KANA}{HAN}])[ \t\u3000]{{2,}}+(?=\w)"
)
_SPACE_DIVIDES = f"[{THAI_AND_LAO}{KANA}{HAN}]"
_NEXT_WORD = re.compile(rf"[\s{SILENT}\"'“‘«„(¿¡—–-]{{0,200}}+")
_LAST_WORD = re.compile(r"[^\s\0-\6\"'“‘«„(\[*_—–]*\Z")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.-?)*[^\W\d_]")
_LIST_NUMBER = re.compile(r"[ \t]{0,8}\d{1,3}[.)] ")
_MARKS_OF_ONE_SCRIPT = re.compile("[\u0370-\u03ff\u1f00-\u1fff];|[\u0531-\u0587]:")
_BLOCK_END = re.compile(r"(?i)</p>|</?h[1-6]")
_SHORT_LINE = re.compile(rf"[^\n]{{1,30}}[{_STOPS}][{_CLOSERS}]{{0,8}} *+$", re.MULTILINE)
_WORD_WINDOW = 12
# A line that is this wide was probably wrapped, not ended. A Chinese or Japanese character takes two columns.
_WRAPPED_COLUMNS = 50
_LONGEST_LINE = 120
# Thai and Lao also put spaces around names and between the items of a list.
_SHORTEST_THAI_SENTENCE = 20


def split_sentences(mask: Mask) -> Iterator[Sentence]:
    """Covers the whole mask. Each sentence keeps the white space after it, and a pause marker also ends one."""
    text = mask.text
    candidates = compiled(_CANDIDATE_OR_SPACE) if compiled(_SPACE_DIVIDES).search(text) else _CANDIDATE
    start = place = 0
    while (found := candidates.search(text, place)) and (match := _whole(text, found.start())).end() < len(text):
        place = match.end()
        ending = _ending(mask, match, start)
        if ending is not None:
            yield Sentence(mask, start, place, ending)
            start = place
    yield Sentence(mask, start, len(text), Ending.SCENE if found and text[found.start()] == SCENE else Ending.PARAGRAPH)


def _whole(text: str, place: int) -> re.Match[str]:
    match = _MARK.match(text, place) or _SPACE.match(text, place) or _AFTER_PAUSE.match(text, place)
    assert match
    return match


def _ending(mask: Mask, match: re.Match[str], start: int) -> Ending | None:
    text, breaks = mask.text, match[0].count("\n")
    if match[0].startswith(SCENE):
        return Ending.SCENE
    if breaks > 1 or (
        match[0].startswith(BREAK) and match.start() > start and _BLOCK_END.match(mask.turn.text, match.start())
    ):
        return Ending.PARAGRAPH
    is_line_end = breaks == 1 and _ends_line(text, text.index("\n", match.start()))
    if match.re is _AFTER_PAUSE:
        return Ending.SENTENCE if is_line_end or match["marks"].strip(",;:，、") else Ending.CUT
    if match.re is _MARK:
        is_end = _ends_sentence(mask, match, start) or (is_line_end and not match["marks"].endswith("."))
    elif match[0].startswith(BREAK):
        # A bullet or a heading's mark belongs to the sentence that it opens.
        is_end = match.start() > start
    elif breaks:
        is_end = is_line_end
    else:
        is_end = len(match[0]) > 1 or match.start() - start >= _SHORTEST_THAI_SENTENCE
    if not is_end:
        return None
    return _line_ending(mask, text.index("\n", match.start())) if breaks else Ending.SENTENCE


def _line_ending(mask: Mask, newline: int) -> Ending:
    """For a sentence that ends with its line, in a text that may have no blank lines between its paragraphs."""
    starts = (mask.text.rfind("\n", max(0, newline - _LONGEST_LINE), newline) + 1, newline + 1)
    lines = [(start, mask.turn.text[start : start + _LONGEST_LINE].partition("\n")[0]) for start in starts]
    lines = [(start, line) for start, line in lines if start + len(line) >= newline]
    if any(is_heading(line.strip()) for _, line in lines):
        return Ending.PARAGRAPH
    return Ending.LINE if any(_SHORT_LINE.match(mask.text, start) for start, _ in lines) else Ending.SENTENCE


def _ends_line(text: str, newline: int) -> bool:
    """Whether the writer ended the line, and did not just run out of room."""
    recent = text[max(0, newline - 500) : newline]
    line = recent[recent.rfind("\n") + 1 :].replace("\0", "").strip()
    following = text[newline + 1 : newline + 80].partition("\n")[0].strip()
    if line.startswith(BREAK):
        runs_on = len(line) >= _WRAPPED_COLUMNS or text[newline + 1] == " "
        return not (runs_on and following[:1].islower())
    if following.startswith((BREAK, SCENE)) or _LIST_NUMBER.match(following):
        return True
    if following[:1].islower():
        return " " not in line and " " not in following
    columns = len(line) * (2 if is_unspaced(line[-1:]) or line[:1].islower() else 1)
    return columns < _WRAPPED_COLUMNS and not line.endswith((",", "、", "，", "،"))


def _ends_sentence(mask: Mask, match: re.Match[str], start: int) -> bool:
    text, marks, place = mask.text, match["marks"].replace(DOT, "."), match.start()
    if marks[0] in ";:":
        return bool(match["space"] and _MARKS_OF_ONE_SCRIPT.match(text, max(0, place - 1)))
    if marks.strip(WEAK_STOPS + " "):
        # 「行こう。」と言った is one sentence.
        return not (match["closers"] and text.startswith(("と", "って"), match.end()))
    if not match["space"]:
        is_thai_abbreviation = marks == "." and "\u0e01" <= text[match.end()] <= "\u0eff"
        is_between_words = is_unspaced(text[match.end()]) and not text[place - 1 : place].isdigit()
        return is_between_words and "…" not in marks and not is_thai_abbreviation
    following = _next_word(mask, match.end())
    # Someone who starts a sentence in lower case may well start the next so too.
    if following[:1].islower() and (match["closers"] or len(marks) > 1 or not _next_word(mask, start)[:1].islower()):
        return False
    return (
        marks != "." or bool(match["closers"].strip(SILENT)) or not _is_abbreviation(mask.turn.text, place, following)
    )


def _next_word(mask: Mask, place: int) -> str:
    opening = _NEXT_WORD.match(mask.text, place)
    place = opening.end() if opening else place
    if STAND_IN.match(mask.text, place):
        return mask.turn.text[place : place + 4 * _WORD_WINDOW].removeprefix("[")
    return mask.text[place : place + 4 * _WORD_WINDOW]


def _is_abbreviation(text: str, dot: int, following: str) -> bool:
    last = _LAST_WORD.search(text, max(0, dot - _WORD_WINDOW), dot)
    word = last[0].rpartition("--")[2] if last else ""
    before = text[max(0, dot - len(word) - _WORD_WINDOW) : dot - len(word)]
    if word in TITLES or _OLD_MONEY.match(f"{word}. {following}"):
        return True
    if following[:1].isdigit() and word.lower() in _BEFORE_NUMBERS:
        return not is_plain_word(word, text[max(0, dot - len(word) - 2 * _WORD_WINDOW) : dot - len(word)], following)
    if word.lower() in _BEFORE_NUMERALS and _NUMERAL.match(following):
        return True
    if word.lower() in _AT_SENTENCE_END or (word in ("ft", "in") and before[-2:-1].isdigit()):
        return following[:1].islower()
    if word.isdigit():
        starts_line = not before.rpartition("\n")[2].strip(" \t")
        return len(word) <= 3 and bool(starts_line or _GERMAN_DATE.match(following) or _GERMAN_ARTICLE.search(before))
    if following[:1].isdigit() and len(word) > 1 and word.islower() and re.fullmatch(ROMAN, word.upper()):
        return True
    if word == "I":
        return following[1:2] == "." or before.endswith(". ")
    # In "5 m." the letter is a unit, and in a script without capitals it may be a word.
    is_initial = _INITIALS.fullmatch(word) and word.lower() != word.upper() and not before[-2:-1].isdigit()
    is_word = word.islower() and len(word) == 1 and following[1:2] != "."
    is_undecided = word in _UNDECIDED or (is_initial and not is_word) or re.fullmatch("[ก-ฮ](?:\\.[ก-ฮ])+", word)
    return bool(is_undecided) and not _OPENING_WORD.match(following)
