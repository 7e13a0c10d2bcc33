"""Has several takes transcribed in one window, since a window costs the same however little is in it."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace

import numpy as np

from vocoloco.audio.pcm_file import SAMPLE_RATE, PcmFile
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.types.audio import Audio
from vocoloco.types.progress import OnProgress
from vocoloco.types.transcript import Slips, Word

# Whisper tidies a doubled word away. After a stammer it is readier to write one.
_STAMMERS = {"en": "So so I went to to the the shop, and and then then she she said said that it was was closed."}
_GAP_SECONDS = 0.8
# Of a window's 30. Whisper leaves out what ends too near its edge.
_FULLEST_SECONDS = 28


@dataclass(frozen=True)
class Hearing:
    """A take's words, timed from its own start, and how likely each is to be a slip."""

    words: list[Word] = field(default_factory=list)
    slips: list[Slips] = field(default_factory=list)


async def hear(
    engine: AsyncEngine, takes: Sequence[Audio], language: str | None, transcriber: str | None, on_progress: OnProgress
) -> list[Hearing]:
    """Takes whose language is not known must come one at a time."""
    recording, spans, windows = _laid_out(takes)
    # No window crosses the edge of a language range.
    ranges = tuple((start, stop, language) for start, stop in windows if language)
    request = TranscriptionRequest(
        language, ranges, _STAMMERS.get(language or ""), weighs_slips=True, detects_speech=False
    )
    hearings, borders = [Hearing() for _ in takes], [stop + _GAP_SECONDS / 2 for _, stop in spans[:-1]]
    async with aclosing(engine.passages(recording, request, transcriber, on_progress)) as passages:
        async for passage in passages:
            words = (word for segment in passage.segments for word in segment.words)
            for word, slips in zip(words, passage.evidence.slips, strict=True):
                index = bisect_right(borders, (word.start + word.end) / 2)
                hearings[index].words.append(_within(word, *spans[index]))
                hearings[index].slips.append(slips)
    return hearings


def _laid_out(takes: Sequence[Audio]) -> tuple[PcmFile, list[tuple[float, float]], list[tuple[float, float]]]:
    """One recording of them all, where each lies in it, and where its windows do."""
    recording, spans, starts = PcmFile.of(takes[0]), [(0.0, takes[0].duration)], [0.0]
    for take in takes[1:]:
        recording.append(Audio(np.zeros(round(_GAP_SECONDS * SAMPLE_RATE), np.float32), SAMPLE_RATE))
        spans.append((recording.duration, recording.duration + take.duration))
        if spans[-1][1] - starts[-1] > _FULLEST_SECONDS:
            starts.append(recording.duration)
        recording.append(take)
    return recording, spans, list(zip(starts, [*starts[1:], recording.duration + 1], strict=True))


def _within(word: Word, start: float, stop: float) -> Word:
    begin, end = (round(min(max(time, start), stop) - start, 3) for time in (word.start, word.end))
    return replace(word, start=begin, end=end)
