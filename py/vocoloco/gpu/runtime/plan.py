"""A recorded network, placed in pooled buffers and ready to be replayed."""

from bisect import bisect_right
from itertools import accumulate
from typing import Generic, TypeVar

from vocoloco.gpu.runtime.queue import Queue
from vocoloco.gpu.runtime.recording import Dispatch
from vocoloco.types.progress import OnFraction, ignore

Result = TypeVar("Result")


class Plan(Generic[Result]):
    def __init__(self, queue: Queue, program: int, dispatches: list[Dispatch], result: Result) -> None:
        self._queue = queue
        self._program = program
        self._work_before = [0.0, *accumulate(step.work for step in dispatches)]
        self.work = self._work_before[-1]
        self.dispatches = dispatches
        self.result = result

    async def start(self, report: OnFraction = ignore) -> None:
        """Returns with the last submit still running. Cancellation takes effect between submits."""
        before, start = self._work_before, 0
        while start < len(self.dispatches):
            stop = max(start + 1, bisect_right(before, before[start] + self._queue.work_per_submit) - 1)
            await self._queue.submit(self._program, start, stop, before[stop] - before[start])
            report(before[start] / before[-1])
            start = stop

    async def run(self, report: OnFraction = ignore) -> None:
        await self.start(report)
        await self._queue.drain()
        report(1.0)
