"""The page's `vocoloco bench`."""

from collections.abc import Sequence

from vocoloco.bench.run import GROUPS, Report, benchmark
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.job import Job


class BenchCalls:
    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    @at_once
    async def bench_groups(self, _job: Job) -> list[tuple[str, str]]:
        """Each group's name and title, in the order in which they run."""
        return [(name, group.title) for name, group in GROUPS.items()]

    async def bench(self, job: Job, only: Sequence[str] = ()) -> Report:
        return await benchmark(self._engine, only, on_progress=job.report)
