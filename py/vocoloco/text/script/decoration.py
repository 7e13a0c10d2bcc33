"""Masks what someone reading aloud passes over: Markdown, HTML, note marks, long addresses and emoji."""

import re

from vocoloco.text.languages.addresses import is_spoken_address
from vocoloco.text.languages.writing import RAISED_DIGITS, compiled
from vocoloco.text.script.records import BREAK, GAP, NOTHING, REST, SCENE, cover

_NUMBERS = r"\d{1,3}(?:(?:, ?|[-–])\d{1,3}){0,8}"
# Four digits are a year, x[3] is an index, and "[T]he" is a quotation's changed letter.
_BRACKETED_NOTE = (
    rf"\[\^\w{{1,20}}\]:?|\[(?<!\b[b-zB-HJ-Z]\[)(?:{_NUMBERS}|[*†‡]{{1,3}}|(?i:note \d{{1,3}}|citation needed))\]"
    r"|\[(?<=[^\s(\[]\[)(?<!\b\w\[)(?:[A-Za-z]|[ivx]{2,5})\](?!\w)(?<!\w\[[sd]\])"
)
# After a word, a year or punctuation. After a number, a variable or a unit it is a power.
_BEFORE_RAISED_NOTE = (
    r"(?<=[^\W\d_]{3})(?<!sin|cos|tan|log)|(?<=[^\W\d_]{3}\))|(?<=[.,;:!?\"'”’»…\]\0\1])|(?<=\b(?:1\d|20)\d\d)(?<!000)"
    r"|(?<=\b(?:am|an|as|at|be|do|go|he|if|is|it|me|my|no|of|on|or|so|to|up|us|we))"
)
_RAISED_NOTE = (
    rf"(?=[{RAISED_DIGITS}])(?:{_BEFORE_RAISED_NOTE})[{RAISED_DIGITS}]++(?:[,˒⁻][{RAISED_DIGITS}]++)*+(?![^\W\d_])"
)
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
    (r"\[", _BRACKETED_NOTE, NOTHING),
    (f"[{RAISED_DIGITS}]", _RAISED_NOTE, NOTHING),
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


def mask_decoration(text: str) -> str:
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
