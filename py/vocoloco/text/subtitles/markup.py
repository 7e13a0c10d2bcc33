"""Takes the styling out of a cue. Only known tags are markup, so that "a < b" and "<Enter>" stay text."""

import html
import re

_NAMES = "i|b|u|s|c|v|p|em|strong|font|span|lang|ruby|rb|rt|div|sub|sup|small|big"
_TAG = re.compile(
    rf"< ?/ ?(?:{_NAMES}) ?>|< [ibu] ?>|<(?:{_NAMES})(?:\.[^\s<>]*+)?(?: ?/?| [\w-]++ ?=[^<>]*+)>|<lang [\w-]++>"
    r"|<\d++:[\d:.]++>|\{\\[^{}]*+\}|\{[YyCcFfSs]:[^{}]*+\}|\{/?[ibu]\}",
    re.IGNORECASE,
)
_READING = re.compile(r"<r[tp](?:\.[^\s<>]*+)?>[^<]*+(?:</r[tp]>)?", re.IGNORECASE)
_BREAK = re.compile(r"(?i:<br ?/?>)|\\N")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?(?:\s|&nbsp;)([^<>]*+)>")
_ENTITY = re.compile(r"&#?\w{1,32};")
DIRECTION_MARKS = dict.fromkeys(map(ord, "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"))


def voices(text: str, speaker: str) -> list[tuple[str, str]]:
    """Each speaker and their plain text. A `<v Name>` tag starts a new one."""
    pieces = [speaker, *_VOICE.split(text)]
    spans = [(_plain(name), _plain(span)) for name, span in zip(pieces[::2], pieces[1::2], strict=True)]
    return [(name, span) for name, span in spans if span]


def _plain(text: str) -> str:
    text = _TAG.sub("", _BREAK.sub("\n", _READING.sub("", text))).replace(r"\h", " ")
    # html.unescape alone would also read "&copy" in a web address.
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).translate(DIRECTION_MARKS)
    return tidy(text)


def tidy(text: str) -> str:
    """With single spaces, and no empty line."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
