"""Turns takes into a finished audio file, and subtitles that match it."""

import asyncio
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import BinaryIO, Literal

import numpy as np

from vocoloco.audio.encoding import OpenEncoder, Tags
from vocoloco.audio.loudness import Meter, limited
from vocoloco.audio.timeline import Placement, mixed
from vocoloco.studio.export.captions import caption, caption_words
from vocoloco.studio.narration.project import Narration, NarrationSegment, Take, read_take
from vocoloco.text.subtitles import Cue, build_cues, write_subtitles
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import require_wav_length
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore, portion

LOUDNESS_RANGE = (-31, -14)
# Limiting takes a little loudness away, so the gain is found by trial.
_MAX_TRIALS, _TOLERANCE_LU = 4, 0.2
_MEASURING_SHARE = 0.4
_NOTHING = "There is nothing to export. Add some text, and render it."


@dataclass(frozen=True)
class PlacedTake:
    start: float
    segment: NarrationSegment
    take: Take


@dataclass(frozen=True)
class Timeline:
    """What goes into one file. `chapter` is its number and title, or "" for the whole."""

    chapter: str
    entries: list[PlacedTake]
    seconds: float

    @property
    def sample_rate(self) -> int:
        return max(entry.take.sample_rate for entry in self.entries)


def require_loudness(loudness: float | None) -> None:
    lowest, highest = LOUDNESS_RANGE
    if loudness is not None and not lowest <= loudness <= highest:
        raise InputError(f"The loudness is {loudness} LUFS. Give a number from {lowest} to {highest}.")


def whole(project: Narration) -> Timeline:
    return _timeline(project, "", list(project))


def chapters(project: Narration, only: int | None = None) -> list[Timeline]:
    parts = chapter_segments(project, only)
    if not parts:
        raise InputError(_NOTHING)
    return [_timeline(project, chapter, segments) for chapter, segments in parts.items()]


def chapter_segments(project: Narration, only: int | None = None) -> dict[str, list[NarrationSegment]]:
    """By each chapter's number and title."""
    width = max(2, len(str(len(project.head.chapters))))
    return {
        f"{index + 1:0{width}} {project.head.chapters[index]}".strip(): list(segments)
        for index, segments in groupby(project, lambda segment: segment.chapter)
        if only in (None, index)
    }


async def write_audio(
    project: Narration,
    timeline: Timeline,
    file: BinaryIO,
    audio_format: str,
    open_encoder: OpenEncoder,
    loudness: float | None = None,
    report: OnFraction = ignore,
) -> None:
    """Without a `loudness`, in LUFS, the takes stay as they were made."""
    rate = timeline.sample_rate
    if audio_format == "wav":
        require_wav_length(timeline.seconds * rate)
    async with project.audio_file() as audio:
        gains = _speaker_gains(timeline, loudness)

        def blocks(gain_db: float, report: OnFraction) -> Iterator[Floats]:
            placements = (
                Placement(entry.start, partial(read_take, audio, entry.take), 10 ** ((gain_db + gain) / 20))
                for entry, gain in zip(timeline.entries, gains, strict=True)
            )
            done, plain = 0, mixed(placements, timeline.seconds, rate)
            for block in plain if loudness is None else limited(plain, rate):
                yield block
                done += len(block)
                report(min(1, done / (timeline.seconds * rate)))

        gain_db, writing_from = 0.0, 0.0
        for trial in range(0 if loudness is None else _MAX_TRIALS):
            assert loudness is not None
            start, writing_from = writing_from, _MEASURING_SHARE * (1 - 0.5 ** (trial + 1))
            measured = await _measure(blocks(gain_db, portion(report, start, writing_from)), rate)
            error = 0 if measured is None else loudness - measured
            gain_db += error
            if abs(error) < _TOLERANCE_LU:
                break
        tags = Tags(f"{project.head.title} {timeline.chapter}".strip())
        with closing(await open_encoder(file, audio_format, rate, tags)) as encoder:
            for block in blocks(gain_db, portion(report, writing_from, 1)):
                await encoder.write(block)
                await asyncio.sleep(0)
            await encoder.finish()


def subtitles(project: Narration, timeline: Timeline, style: Literal["srt", "vtt"]) -> str:
    cues: list[Cue] = []
    ends = [entry.start for entry in timeline.entries[1:]] + [timeline.seconds]
    for entry, until in zip(timeline.entries, ends, strict=True):
        segment, text = entry.segment, caption(entry.segment, project.head.cast)
        if segment.slot:
            end = max(segment.slot.end, entry.start + entry.take.seconds)
            cues.append(Cue(entry.start, round(end, 3), text, segment.speaker))
        else:
            words = caption_words(text, entry.take)
            moved = [replace(word, start=entry.start + word.start, end=entry.start + word.end) for word in words]
            cues += build_cues(moved, segment.speaker, until=until)
    return write_subtitles(cues, style)


def _timeline(project: Narration, chapter: str, segments: list[NarrationSegment]) -> Timeline:
    takes = [project.current_take(segment) for segment in segments]
    missing = [part for part, take in zip(segments, takes, strict=True) if (part.spoken or part.problem) and not take]
    if missing:
        words = " ".join(missing[0].text.split())[:40]
        count = "1 segment has" if len(missing) == 1 else f"{len(missing):,} segments have"
        raise InputError(f"{count} no take yet, from {words!r} on. Render first, or export a finished chapter.")
    entries, clock, end = [], 0.0, 0.0
    for segment, take in zip(segments, takes, strict=True):
        start = segment.slot.start if segment.slot else clock
        if take:
            entries.append(PlacedTake(start, segment, take))
        # In whole samples, so that the pieces lie exactly as a stream of them would.
        pause = round(segment.pause_after * take.sample_rate) / take.sample_rate if take else segment.pause_after
        clock = start + (take.seconds if take else 0) + pause
        end = max(end, clock, segment.slot.end if segment.slot else 0)
    if not entries:
        raise InputError(_NOTHING)
    return Timeline(chapter, entries, end)


def _speaker_gains(timeline: Timeline, loudness: float | None) -> list[float]:
    """In decibels, for each entry. Voices are brought to one level; a voice's own rise and fall is kept."""
    if loudness is None:
        return [0.0] * len(timeline.entries)
    takes: dict[str, list[tuple[float, float]]] = {}
    for entry in timeline.entries:
        if entry.take.loudness is not None:
            takes.setdefault(entry.segment.speaker, []).append((10 ** (entry.take.loudness / 10), entry.take.seconds))
    levels = {}
    for speaker, found in takes.items():
        powers, seconds = zip(*found, strict=True)
        levels[speaker] = float(10 * np.log10(np.average(powers, weights=seconds)))
    return [loudness - levels.get(entry.segment.speaker, loudness) for entry in timeline.entries]


async def _measure(blocks: Iterator[Floats], sample_rate: int) -> float | None:
    meter = Meter(sample_rate)
    for block in blocks:
        meter.add(block)
        await asyncio.sleep(0)
    return meter.loudness()
