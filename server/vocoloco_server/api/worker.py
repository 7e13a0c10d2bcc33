"""The one GPU worker, and the bounded queue in front of it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Collection
from contextlib import aclosing, asynccontextmanager
from math import ceil
from time import perf_counter
from typing import TypeVar

from starlette.datastructures import UploadFile

from vocoloco.engine.async_engine import AsyncEngine, Host
from vocoloco.hosts.native.engine_thread import EngineThread, Relay
from vocoloco.types.progress import OnProgress
from vocoloco_server.api.errors import ApiError
from vocoloco_server.api.exchange import Exchange
from vocoloco_server.api.fields import MAX_JSON_BYTES, MAX_UPLOAD_BYTES, Fields, read_form, read_json

Result = TypeVar("Result")

# OpenAI's clients ignore a longer Retry-After.
_LONGEST_RETRY_SECONDS = 60
# Finished answers that their clients have yet to read. Ten minutes of raw speech is 29 MB.
_MAX_UNREAD = 32


class Worker:
    """Only code that it runs may touch `engine`. The server's own loop just counts places and passes bytes on."""

    def __init__(self, host: Host, max_queue: int) -> None:
        self.engine = AsyncEngine(host)
        self._thread = EngineThread()
        self._turn = asyncio.Lock()
        self._capacity = max_queue + 1
        self._admitted: set[Exchange] = set()  # until the job ends
        self._open: set[Exchange] = set()  # until the answer has been sent
        self._typical_seconds = 1.0

    async def admit_json(self, exchange: Exchange, known: Collection[str]) -> Fields:
        return Fields(await read_json(self._admit(exchange, MAX_JSON_BYTES)), known)

    async def admit_form(self, exchange: Exchange, known: Collection[str]) -> Fields:
        values = await read_form(exchange.request.headers, self._admit(exchange, MAX_UPLOAD_BYTES))
        for value in values.values():
            if isinstance(value, UploadFile):  # closed by the worker, which may be reading it
                exchange.cleanup.callback(self._thread.call_soon, value.file.close)
        return Fields(values, known)

    async def ask(self, question: Callable[[], Awaitable[Result]]) -> Result:
        """Something quick. It is answered between the running job's submits, so bad input does not wait its turn."""

        async def job(_relay: Relay) -> AsyncGenerator[Result]:
            yield await question()

        (answer,) = [answer async for answer in self._thread.awaiting(job)]
        return answer

    def run(self, exchange: Exchange, chunks: AsyncGenerator[bytes]) -> AsyncGenerator[bytes]:
        """The place is free as soon as the job ends, however slowly its client reads."""
        loop = asyncio.get_running_loop()

        async def job(_relay: Relay) -> AsyncGenerator[bytes]:
            async with aclosing(chunks):
                async for chunk in chunks:
                    yield chunk
            loop.call_soon_threadsafe(self._admitted.discard, exchange)

        return self._thread.awaiting(job)

    @asynccontextmanager
    async def turn(self, exchange: Exchange) -> AsyncIterator[OnProgress]:
        """For a job, around all of its use of the GPU. Gives the progress callback that times its stages."""
        exchange.record.lap("check")
        async with self._turn:
            exchange.record.lap("queue")
            start = perf_counter()
            yield lambda progress: exchange.record.lap(progress.stage)
            self._typical_seconds += (perf_counter() - start - self._typical_seconds) / 4

    def _admit(self, exchange: Exchange, max_bytes: int) -> AsyncGenerator[bytes, None]:
        """Takes a place before any of the body is read, so the queue also bounds the uploads in progress."""
        body = exchange.body(max_bytes)
        if len(self._admitted) >= self._capacity or len(self._open - self._admitted) >= _MAX_UNREAD:
            seconds = min(ceil(self._typical_seconds), _LONGEST_RETRY_SECONDS)
            message = f"The server's queue is full. Try again in {seconds} s."
            raise ApiError(503, "queue_full", message, headers={"Retry-After": str(seconds)})
        for exchanges in (self._admitted, self._open):
            exchanges.add(exchange)
            exchange.cleanup.callback(exchanges.discard, exchange)
        return body
