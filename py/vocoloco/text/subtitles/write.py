"""Writes cues as SRT or WebVTT, so that players show their text as it is."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from vocoloco.text.subtitles.cue import BRACES, GUARD, Cue
from vocoloco.text.subtitles.markup import DIRECTION_MARKS
from vocoloco.text.subtitles.measure import LINE_WIDTH, width
from vocoloco.text.subtitles.speech import may_open_turn
from vocoloco.text.subtitles.times import format_time

# Players pass both formats through an ASS renderer, which obeys braces and backslashes, and some take any line with
# two times for the start of a cue. A guard goes after each match.
_SYNTAX = r"\\(?=[Nnh{}])|\d:(?=\d{1,2}:\d{1,2}[.,]\d)|^\d(?=\d*\.?$)"
_GUARDED = {
    "vtt": re.compile(rf"{_SYNTAX}|\{{(?=\\|\w:|/?\w\}})"),
    "srt": re.compile(rf"{_SYNTAX}|<|-(?=>)|&(?=#?\w{{1,32}};)"),
}
_TIME_AND_ARROW = re.compile(r"(?=(?:\d+ )?-?\d+ ?:[^→>]*[→>])")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\u2060\ufeff]")
# Most SRT players lay every line out from the left, unless it is embedded. WebVTT goes by its first strong character.
_RIGHT_TO_LEFT = {"srt": "\u202b{}\u202c", "vtt": "\u200f{}\u200f"}


def write_subtitles(cues: Iterable[Cue], style: Literal["srt", "vtt"]) -> str:
    """Cues go in order of their start, and one without text is left out."""
    blocks = ["WEBVTT\n\n"] if style == "vtt" else []
    mark = "." if style == "vtt" else ","
    shown = sorted((cue for cue in cues if _visible(cue.text)), key=lambda cue: cue.start)
    for number, cue in enumerate(shown, 1):
        start = max(round(cue.start * 1000), 0)
        end = max(round(cue.end * 1000), start + 1)
        heading = f"{number}\n" if style == "srt" else ""
        blocks.append(f"{heading}{format_time(start, mark)} --> {format_time(end, mark)}\n{_body(cue, style)}\n\n")
    return "".join(blocks)


def shown_label(speaker: str, style: str) -> str:
    """What a viewer sees before a cue's text. WebVTT has a tag for it, which is not shown."""
    return f"[{speaker.replace('[', '(').replace(']', ')')}]: " if speaker and style == "srt" else ""


def _body(cue: Cue, style: str) -> str:
    # A blank line would end the cue.
    lines = [_escaped(line, style, index == 0) or GUARD for index, line in enumerate(_visible(cue.text).splitlines())]
    speaker = _escaped(" ".join(_visible(cue.speaker).split()), style, is_first=True)
    if label := shown_label(speaker, style):
        lines[:1] = [label + lines[0]] if width(label + lines[0]) <= LINE_WIDTH else [label.rstrip(), lines[0]]
    if _is_right_to_left(cue.text):
        lines = [_RIGHT_TO_LEFT[style].format(line) for line in lines]
    return (f"<v {speaker}>" if speaker and style == "vtt" else "") + "\n".join(lines)


def _visible(text: str) -> str:
    return _CONTROL.sub("", text).translate(DIRECTION_MARKS).strip()


def _escaped(line: str, style: str, is_first: bool) -> str:
    line = " ".join(line.split())
    # Only below other text is a number taken for the next cue's.
    if not (is_first and line.rstrip(".").isdecimal()):
        line = _GUARDED[style].sub(rf"\g<0>{GUARD}", line)
    if may_open_turn(line) or _TIME_AND_ARROW.match(line):
        line = GUARD + line
    return html.escape(line, quote=False) if style == "vtt" else line.translate(str.maketrans(BRACES))


def _is_right_to_left(text: str) -> bool:
    directions = Counter(map(unicodedata.bidirectional, text))
    return directions["R"] + directions["AL"] > directions["L"]
