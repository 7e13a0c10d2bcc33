"""The sound of a dubbed video: the speech over the original. The preview and the export both play this."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from vocoloco.audio.ducking import Ducking
from vocoloco.audio.loudness import Limiter
from vocoloco.audio.timeline import mixed
from vocoloco.studio.export.mastering import placed, require_loudness, speaker_gains
from vocoloco.studio.export.voice_track import Timeline
from vocoloco.studio.narration.project import Narration
from vocoloco.types.arrays import Floats
from vocoloco.video.soundtrack import soundtrack
from vocoloco.video.source import SAMPLE_RATE, Video

Original = Literal["duck", "mute", "keep"]

# So that the original's own peaks pass as they are.
_CEILING = 0.99


@dataclass(frozen=True)
class Mix:
    """`loudness` is that of each voice, in LUFS. Without it, the takes stay as they were made."""

    original: Original = "duck"
    loudness: float | None = None

    def __post_init__(self) -> None:
        require_loudness(self.loudness)


async def dub_mix(
    project: Narration, timeline: Callable[[], Timeline], video: Video, mix: Mix, start: float = 0
) -> AsyncGenerator[Floats]:
    """[frames, channels] from `start` to the video's end. The timeline may change from one block to the next."""
    first, stop, channels = (
        round(start * SAMPLE_RATE),
        round(video.info.seconds * SAMPLE_RATE),
        video.info.mixed_channels,
    )
    limiter, voices = Limiter(SAMPLE_RATE, _CEILING, (channels,)), None
    async with aclosing(soundtrack(video, first, stop, is_muted=mix.original == "mute")) as blocks:
        async for block in blocks:
            latest = timeline()
            voices = voices if voices and voices.timeline is latest else _Voices(project, latest, mix.loudness)
            gains = voices.ducking.gains(first, len(block), SAMPLE_RATE)[:, None] if mix.original == "duck" else 1
            # A voice in two channels is as loud as it is in one when each has half of its power.
            speech = await voices.speech(first, len(block)) * np.float32(channels**-0.5)
            yield limiter.push(block * gains + speech[:, None])
            first += len(block)
    yield limiter.flush()


class _Voices:
    def __init__(self, project: Narration, timeline: Timeline, loudness: float | None) -> None:
        self.timeline = timeline
        # Through the whole of each cue too, or the original speaker would come up where a line ends before theirs.
        slots = [(slot.start, slot.end) for entry in timeline.entries if (slot := entry.segment.slot)]
        self.ducking = Ducking([*slots, *((entry.start, entry.end) for entry in timeline.entries)])
        self._project, self._gains = project, speaker_gains(timeline, loudness)

    async def speech(self, first: int, count: int) -> Floats:
        start, seconds = first / SAMPLE_RATE, count / SAMPLE_RATE
        heard = (entry for entry in self.timeline.entries if entry.start < start + seconds and start < entry.end)
        async with self._project.audio_file() as audio:
            placements = (replace(one, start=one.start - start) for one in placed(audio, heard, self._gains))
            return np.concatenate(list(mixed(placements, seconds, SAMPLE_RATE)))
