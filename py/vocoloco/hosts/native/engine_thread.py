"""Runs the engine on a thread with an event loop of its own, because waiting for wgpu blocks the loop that does it.

A job never waits for its caller. What it makes is posted, and the caller collects that at its own pace. So a caller
that is slow, or that starts another job meanwhile, cannot keep the GPU from anyone.
"""

import asyncio
import os
import queue
import threading
import weakref
from collections.abc import AsyncGenerator, Callable, Generator
from concurrent.futures import CancelledError, Future
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from vocoloco.types.errors import FileError, InputError, VocoLocoError, require_unforked

Item = TypeVar("Item")
Report = TypeVar("Report")

# A threading.Event cannot wake a thread that waits for something else.
_CANCEL_POLL_SECONDS = 0.05
_EXIT_SECONDS = 10


@dataclass(frozen=True)
class Relay:
    """Wraps a caller's callback, so that it runs in the caller's thread when the job calls it."""

    post: Callable[[Callable[[], object]], None]

    def __call__(self, callback: Callable[[Report], object]) -> Callable[[Report], None]:
        if not callable(callback):
            raise InputError(f"The callback is a {type(callback).__name__}. Give a function.")
        return lambda report: self.post(partial(callback, report))


Job = Callable[[Relay], AsyncGenerator[Item, None]]


@dataclass(frozen=True)
class _Made(Generic[Item]):
    item: Item


# An item, a callback to run, or the job's end: its failure, or None.
_Message = _Made[Item] | Callable[[], object] | Exception | None


class EngineThread:
    """Closing one of its generators cancels that job. The thread ends with this object, or with the program."""

    def __init__(self) -> None:
        self._process = os.getpid()
        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(target=_run_until_stopped, args=[self._loop], name="vocoloco", daemon=True)
        thread.start()
        weakref.finalize(self, _stop, self._loop, thread)

    def blocking(self, job: Job[Item], cancel: threading.Event | None = None) -> Generator[Item, None, None]:
        if cancel is not None and not hasattr(cancel, "is_set"):
            raise InputError(f"The cancel option is a {type(cancel).__name__}. Give a threading.Event.")
        mailbox: queue.SimpleQueue[_Message[Item]] = queue.SimpleQueue()
        running = self._start(job, mailbox.put)
        try:
            while not (cancel and cancel.is_set()):
                try:
                    message = mailbox.get(timeout=_CANCEL_POLL_SECONDS)
                except queue.Empty:
                    continue
                if message is None:
                    return
                yield from _opened(message)
            raise CancelledError
        finally:
            running.cancel()

    async def awaiting(self, job: Job[Item]) -> AsyncGenerator[Item, None]:
        mailbox: asyncio.Queue[_Message[Item]] = asyncio.Queue()
        running = self._start(job, partial(_post, asyncio.get_running_loop(), mailbox.put_nowait))
        try:
            while (message := await mailbox.get()) is not None:
                for item in _opened(message):
                    yield item
        finally:
            running.cancel()

    def call_soon(self, callback: Callable[[], object]) -> None:
        """By then, a job that has been cancelled has taken its last step."""
        _post(self._loop, callback)

    def _start(self, job: Job[Item], post: Callable[[_Message[Item]], None]) -> Future[None]:
        require_unforked(self._process)

        async def run() -> None:
            try:
                async with aclosing(job(Relay(post))) as items:
                    async for item in items:
                        post(_Made(item))
            except Exception as error:
                post(_explained(error))
            else:
                post(None)

        return asyncio.run_coroutine_threadsafe(run(), self._loop)


def _explained(error: Exception) -> Exception:
    if isinstance(error, VocoLocoError) or not isinstance(error, OSError):
        return error
    explained = FileError(f"{error}. Check the path and the free space.")
    explained.__cause__ = error
    return explained


def _opened(message: _Made[Item] | Callable[[], object] | Exception) -> list[Item]:
    if isinstance(message, Exception):
        raise message
    if isinstance(message, _Made):
        return [message.item]
    message()
    return []


def _post(loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *arguments: object) -> None:
    with suppress(RuntimeError):  # the loop has closed, so nobody is waiting
        loop.call_soon_threadsafe(callback, *arguments)


def _run_until_stopped(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:  # which cancels the jobs that are left
        runner.get_loop().run_forever()


def _stop(loop: asyncio.AbstractEventLoop, thread: threading.Thread) -> None:
    _post(loop, loop.stop)
    if thread is not threading.current_thread():
        thread.join(_EXIT_SECONDS)  # a driver may crash if Python exits in the middle of a submit
