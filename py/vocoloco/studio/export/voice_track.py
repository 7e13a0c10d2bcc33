"""Lays takes out in time, for an audio file and the subtitles that match it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from vocoloco.studio.export.captions import caption, caption_words
from vocoloco.studio.narration.project import DIALOGUE, Narration, NarrationSegment, Take
from vocoloco.text.subtitles import Cue, build_cues, write_subtitles
from vocoloco.text.subtitles.measure import LINE_WIDTH, width
from vocoloco.types.errors import InputError

_NOTHING = "There is nothing to export. Add some text, and render it."


@dataclass(frozen=True, slots=True)
class PlacedTake:
    start: float
    segment: NarrationSegment
    take: Take

    @property
    def end(self) -> float:
        return self.start + self.take.seconds


@dataclass(frozen=True)
class Timeline:
    """What goes into one file. `chapter` is its number and title, or "" for the whole."""

    chapter: str
    entries: list[PlacedTake]
    seconds: float

    @property
    def sample_rate(self) -> int:
        return max(entry.take.sample_rate for entry in self.entries)

    def padded(self, before: float, after: float) -> "Timeline":
        """With exactly that much before its first take and after its last."""
        shift = before - self.entries[0].start
        entries = [replace(entry, start=entry.start + shift) for entry in self.entries]
        return Timeline(self.chapter, entries, max(entry.end for entry in entries) + after)


def whole(project: Narration) -> Timeline:
    return _timeline(project, "", list(project))


def chapters(project: Narration, only: int | None = None) -> list[Timeline]:
    parts = chapter_segments(project, only)
    if not parts:
        raise InputError(_NOTHING)
    return [_timeline(project, chapter, segments) for chapter, segments in parts.items()]


def chapter_segments(project: Narration, only: int | None = None) -> dict[str, list[NarrationSegment]]:
    """By each chapter's number and title."""
    digits = max(2, len(str(len(project.head.chapters))))
    groups = [(index, list(segments)) for index, segments in groupby(project, lambda segment: segment.chapter)]
    said = [(index, segments) for index, segments in groups if any(one.spoken or one.problem for one in segments)]
    return {
        f"{number:0{digits}} {project.head.chapters[index]}".strip(): segments
        for number, (index, segments) in enumerate(said, 1)
        if only in (None, index)
    }


def so_far(project: Narration) -> Timeline:
    """Of a dub, whose cues that have no take yet move no others."""
    return _laid_out(project, "", [(segment, project.current_take(segment)) for segment in project])


def subtitles(project: Narration, timeline: Timeline, style: Literal["srt", "vtt"]) -> str:
    return write_subtitles(revised_cues(project, timeline, style), style)


def revised_cues(project: Narration, timeline: Timeline, style: Literal["srt", "vtt"]) -> list[Cue]:
    """A dub's cue stays one cue, unless it has a line that would fill more than two."""
    cues: list[Cue] = []
    ends = [entry.start for entry in timeline.entries[1:]] + [timeline.seconds]
    for entry, until in zip(timeline.entries, ends, strict=True):
        segment, text = entry.segment, caption(entry.segment, project.head.cast)
        if segment.slot and max(map(width, text.split("\n"))) <= 2 * LINE_WIDTH:
            end = max(segment.slot.end, entry.end)
            cues.append(Cue(entry.start, round(end, 3), text, segment.speaker))
        else:
            words = caption_words(text, entry.take)
            moved = [replace(word, start=entry.start + word.start, end=entry.start + word.end) for word in words]
            cues += build_cues(moved, "" if segment.speaker == DIALOGUE else segment.speaker, until=until, style=style)
    return cues


def _timeline(project: Narration, chapter: str, segments: list[NarrationSegment]) -> Timeline:
    takes = [project.current_take(segment) for segment in segments]
    missing = [part for part, take in zip(segments, takes, strict=True) if (part.spoken or part.problem) and not take]
    if missing:
        words = " ".join(missing[0].text.split())[:40]
        count = "1 segment has" if len(missing) == 1 else f"{len(missing):,} segments have"
        raise InputError(f"{count} no take yet, from {words!r} on. Render first, or export a finished chapter.")
    if not any(takes):
        raise InputError(_NOTHING)
    return _laid_out(project, chapter, zip(segments, takes, strict=True))


def _laid_out(project: Narration, chapter: str, parts: Iterable[tuple[NarrationSegment, Take | None]]) -> Timeline:
    entries, clock, end = [], 0.0, 0.0
    for segment, take in parts:
        start = project.room(segment).start(take.seconds if take else 0) if segment.slot else clock
        if take:
            entries.append(PlacedTake(start, segment, take))
        # In whole samples, so that the pieces lie exactly as a stream of them would.
        pause = project.pause_after(segment)
        pause = round(pause * take.sample_rate) / take.sample_rate if take else pause
        clock = start + (take.seconds if take else 0) + pause
        end = max(end, clock, segment.slot.end if segment.slot else 0)
    return Timeline(chapter, sorted(entries, key=lambda entry: entry.start), end)
