"""Mixes a timeline, brings it to a level, and writes it as a tagged file."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import BinaryIO

import numpy as np

from vocoloco.audio.containers import open_tagged
from vocoloco.audio.encoding import OpenEncoder, Tags
from vocoloco.audio.loudness import CEILING, Meter, RmsMeter, limited
from vocoloco.audio.timeline import Placement, mixed
from vocoloco.storage.store import StoredFile
from vocoloco.studio.export.voice_track import PlacedTake, Timeline
from vocoloco.studio.narration.project import Narration, read_take
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import require_wav_length
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore, portion

LOUDNESS_RANGE = (-31, -14)
# Limiting takes a little loudness away, so the gain is found by trial.
_MAX_TRIALS, _TOLERANCE_DB = 4, 0.2
_MEASURING_SHARE = 0.4


@dataclass(frozen=True)
class Mastering:
    """Without a `level`, the takes stay as they were made. It is in LUFS, unless it `is_rms`."""

    audio_format: str
    level: float | None = None
    is_rms: bool = False
    ceiling: float = CEILING
    sample_rate: int | None = None
    bit_rate: int | None = None

    def __post_init__(self) -> None:
        require_loudness(self.level)


def require_loudness(level: float | None) -> None:
    lowest, highest = LOUDNESS_RANGE
    if level is not None and not lowest <= level <= highest:
        raise InputError(f"The loudness is {level} LUFS. Give a number from {lowest} to {highest}.")


async def write_audio(
    project: Narration,
    timeline: Timeline,
    file: BinaryIO,
    mastering: Mastering,
    open_encoder: OpenEncoder,
    report: OnFraction = ignore,
) -> RmsMeter:
    """Gives what it measured of the sound that it encoded."""
    rate, level = mastering.sample_rate or timeline.sample_rate, mastering.level
    if mastering.audio_format == "wav":
        require_wav_length(timeline.seconds * rate)
    tags, gains = await _tags(project, timeline), speaker_gains(timeline, level)
    async with project.audio_file() as audio:

        def blocks(gain_db: float, report: OnFraction) -> Iterator[Floats]:
            placements = placed(audio, timeline.entries, gains, gain_db)
            done, plain = 0, mixed(placements, timeline.seconds, rate)
            for block in plain if level is None else limited(plain, rate, mastering.ceiling):
                yield block
                done += len(block)
                report(min(1, done / (timeline.seconds * rate)))

        gain_db, writing_from = 0.0, 0.0
        for trial in range(0 if level is None else _MAX_TRIALS):
            start, writing_from = writing_from, _MEASURING_SHARE * (1 - 0.5 ** (trial + 1))
            meter = RmsMeter() if mastering.is_rms else Meter(rate)
            for block in blocks(gain_db, portion(report, start, writing_from)):
                meter.add(block)
                await asyncio.sleep(0)
            error = 0 if level is None or (measured := meter.loudness()) is None else level - measured
            gain_db += error
            if abs(error) < _TOLERANCE_DB:
                break

        written = RmsMeter()
        opening = open_tagged(open_encoder, file, mastering.audio_format, rate, tags, mastering.bit_rate)
        with closing(await opening) as encoder:
            for block in blocks(gain_db, portion(report, writing_from, 1)):
                written.add(block)
                await encoder.write(block)
                await asyncio.sleep(0)
            await encoder.finish()
    return written


def placed(
    audio: StoredFile, entries: Iterable[PlacedTake], gains: Mapping[str, float], gain_db: float = 0
) -> Iterator[Placement]:
    for entry in entries:
        gain = 10 ** ((gain_db + gains.get(entry.segment.speaker, 0)) / 20)
        yield Placement(entry.start, partial(read_take, audio, entry.take), gain)


async def _tags(project: Narration, timeline: Timeline) -> Tags:
    head, chapters = project.head, list[tuple[float, str]]()
    for index, entries in groupby(timeline.entries, lambda entry: entry.segment.chapter):
        chapters.append((next(entries).start if chapters else 0, head.chapters[index] or f"Part {len(chapters) + 1}"))
    return Tags(
        title=f"{head.title} {timeline.chapter}".strip(),
        author=head.author,
        album=head.title if timeline.chapter else "",
        track=int(timeline.chapter.partition(" ")[0] or 0),
        cover=await project.attachment(head.cover) if head.cover else None,
        chapters=tuple(chapters) if len(chapters) > 1 else (),
        seconds=timeline.seconds,
    )


def speaker_gains(timeline: Timeline, level: float | None) -> dict[str, float]:
    """In decibels. Voices are brought to one level; a voice's own rise and fall is kept."""
    totals: dict[str, tuple[float, float]] = {}
    for entry in timeline.entries:
        if entry.take.loudness is not None:
            energy, seconds = totals.get(entry.segment.speaker, (0, 0))
            power = 10 ** (entry.take.loudness / 10)
            totals[entry.segment.speaker] = energy + power * entry.take.seconds, seconds + entry.take.seconds
    levels = {speaker: float(10 * np.log10(energy / seconds)) for speaker, (energy, seconds) in totals.items()}
    return {} if level is None else {speaker: level - own for speaker, own in levels.items()}
