"""Fits speech to a subtitle's cue: into the gaps around it first, then faster, and never by cutting it."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from math import inf

MAX_SPEED = 1.2
# How much a line that does not fit may start before its cue, and by how much it may hold the next line up.
EARLY_SECONDS, PUSH_SECONDS = 0.2, 0.3
# Less than this is not heard, and is within the error of a subtitle's times.
_OVERRUN_TOLERANCE_SECONDS = 0.05


@dataclass(frozen=True)
class CueTimes:
    start: float
    end: float
    # Format 1 requires the field. Nothing reads it, since the Schedule derives a cue's room.
    room: float | None = None
    source_line: int = 0
    # Whether its speaker goes on at once in the next cue. Then only a full stop of its own ends its sentence.
    runs_on: bool = False


@dataclass(frozen=True)
class Room:
    """A line should lie between `due` and `until`. If it cannot, it may lie between `earliest` and `latest`."""

    earliest: float = 0
    due: float = 0
    until: float = inf
    latest: float = inf

    @property
    def seconds(self) -> float:
        return max(self.latest - self.earliest, 0.01)

    def start(self, seconds: float) -> float:
        """Of a line that lasts so long."""
        return round(max(self.earliest, min(self.due, self.until - seconds)), 3)

    def overrun(self, seconds: float) -> float:
        over = seconds - self.seconds
        return round(over, 2) if over > _OVERRUN_TOLERANCE_SECONDS else 0

    def speed(self, seconds: float) -> float:
        """At which a line would just fit. Past 1 it is tight."""
        return seconds / self.seconds


class Schedule:
    """The cues of a dub in order of time, by their ids. A cue's room depends only on the lines before it."""

    def __init__(self, cues: Mapping[int, CueTimes], end: float = inf) -> None:
        self._cues, self._end = cues, end
        self._order = sorted(cues, key=lambda key: cues[key].start)
        self._places = {key: place for place, key in enumerate(self._order)}
        self._starts = [*(cues[key].start for key in self._order), inf]
        # By how much the line before each place runs past its `until`.
        self._lags = [-EARLY_SECONDS] * (len(cues) + 1)

    def neighbour(self, key: int, step: int) -> int | None:
        place = self._places[key] + step
        return self._order[place] if 0 <= place < len(self._order) else None

    def rooms(self, changed: Collection[int], seconds_in: Callable[[int, Room], float]) -> dict[int, Room]:
        """Of the cues whose lines have changed, and of those that this moves. `seconds_in` gives a line's length."""
        found: dict[int, Room] = {}
        for first in sorted(self._places[key] for key in changed):
            for place in range(first, len(self._order)):
                if (key := self._order[place]) in found:
                    break
                room = found[key] = self._room(place)
                seconds = seconds_in(key, room)
                lag = min(max(room.start(seconds) + seconds - room.until, -EARLY_SECONDS), PUSH_SECONDS)
                if lag == self._lags[place + 1]:
                    break
                self._lags[place + 1] = lag
        return found

    def _room(self, place: int) -> Room:
        """A cue that overlaps the next in the file may go on doing so."""
        cue = self._cues[self._order[place]]
        earliest = max(0, cue.start + self._lags[place])
        until = min(max(cue.end, self._starts[bisect_right(self._starts, cue.start)]), self._end)
        return Room(earliest, max(cue.start, earliest), until, min(until + PUSH_SECONDS, self._end))
