"""A transcript as a file."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from itertools import groupby, repeat
from typing import Literal

from vocoloco.text.subtitles import Cue, build_cues, spread_words, write_subtitles
from vocoloco.types.transcript import Transcript, TranscriptSegment, Word, join_texts

TranscriptFormat = Literal["txt", "json", "srt", "vtt"]

# A longer silence starts a new paragraph of plain text.
_PARAGRAPH_GAP_SECONDS = 2

Turn = tuple[str, list[TranscriptSegment]]


def write_transcript(transcript: Transcript, style: TranscriptFormat, speakers: Iterable[str] = repeat("")) -> str:
    """`speakers` has a name, or "", for each segment."""
    named = [
        (segment, speaker) for segment, speaker in zip(transcript.segments, speakers, strict=False) if segment.text
    ]
    if style == "json":
        segments = [asdict(segment) | ({"speaker": speaker} if speaker else {}) for segment, speaker in named]
        return json.dumps(asdict(transcript) | {"segments": segments}, ensure_ascii=False, indent=2) + "\n"
    turns = [(speaker, [segment for segment, _ in run]) for speaker, run in groupby(named, lambda pair: pair[1])]
    return _plain(turns) if style == "txt" else write_subtitles(_cues(turns, transcript.duration), style)


def _plain(turns: list[Turn]) -> str:
    paragraphs: list[tuple[str, list[str]]] = []
    for speaker, segments in turns:
        for previous, segment in zip([None, *segments], segments, strict=False):
            if previous is None or segment.start - previous.end > _PARAGRAPH_GAP_SECONDS:
                paragraphs.append((f"{speaker}: " if speaker and previous is None else "", []))
            paragraphs[-1][1].append(segment.text)
    return "\n\n".join(label + join_texts(texts) for label, texts in paragraphs) + "\n"


def _cues(turns: list[Turn], duration: float) -> list[Cue]:
    ends = [segments[0].start for _, segments in turns[1:]] + [duration]
    return [
        cue
        for (speaker, segments), until in zip(turns, ends, strict=False)
        for cue in build_cues([word for segment in segments for word in _words(segment)], speaker, until=until)
    ]


def _words(segment: TranscriptSegment) -> list[Word]:
    """With a space before the first, where its script has them."""
    first, *rest = segment.words or spread_words(segment.text, segment.start, segment.end)
    word = first.word.lstrip()
    return [Word(join_texts([word, word])[len(word) :], first.start, first.end), *rest]
