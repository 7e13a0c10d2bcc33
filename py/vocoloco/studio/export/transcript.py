"""A transcript as a file."""

import json
from dataclasses import asdict
from datetime import timedelta
from itertools import groupby
from typing import Literal

from vocoloco.studio.export.docx import docx
from vocoloco.studio.export.escaping import as_markdown
from vocoloco.text.subtitles import Cue, build_cues, spread_words, write_subtitles
from vocoloco.types.transcript import Transcript, TranscriptSegment, Word, join_texts

TranscriptFormat = Literal["txt", "md", "docx", "json", "srt", "vtt"]

# A longer silence starts a new paragraph. With times, so does a longer stretch, or a quote could not be found by them.
_PARAGRAPH_GAP_SECONDS, _TIMED_SECONDS = 2, 60

Turn = tuple[str, list[TranscriptSegment]]


def write_transcript(transcript: Transcript, style: TranscriptFormat, *, has_times: bool = False) -> bytes:
    """`has_times` is for the formats that need none."""
    said = [segment for segment in transcript.segments if segment.text]
    if style == "json":
        segments = [{key: value for key, value in asdict(segment).items() if value != ""} for segment in said]
        return (json.dumps(asdict(transcript) | {"segments": segments}, ensure_ascii=False, indent=2) + "\n").encode()
    turns = [(speaker, list(run)) for speaker, run in groupby(said, lambda segment: segment.speaker)]
    if style in ("srt", "vtt"):
        return write_subtitles(_cues(turns, transcript.duration, style), style).encode()
    paragraphs = _paragraphs(turns, has_times)
    if style == "docx":
        return docx([(time, False), (name, True), (" " * bool(name) + text, False)] for time, name, text in paragraphs)
    if style == "md":
        paragraphs = [(time, name and f"**{as_markdown(name)}**", as_markdown(text)) for time, name, text in paragraphs]
    return ("\n\n".join(f"{time}{name}{' ' * bool(name)}{text}" for time, name, text in paragraphs) + "\n").encode()


def _paragraphs(turns: list[Turn], has_times: bool) -> list[tuple[str, str, str]]:
    """Each one's time, name and text. Only the first of a turn has a name."""
    runs: list[tuple[str, list[TranscriptSegment]]] = []
    for speaker, (first, *rest) in turns:
        runs.append((speaker and f"{speaker}:", [first]))
        for segment in rest:
            run = runs[-1][1]
            is_long = has_times and segment.start - run[0].start > _TIMED_SECONDS
            if is_long or segment.start - run[-1].end > _PARAGRAPH_GAP_SECONDS:
                runs.append(("", run := []))
            run.append(segment)
    return [
        (f"[{timedelta(seconds=int(run[0].start))}] " * has_times, name, join_texts(segment.text for segment in run))
        for name, run in runs
    ]


def _cues(turns: list[Turn], duration: float, style: str) -> list[Cue]:
    ends = [segments[0].start for _, segments in turns[1:]] + [duration]
    return [
        cue
        for (speaker, segments), until in zip(turns, ends, strict=False)
        for cue in build_cues([word for one in segments for word in _words(one)], speaker, until=until, style=style)
    ]


def _words(segment: TranscriptSegment) -> list[Word]:
    """With a space before the first, where its script has them."""
    first, *rest = segment.words or spread_words(segment.text, segment.start, segment.end)
    word = first.word.lstrip()
    return [Word(join_texts([word, word])[len(word) :], first.start, first.end), *rest]
