"""A recorded network, placed in pooled buffers and ready to be replayed."""

from bisect import bisect_right
from itertools import accumulate
from time import perf_counter
from typing import Generic, TypeVar

from vocoloco.gpu.device import Device
from vocoloco.progress import OnFraction, ignore

Result = TypeVar("Result")

# Short enough for cancelling to feel prompt, and far below any driver's watchdog.
_SUBMIT_SECONDS = 0.1


class Pace:
    """How much work this device does in one submit's time, learnt from the plans that it has run."""

    def __init__(self) -> None:
        self.work_per_submit = 2e9

    def observe(self, work: float, seconds: float) -> None:
        # A run that is both small and quick measures latency, not speed.
        if work >= self.work_per_submit or seconds > _SUBMIT_SECONDS:
            self.work_per_submit = work * _SUBMIT_SECONDS / max(seconds, 1e-3)


class Plan(Generic[Result]):
    def __init__(self, device: Device, pace: Pace, program: int, work: list[float], result: Result) -> None:
        self._device = device
        self._pace = pace
        self._program = program
        self._work_before = [0.0, *accumulate(work)]
        self.result = result

    async def run(self, report: OnFraction = ignore, times: int = 1) -> None:
        """Replays the plan with two submits in flight. Cancellation takes effect between submits."""
        before = self._work_before
        count, total = len(before) - 1, before[-1]
        started = perf_counter()
        for repeat in range(times):
            start = 0
            while start < count:
                stop = max(start + 1, bisect_right(before, before[start] + self._pace.work_per_submit) - 1)
                self._device.submit(self._program, start, stop)
                if repeat or start:
                    await self._device.wait(leave=1)
                    finished = repeat * total + before[start]
                    self._pace.observe(finished, perf_counter() - started)
                    report(finished / (times * total))
                start = stop
        await self._device.wait(leave=0)
        self._pace.observe(times * total, perf_counter() - started)
        report(1.0)
