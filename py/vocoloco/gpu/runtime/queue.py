"""Keeps the GPU fed: two submits in flight, each as long as it can be while cancelling stays prompt."""

from collections import deque
from time import perf_counter

from vocoloco.gpu.runtime.device import Device

# Short enough for cancelling to feel prompt, and far below any driver's watchdog.
_SUBMIT_SECONDS = 0.1


class Queue:
    """`work_per_submit` is learnt from how fast the device has finished its work since it was last idle."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._in_flight: deque[float] = deque()
        self._busy_since = self._finished = 0.0
        self.work_per_submit = 2e9

    def work_in(self, seconds: float) -> float:
        return self.work_per_submit * seconds / _SUBMIT_SECONDS

    async def submit(self, program: int, start: int, stop: int, work: float) -> None:
        """Returns when the submit before this one is done, so that the caller works while the GPU does."""
        if not self._in_flight:
            self._busy_since, self._finished = perf_counter(), 0.0
        self._device.submit(program, start, stop)
        self._in_flight.append(work)
        if len(self._in_flight) > 1:
            await self._wait(leave=1)

    async def drain(self) -> None:
        if self._in_flight:
            await self._wait(leave=0)

    def abandon(self) -> None:
        """After a job that was cut short, so that the pause before the next is not taken for slowness."""
        self._in_flight.clear()

    async def _wait(self, leave: int) -> None:
        await self._device.wait(leave)
        while len(self._in_flight) > leave:
            self._finished += self._in_flight.popleft()
        seconds = perf_counter() - self._busy_since
        # A run that is both small and quick measures latency, not speed.
        if self._finished >= self.work_per_submit or seconds > _SUBMIT_SECONDS:
            self.work_per_submit = self._finished * _SUBMIT_SECONDS / max(seconds, 1e-3)
