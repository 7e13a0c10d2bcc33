"""Cuts segments where the voice changes: at quotation marks, or around a passage that the user has selected."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from vocoloco.studio.narration.casting import Cast
from vocoloco.studio.narration.project import DIALOGUE, NARRATOR, NarrationSegment
from vocoloco.text import script
from vocoloco.text.script.pacing import pause_at
from vocoloco.text.script.pauses import PAUSE_SECONDS
from vocoloco.text.script.records import Ending

# A speech of several paragraphs is closed only in its last.
_QUOTATION = re.compile(
    r"“[^”]*+(?:”|$)|„[^“”]*+[“”]|«[^»]*+»|»[^«]*+«|「[^」]*+」|(?<![^\s(—])\"[^\"]*+(?:\"|$)"
    r"|(?<![^\s(—])(?:‘.*?(?:[.,!?…—]’(?!\w)|’(?=[,.])|$)|'(?=[A-Z]).*?[.,!?…—]'(?!\w))",
    re.DOTALL,
)
# Unlike a title or a word in scare quotes, speech ends in punctuation.
_SPOKEN = re.compile(r"[.,!?…—:;。！？、-]\s*\W?\s*$|[»“]$|」$")

Span = tuple[int, int]
NewSegment = Callable[[NarrationSegment], NarrationSegment]


def paragraphs(segments: Iterable[NarrationSegment]) -> Iterator[list[NarrationSegment]]:
    paragraph: list[NarrationSegment] = []
    for segment in segments:
        if paragraph and (paragraph[-1].ends_paragraph or paragraph[-1].chapter != segment.chapter):
            yield paragraph
            paragraph = []
        paragraph.append(segment)
    if paragraph:
        yield paragraph


def with_dialogue(segments: Iterable[NarrationSegment], cast: Cast, renew: NewSegment) -> list[NarrationSegment]:
    """The narrator's quotations go to the role for dialogue. `renew` gives a part an id and a seed of its own."""
    if DIALOGUE not in cast:
        return list(segments)
    result = []
    for paragraph in paragraphs(segments):
        text = "".join(segment.text for segment in paragraph)
        spans = [found.span() for found in _QUOTATION.finditer(text) if _SPOKEN.search(found[0])]
        for start, segment in zip(accumulate((len(one.text) for one in paragraph), initial=0), paragraph, strict=False):
            own = [(first - start, stop - start) for first, stop in spans]
            is_free = segment.speaker == NARRATOR and not (
                segment.is_spoken_edited or segment.is_heading or segment.slot
            )
            result += given(segment, own, DIALOGUE, cast, renew) if is_free else [segment]
    return result


def given(
    segment: NarrationSegment, spans: Sequence[Span], speaker: str, cast: Cast, renew: NewSegment
) -> list[NarrationSegment]:
    """Its parts, of which those within the spans are the speaker's. Punctuation stays with the words before it."""
    text, parts = segment.text, list[tuple[str, str]]()
    cuts = sorted({0, len(text), *(min(max(edge, 0), len(text)) for span in spans for edge in span)})
    for start, stop in pairwise(cuts):
        piece, voice = text[start:stop], speaker if any(a <= start < b for a, b in spans) else segment.speaker
        lead = len(piece) - len(piece.lstrip(" \n\t.,;:!?—"))
        is_said = bool(parts) and all(script.spoken(words, cast[voice].reading) for words in (parts[-1][0], piece))
        if is_said and voice != parts[-1][1]:
            parts[-1:] = [(parts[-1][0] + piece[:lead], parts[-1][1]), (piece[lead:], voice)]
        elif parts:
            parts[-1] = parts[-1][0] + piece, parts[-1][1] if any(map(str.isalnum, parts[-1][0])) else voice
        else:
            parts.append((piece, voice))
    if not segment.spoken or [voice for _, voice in parts] == [segment.speaker]:
        return [segment]

    between = pause_at(cast[speaker].request.speed, "", PAUSE_SECONDS[Ending.CUT])
    made: list[NarrationSegment] = []
    for index, (words, voice) in enumerate(parts, 1):
        pause, spoken = (
            segment.pause_after if index == len(parts) else between,
            script.spoken(words, cast[voice].reading),
        )
        part = replace(segment, text=words, spoken=spoken, speaker=voice, pause_after=pause, is_spoken_edited=False)
        divided = tuple(range(len(segment.takes))) if len(parts) > 1 else segment.divided_takes
        made.append(cast[voice].reviewed(renew(part) if made else replace(part, divided_takes=divided)))
    return made
