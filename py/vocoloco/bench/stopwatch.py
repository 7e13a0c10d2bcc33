"""Times jobs within a limit, and collects the results."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from math import inf
from statistics import median
from time import perf_counter

Job = Callable[[], Awaitable[object]]

_RUNS = 5


@dataclass(frozen=True)
class Result:
    """A measurement that was skipped has no runs and no figures, and its note says why."""

    group: str
    name: str
    unit: str
    median: float | None
    low: float | None
    high: float | None
    runs: int
    note: str = ""


class Stopwatch:
    def __init__(self, limit: float, on_result: Callable[[], None]) -> None:
        self._limit = limit
        self._on_result = on_result
        self.group = ""
        self.operations_per_second = inf
        self.results: list[Result] = []

    def add(self, name: str, unit: str, values: Sequence[float], note: str = "") -> None:
        """Without values it adds nothing, so figures derived from a skipped job need no test."""
        if values:
            middle, low, high = (float(f"{pick(values):.4g}") for pick in (median, min, max))
            self.results.append(Result(self.group, name, unit, middle, low, high, len(values), note))
            self._on_result()

    def add_pace(self, name: str, times: Sequence[float], audio_seconds: float) -> None:
        self.add(f"{name}: real-time factor", "", [seconds / audio_seconds for seconds in times])

    def skip(self, name: str, why: str) -> None:
        self.results.append(Result(self.group, name, "ms", None, None, None, 0, f"skipped: {why}"))

    def fits(self, operations: float) -> bool:
        return operations / self.operations_per_second <= self._limit

    def admits(self, name: str, operations: float) -> bool:
        """Whether one run should fit the limit. If not, the results say so."""
        if not self.fits(operations):
            seconds = operations / self.operations_per_second
            self.skip(name, f"a run would take about {seconds:.0f} s, and the limit is {self._limit:g}")
        return self.fits(operations)

    async def sample(self, job: Job) -> list[float]:
        """Warms up, then gives the seconds of five runs, or of as many as fit the limit."""
        await job()
        times = [await seconds_of(job)]
        while len(times) < _RUNS and sum(times) + times[-1] <= self._limit:
            times.append(await seconds_of(job))
        return times

    async def time(self, name: str, job: Job, operations: float, count: int = 1) -> list[float]:
        """Adds the time of one of a job's `count` items, and gives it in seconds for each run."""
        times = [seconds / count for seconds in await self.sample(job)] if self.admits(name, operations) else []
        self.add(name, "ms", [1000 * seconds for seconds in times])
        return times


async def seconds_of(job: Job) -> float:
    started = perf_counter()
    await job()
    return perf_counter() - started
