"""Where a recording holds speech, by a detector's verdict. It is worked out as it is asked for."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.audio.activity import Span, active_spans, clipped, joined
from vocoloco.audio.pcm_file import SAMPLE_RATE, PcmFile
from vocoloco.models.shared.contracts import SpeechDetector
from vocoloco.types.arrays import Floats

# The detector starts afresh on a fixed grid. So many stretches run at once, and no verdict depends on the job.
_STRETCH_SECONDS, _WARM_UP_CHUNKS, _STRETCHES_AT_ONCE = 16, 64, 12
_CHUNK_SECONDS = SpeechDetector.chunk_samples / SAMPLE_RATE
_STARTING_CHANCE, _ENDING_CHANCE = 0.25, 0.15
_CONTEXT_SECONDS = 4
# It takes faint speech for none. So it also hears each moment scaled, until the loudest within reach is at this level.
_USUAL_LEVEL, _LEVEL_REACH_CHUNKS = 0.1, 30


@dataclass(frozen=True)
class Smoothing:
    """In seconds: the gaps that are closed, the spans that are dropped, and what is added at each end."""

    gap: float
    shortest: float
    margin: float
    # A span is dropped too unless the detector is this sure of some moment in it. Music seldom makes it so.
    peak: float = 0.0


EXACT, TIGHT, GENEROUS = Smoothing(0, 0, 0), Smoothing(0.3, 0.25, 0.1), Smoothing(1, 0.2, 0.4, peak=0.7)


class SpeechFinder:
    """`detect` is a detector's `chances`. Without one, every sound counts as speech."""

    def __init__(
        self, recording: PcmFile, detect: Callable[[Sequence[Floats]], Awaitable[list[Floats]]] | None = None
    ) -> None:
        self.recording, self._detect = recording, detect
        self._chances: dict[int, Floats] = {}

    @property
    def has_detector(self) -> bool:
        return self._detect is not None

    async def spans(self, start: float, stop: float, smoothing: Smoothing) -> list[Span]:
        if not self._detect:
            return [(start, stop)]
        first = int(max(0, start - _CONTEXT_SECONDS) / _STRETCH_SECONDS)
        stretches = range(first, ceil((stop + _CONTEXT_SECONDS) / _STRETCH_SECONDS))
        chances = np.concatenate([await self._stretch(index) for index in stretches])
        likely = np.flatnonzero(np.diff(chances >= _ENDING_CHANCE, prepend=False, append=False)).reshape(-1, 2)
        runs = [
            (begin + sure[0], end)
            for begin, end in likely
            if len(sure := np.flatnonzero(chances[begin:end] >= _STARTING_CHANCE))
        ]
        origin, margin = first * _STRETCH_SECONDS, smoothing.margin
        kept = [
            (float(origin + begin * _CHUNK_SECONDS - margin), float(origin + end * _CHUNK_SECONDS + margin))
            for begin, end in joined(runs, smoothing.gap / _CHUNK_SECONDS)
            if (end - begin) * _CHUNK_SECONDS >= smoothing.shortest
            and chances[int(begin) : int(end)].max() >= smoothing.peak
        ]
        return clipped(joined(kept, 0), start, stop)

    async def other_sounds(self, start: float, stop: float, shortest: float) -> list[Span]:
        """What is neither speech nor steady, such as music, where a gap of at least `shortest` holds it."""
        sounds: list[Span] = []
        for (_, begin), (end, _) in pairwise([(start, start), *await self.spans(start, stop, GENEROUS), (stop, stop)]):
            for part in np.arange(begin, end, _STRETCH_SECONDS).tolist() if end - begin >= shortest else ():
                sounds += active_spans(self.recording, part, min(end, part + _STRETCH_SECONDS))
        return sounds

    async def _stretch(self, index: int) -> Floats:
        assert self._detect
        await self.recording.reach((index + 1) * _STRETCH_SECONDS)
        if index not in self._chances:
            # What is still being decoded is left for later.
            count = self.recording.duration / _STRETCH_SECONDS
            ready = min(index + _STRETCHES_AT_ONCE, int(count) if self.recording.is_being_read else ceil(count))
            wanted = list(takewhile(lambda later: later not in self._chances, range(index, ready)))
            if not wanted:
                return np.zeros(0, np.float32)
            plain = [self._samples(later) for later in wanted]
            chances = await self._detect([*plain, *map(_raised, plain)])
            for later, one, other in zip(wanted, chances, chances[len(plain) :], strict=False):
                self._chances[later] = np.maximum(one, other)[_WARM_UP_CHUNKS if later else 0 :]
        return self._chances[index]

    def _samples(self, index: int) -> Floats:
        start = index * _STRETCH_SECONDS
        return self.recording.excerpt(start - _WARM_UP_CHUNKS * _CHUNK_SECONDS, start + _STRETCH_SECONDS).samples


def _raised(samples: Floats) -> Floats:
    size = SpeechDetector.chunk_samples
    chunks = np.pad(samples, (0, -len(samples) % size)).reshape(-1, size)
    around = sliding_window_view(np.pad(chunks.std(axis=1), _LEVEL_REACH_CHUNKS), 2 * _LEVEL_REACH_CHUNKS + 1)
    raised: Floats = chunks * _USUAL_LEVEL / (around.max(axis=1, keepdims=True) + 1e-5)
    return raised.ravel()
