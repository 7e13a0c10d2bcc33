"""From a recording to its speakers' turns, by the embeddings of short windows of its speech."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from math import ceil

import numpy as np

from vocoloco.audio.activity import Span
from vocoloco.audio.pcm_file import SAMPLE_RATE, PcmFile
from vocoloco.engine.speakers.clustering import speakers_of
from vocoloco.models import speech_detector
from vocoloco.models.shared.contracts import SpeakerEmbedder
from vocoloco.models.shared.speech_finder import TIGHT, SpeechFinder
from vocoloco.types.arrays import Floats
from vocoloco.types.progress import OnFraction
from vocoloco.types.transcript import Turn

# A fault of the GPU costs no more than these.
_WINDOWS_AT_A_TIME = 512


async def find_turns(
    embedder: SpeakerEmbedder, recording: PcmFile, within: Span, count: int | None, report: OnFraction
) -> list[Turn]:
    windows, embeddings = await embed_speech(embedder, recording, within, report)
    if not windows:
        return []
    # Where two windows overlap, a moment belongs to the one whose centre is nearer.
    borders = [((a[1] + b[0]) / 2,) * 2 if a[1] > b[0] else (a[1], b[0]) for a, b in pairwise(windows)]
    starts, ends = [windows[0][0], *(start for _, start in borders)], [*(end for end, _ in borders), windows[-1][1]]
    return list(map(Turn, starts, ends, speakers_of(embeddings, count).tolist()))


async def embed_speech(
    embedder: SpeakerEmbedder, recording: PcmFile, within: Span, report: OnFraction
) -> tuple[list[Span], Floats]:
    """Windows that overlap by half or more, and their embeddings. Speech that is shorter than one is looped."""
    services, seconds = embedder.services, embedder.window_samples / SAMPLE_RATE
    finder = SpeechFinder(recording, speech_detector(services).chances)
    windows = [
        (begin, min(begin + seconds, stop))
        for start, stop in await services.recovering(partial(finder.spans, *within, TIGHT))
        for begin in np.linspace(
            start, max(start, stop - seconds), max(1, ceil(2 * (stop - start) / seconds) - 1)
        ).tolist()
    ]

    def samples(first: int) -> Iterator[Floats]:
        for index, window in enumerate(windows[first : first + _WINDOWS_AT_A_TIME], first):
            report(index / len(windows))
            yield np.resize(recording.excerpt(*window).samples, embedder.window_samples)

    async def embed(first: int) -> Floats:
        return await embedder.embed(samples(first))

    parts = [await services.recovering(partial(embed, first)) for first in range(0, len(windows), _WINDOWS_AT_A_TIME)]
    report(1)
    return windows, np.concatenate(parts or [np.zeros((0, 0), np.float32)])
