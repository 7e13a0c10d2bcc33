"""Reads a subtitle file into cues that can be spoken, and accounts for everything else in it."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from vocoloco.text.encoding import decode
from vocoloco.text.subtitles.blocks import scan_blocks
from vocoloco.text.subtitles.cue import Cue, Skipped, Subtitles, unguarded
from vocoloco.text.subtitles.markup import DIRECTION_MARKS, voices
from vocoloco.text.subtitles.speech import may_open_turn, names_in, turns
from vocoloco.text.subtitles.substation import is_substation, scan_substation
from vocoloco.text.subtitles.times import MAX_HOURS
from vocoloco.types.errors import InputError

MAX_SUBTITLE_BYTES = 20_000_000
MAX_CUES = 50_000
MAX_CUE_CHARACTERS = 5000
# Room for the fonts that an ASS file may carry, at 80 characters a line.
_MAX_LINES = 500_000
_WORD_TIME = re.compile(r"<[\d:.]{9,12}><c>")


def read_subtitles(content: bytes, name: str, *, encoding: str | None = None, cast: Collection[str] = ()) -> Subtitles:
    """SRT, WebVTT, ASS or SSA, known by its content. A cue with several speakers becomes one cue for each."""
    if len(content) > MAX_SUBTITLE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_SUBTITLE_BYTES // 10**6} MB for subtitles. Split it.")
    decoded = decode(content, name, encoding=encoding)
    if decoded.text.count("\n") > _MAX_LINES:
        raise InputError(f"{name} is over the limit of {_MAX_LINES:,} lines for subtitles. Split it.")
    lines = [line.strip() for line in decoded.text.translate(DIRECTION_MARKS).split("\n")]
    found = list(scan_substation(lines) if is_substation(lines) else scan_blocks(lines))
    if sum(isinstance(entry, Cue) for entry in found) > MAX_CUES:
        raise InputError(f"{name} is over the limit of {MAX_CUES:,} cues. Split it.")
    read = spoken_cues(found, name, cast, is_rolling=bool(_WORD_TIME.search(decoded.text)))
    return replace(read, encoding=decoded.encoding, is_guess=decoded.is_guess)


def spoken_cues(
    found: Iterable[Cue | Skipped], name: str, cast: Collection[str] = (), *, is_rolling: bool = False
) -> Subtitles:
    """From cues as a file or a video's track has them, with their markup."""
    entries = list(_spoken(map(_checked, found), cast, is_rolling))
    cues = sorted((entry for entry in entries if isinstance(entry, Cue)), key=lambda cue: cue.start)
    skipped = sorted((entry for entry in entries if isinstance(entry, Skipped)), key=lambda entry: entry.line)
    if not cues:
        raise _nothing_usable(name, skipped)
    return Subtitles(cues, skipped)


def _checked(cue: Cue | Skipped) -> Cue | Skipped:
    if isinstance(cue, Skipped):
        return cue
    if cue.end <= cue.start:
        return Skipped(cue.line, "it does not end after it starts", cue.text)
    if cue.end > MAX_HOURS * 3600:
        return Skipped(cue.line, f"it ends after the limit of {MAX_HOURS} hours", cue.text)
    if len(cue.text) > MAX_CUE_CHARACTERS:
        return Skipped(cue.line, f"it is over the limit of {MAX_CUE_CHARACTERS:,} characters", cue.text[:200] + "…")
    return cue


def _spoken(entries: Iterable[Cue | Skipped], cast: Collection[str], is_rolling: bool) -> Iterator[Cue | Skipped]:
    """In rolling captions, such as YouTube's automatic ones, each cue shows the last line of the one before again."""
    plain = []
    for entry in entries:
        if isinstance(entry, Skipped):
            yield entry
        elif spans := voices(entry.text, entry.speaker):
            plain.append((entry, spans))
        else:
            yield Skipped(entry.line, "it is empty", entry.text)
    names = names_in([text for _, spans in plain for _, text in spans], cast)
    first_lines: dict[object, int] = {}
    shown, shown_at = "", 0
    for cue, spans in plain:
        said = [turn for speaker, text in spans for turn in turns(text, speaker, names)]
        if not said:
            yield Skipped(cue.line, "it has only sounds or music", "\n".join(text for _, text in spans))
            continue
        first_line = first_lines.setdefault((cue.start, cue.end, *said), cue.line)
        top, _, below = said[0][1].partition("\n")
        if is_rolling and top == shown and not _WORD_TIME.search(cue.text.partition("\n")[0]):
            said[:1] = [(said[0][0], below)] if below else []
        if first_line != cue.line or not said:
            text = "\n".join(text for _, text in spans)
            yield Skipped(cue.line, f"it repeats line {first_line if said else shown_at}", text)
            continue
        shown, shown_at = said[-1][1].rpartition("\n")[2], cue.line
        for place, turn in enumerate(_shared_out(cue, said)):
            yield replace(turn, opens_turn=place > 0 or may_open_turn(spans[0][1]))


def _shared_out(cue: Cue, said: list[tuple[str, str]]) -> Iterator[Cue]:
    """The speakers follow one another, each with a share of the time by the length of their text."""
    seconds_per_character = (cue.end - cue.start) / sum(len(text) for _, text in said)
    start, characters = cue.start, 0
    for speaker, text in said:
        characters += len(text)
        end = round(max(cue.start + characters * seconds_per_character, start + 0.001), 3)
        yield replace(cue, start=start, end=end, text=unguarded(text), speaker=unguarded(speaker))
        start = end


def _nothing_usable(name: str, skipped: list[Skipped]) -> InputError:
    first = next((entry for entry in skipped if entry.reason != "it has no times"), None)
    if first is None:
        return InputError(f"{name} has no subtitles in it. Choose an SRT, VTT or ASS file.")
    return InputError(
        f"{name} has no cue that can be spoken: line {first.line} was skipped because {first.reason}. "
        "Correct the file, or choose another."
    )
