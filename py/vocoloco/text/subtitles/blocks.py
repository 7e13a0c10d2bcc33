"""Finds the cues of SRT and WebVTT, which differ too little to need a scanner each.

Time lines anchor the scan, because numbers and blank lines are what hand-edited files get wrong.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from vocoloco.text.subtitles.cue import Cue, Skipped
from vocoloco.text.subtitles.times import parse_time

_TIMES = re.compile(
    r"(?:\d{1,9}\s+)?(?P<start>-?\d{1,9} ?:[\w:.,، ]{1,24}?)\s{0,9}(?:[-–—]{1,4} ?(?:>|&gt;)|→)\s{0,9}"
    r"(?P<end>(?:[^\s:,]|[:,] ?)*)(?P<rest>.*)"
)
_SETTING = re.compile(r"(?:[XY][12]|align|line|position|region|size|vertical|[ADLST]):\S*", re.IGNORECASE)
_NUMBER = re.compile(r"\d{1,9}\.?")
_NOT_A_CUE = re.compile(r"WEBVTT|(?:NOTE|STYLE|REGION)(?:\s|$)|X-TIMESTAMP-MAP")


def scan_blocks(lines: list[str]) -> Iterator[Cue | Skipped]:
    """Cues with their markup still in them. `lines` are stripped."""
    is_vtt = next(filter(None, lines), "").startswith("WEBVTT")
    is_double_spaced = not any(line and following for line, following in pairwise(lines))
    anchors = [index for index in range(len(lines)) if _is_time_line(lines, index)]
    starts = _cue_starts(lines, anchors, is_vtt)
    for index, text in _paragraphs(lines, 0, starts[0]):
        yield from _stray(index, text, is_vtt)
    for anchor, stop in zip(anchors, starts[1:], strict=True):
        paragraphs = _paragraphs(lines, anchor + 1, stop)
        body: list[str] = []
        for index, text in paragraphs:
            is_comment = is_vtt and index > anchor + 1 and _NOT_A_CUE.match(text)
            is_near = index <= anchor + 2 + sum(part.count("\n") + 2 for part in body)
            if is_comment or not is_near or (body and not is_double_spaced and not _goes_on(body[-1], text)):
                yield from _stray(index, text, is_vtt)
            else:
                body.append(text)
        yield _cue(lines[anchor], anchor + 1, "\n".join(body))


def _is_time_line(lines: list[str], index: int) -> bool:
    """Times too damaged to match are still known by an arrow that follows a cue's number."""
    if _TIMES.match(lines[index]):
        return True
    follows_number = index > 0 and _NUMBER.fullmatch(lines[index - 1]) and (index == 1 or not lines[index - 2])
    return bool(follows_number) and "-->" in lines[index]


def _cue_starts(lines: list[str], anchors: list[int], is_vtt: bool) -> list[int]:
    """Where each cue begins, counting its number or name, and then the end of the file."""
    starts = []
    previous_anchor, previous_number = -1, None
    for anchor in anchors:
        above = anchor - 1
        while above > previous_anchor and not lines[above]:
            above -= 1
        label = lines[above] if above > previous_anchor else ""
        opens_block = above <= 0 or not lines[above - 1]
        number = int(label.rstrip(".")) if _NUMBER.fullmatch(label) else None
        if number is None:
            is_label = is_vtt and opens_block and above == anchor - 1 and bool(label)
        elif opens_block:
            is_label = above == anchor - 1 or previous_anchor < 0 or previous_number is not None
        else:
            # With no blank line before it, a number may be the last thing said in the cue before.
            is_next = previous_number is not None and (number == previous_number + 1 or above > previous_anchor + 1)
            is_label = above == anchor - 1 and (is_next or previous_anchor < 0)
        starts.append(above if is_label else anchor)
        previous_anchor, previous_number = anchor, number if is_label else None
    return [*starts, len(lines)]


def _paragraphs(lines: list[str], start: int, stop: int) -> Iterator[tuple[int, str]]:
    for has_text, run in groupby(range(start, stop), lambda index: bool(lines[index])):
        if has_text:
            indices = list(run)
            yield indices[0], "\n".join(lines[index] for index in indices)


def _goes_on(said: str, text: str) -> bool:
    """Whether text after a blank line is the rest of a cue's sentence, and not a note or a cue that lost its times."""
    first = next(filter(str.isalnum, re.sub("<[^<>]*>", "", text)), "")
    return first.islower() or (said.endswith((",", ";", ":", "、", "，")) and not _NUMBER.match(text))


def _stray(index: int, text: str, is_vtt: bool) -> Iterator[Skipped]:
    if not (is_vtt and _NOT_A_CUE.match(text)):
        yield Skipped(index + 1, "it has no times", text)


def _cue(time_line: str, line: int, text: str) -> Cue | Skipped:
    times = _TIMES.match(time_line)
    start, end = (parse_time(times["start"]), parse_time(times["end"])) if times else (None, None)
    if not times or start is None or end is None:
        return Skipped(line, "its times cannot be read", f"{time_line}\n{text}".strip())
    on_time_line = " ".join(word for word in times["rest"].split() if not _SETTING.fullmatch(word))
    return Cue(start, end, f"{on_time_line}\n{text}".strip(), line=line)
