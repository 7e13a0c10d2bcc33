"""Chooses the stretches of a recording that the model hears. Silence, noise and music are left out."""

import asyncio
from dataclasses import dataclass, replace
from itertools import pairwise

from vocoloco.audio.activity import (
    REACH_SECONDS,
    Span,
    active_spans,
    clipped,
    prominent_spans,
    quietest_moment,
    total_seconds,
)
from vocoloco.audio.pcm_file import PcmFile
from vocoloco.models.shared.speech_finder import EXACT, GENEROUS, Smoothing, SpeechFinder
from vocoloco.models.whisper.settings import FRAME_SECONDS

WINDOW_SECONDS = 30
# Whisper invents words in pauses much longer than this, so none lies inside a window.
_LONG_PAUSE_SECONDS = 3
# A full window ends early, in its last third, if there is a pause as long as this to end in.
_CLEAN_PAUSE_SECONDS = 0.3
# Kept around speech, whose faintest sounds may have been missed.
_MARGIN_SECONDS = 0.4
_SLIVER_SECONDS = 0.12
# Longer than the silence inside a word, before a consonant such as p.
_LULL_SECONDS = 0.2


@dataclass(frozen=True)
class Window:
    recording: PcmFile
    start: float
    stop: float
    speech: list[Span]
    # What a detector takes for the words themselves, without the breaths and echoes around them.
    voiced: list[Span]

    @staticmethod
    async def of(finder: SpeechFinder, start: float, stop: float) -> "Window":
        async def detected(sounds: list[Span], smoothing: Smoothing) -> list[Span]:
            spans = await finder.spans(start, stop, smoothing) if sounds else []
            return [part for span in spans for part in clipped(sounds, *span)]

        speech = await detected(active_spans(finder.recording, start, stop), GENEROUS)
        prominent = prominent_spans(finder.recording, start, stop) if speech and finder.has_detector else []
        return Window(finder.recording, start, stop, speech, await detected(prominent, EXACT))

    @property
    def seconds(self) -> float:
        return self.stop - self.start

    @property
    def frames(self) -> int:
        """The encoder's positions that hold the recording, and not the padding after it."""
        return max(1, int(self.seconds / FRAME_SECONDS + 1e-6))

    def speech_seconds(self, after: float = 0.0) -> float:
        return total_seconds(clipped(self.speech, after, self.stop))

    def pauses(self, earliest: float, latest: float) -> list[Span]:
        """Those whose middle lies between two times, the longest first."""
        gaps = [(before[1], after[0]) for before, after in pairwise(self.speech)]
        return sorted((gap for gap in gaps if earliest <= sum(gap) / 2 <= latest), key=lambda gap: gap[0] - gap[1])

    def until(self, stop: float) -> "Window":
        stop = round(stop, 3)
        return replace(self, stop=stop, speech=clipped(self.speech, self.start, stop))

    def since(self, start: float) -> "Window":
        return replace(self, start=start, speech=clipped(self.speech, start, self.stop))


async def end_by(recording: PcmFile, latest: float) -> float:
    """That time, or the recording's end if it comes first, in whole milliseconds. It waits for what is being read."""
    await recording.reach(latest + REACH_SECONDS)
    return int(1000 * min(recording.duration, latest) + 1e-6) / 1000


async def next_window(finder: SpeechFinder, position: float, latest: float) -> Window | None:
    """The first one between two times. A short clip with no long pause is heard whole, as upstream would hear it."""
    recording, searched = finder.recording, position
    while True:
        stop = await end_by(recording, min(latest, searched + 2 * WINDOW_SECONDS + 1))
        if searched >= stop:
            return None
        window = await Window.of(finder, searched, min(searched + WINDOW_SECONDS, stop))
        if speech := _without_slivers(window.speech):
            break
        searched += WINDOW_SECONDS
        await asyncio.sleep(0)
    onset = speech[0][0]
    start = position if onset - position < _LONG_PAUSE_SECONDS else round(onset - _MARGIN_SECONDS, 3)
    end = min(round(start + WINDOW_SECONDS, 3), stop)
    if (start, end) != (window.start, window.stop):
        window = await Window.of(finder, start, end)

    for (_, falls_silent), (resumes, _) in pairwise([*window.speech, (end, end)]):
        if resumes - falls_silent >= _LONG_PAUSE_SECONDS:
            return window.until(falls_silent + _MARGIN_SECONDS)
    if end == stop or end - window.speech[-1][1] >= _CLEAN_PAUSE_SECONDS:
        return window
    for begin, finish in window.pauses(end - WINDOW_SECONDS / 3, end)[:1]:
        if finish - begin >= _CLEAN_PAUSE_SECONDS:
            return window.until((begin + finish) / 2)
    lull = quietest_moment(recording, end - WINDOW_SECONDS / 3, end - _LULL_SECONDS, _LULL_SECONDS)
    return window.until(quietest_moment(recording, lull - _LULL_SECONDS / 2, lull + _LULL_SECONDS / 2))


def _without_slivers(speech: list[Span]) -> list[Span]:
    """The tail of a sound, left over by a cut, is not worth a window."""
    return [(begin, end) for begin, end in speech if end - begin > _SLIVER_SECONDS]
