"""Answers the messages of web/vocoloco.js with the calls in calls/."""

import asyncio
import inspect
import json
import re
import traceback
from collections.abc import Awaitable, Callable, Iterator
from functools import cached_property
from typing import Any

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import AT_ONCE, BESIDE_OTHER_TABS
from vocoloco.hosts.browser.calls.device import DeviceCalls
from vocoloco.hosts.browser.calls.engine import EngineCalls
from vocoloco.hosts.browser.files import Scratch
from vocoloco.hosts.browser.host import BrowserHost
from vocoloco.hosts.browser.job import Job
from vocoloco.hosts.browser.store import OpfsStore
from vocoloco.hosts.browser.wheels import with_wheels
from vocoloco.types.errors import InputError, VocoLocoError


class Service:
    def __init__(self, post: Callable[[object], None], tab_turn: Any) -> None:
        self._post = post
        self._tab_turn = tab_turn  # web/worker/tab-turn.js
        self._host = BrowserHost()
        self._engine = AsyncEngine(self._host)
        self._scratch = Scratch(OpfsStore("scratch"))
        self._calls = EngineCalls(self._engine, self._scratch), DeviceCalls(self._host, self._engine)
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()

    def start(self, job_id: int, method: str, options: str, attachment: Any) -> None:
        job = Job(job_id, attachment, self._post)
        task = self._tasks[job_id] = asyncio.create_task(self._answer(job, method, options))
        task.add_done_callback(lambda _: self._tasks.pop(job_id))

    def cancel(self, job_id: int) -> None:
        if job_id in self._tasks:
            self._tasks[job_id].cancel()

    def give_way(self) -> None:
        """Another tab is about to use the GPU and the store."""
        self._engine.forget_models()

    def _groups(self) -> Iterator[object]:
        """The later ones are imported on demand, so that a page that only embeds the engine starts without them."""
        yield from self._calls
        yield from self._studio_calls
        from vocoloco.hosts.browser.calls.bench import BenchCalls  # noqa: PLC0415

        yield BenchCalls(self._engine)

    @cached_property
    def _studio_calls(self) -> tuple[object, ...]:
        from vocoloco.hosts.browser.calls.studio import studio_calls  # noqa: PLC0415

        return studio_calls(self._engine, self._scratch)

    async def _answer(self, job: Job, method: str, options: str) -> None:
        try:
            handler = next((getattr(group, method) for group in self._groups() if hasattr(group, method)), None)
            assert handler is not None, f"there is no call named {method}"
            arguments = _arguments(handler, json.loads(options))
            job.reply(result=await self._in_turn(job, method, lambda: handler(job, **arguments)))
        except VocoLocoError as error:
            job.reply(error={"name": _public_name(error), "message": str(error)})
        except Exception as error:  # the page must hear of it, whatever it is
            traceback.print_exc()
            job.reply(error={"name": "Error", "message": f"VocoLoco failed unexpectedly ({error!r}). Reload the page."})

    async def _in_turn(self, job: Job, method: str, call: Callable[[], Awaitable[object]]) -> object:
        if method in AT_ONCE:
            return await with_wheels(call)
        async with self._turn:
            try:
                if method not in BESIDE_OTHER_TABS:
                    await asyncio.shield(self._tab_turn.begin(job.id))
                    await self._host.refresh()
                return await with_wheels(call)
            finally:
                self._tab_turn.end()


def _arguments(handler: Callable[..., object], options: dict[str, Any]) -> dict[str, Any]:
    """JavaScript's options in snake case, without those that are null."""
    named = {re.sub("([A-Z])", r"_\1", name).lower(): value for name, value in options.items() if value is not None}
    accepted = inspect.signature(handler).parameters.values()
    unknown = named.keys() - ({parameter.name for parameter in accepted} - {"job", "_job"})
    if unknown and not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted):
        raise InputError(f"Unknown option {min(unknown)!r}. Check its spelling against docs/reference/libraries.md.")
    return named


def _public_name(error: VocoLocoError) -> str:
    return next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == VocoLocoError.__module__)
