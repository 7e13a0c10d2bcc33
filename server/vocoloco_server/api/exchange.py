"""One request: reading it within limits, noticing that its client has gone, answering it, and its line in the log."""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import dataclass
from time import perf_counter

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from vocoloco_server.api.errors import ApiError, explained

EVENT_STREAM = "text/event-stream"
# An upload holds a place in the queue, so it may neither stall nor trickle.
_UPLOAD_PATIENCE_SECONDS = 30
_SLOWEST_BYTES_PER_SECOND = 10_000
# An answer holds only memory, and a player that has filled its buffer may stop reading for minutes.
_READING_PATIENCE_SECONDS = 600
_LAST_WORD_SECONDS = 1
_SEND_BYTES = 1 << 16


@dataclass(frozen=True)
class Reply:
    """The output of a job. Nothing is sent before the first chunk, so an early failure has its proper status."""

    media_type: str
    chunks: AsyncGenerator[bytes]
    status: int = 200
    is_streamed: bool = False


def event(fields: object) -> bytes:
    return f"data: {json.dumps(fields)}\n\n".encode()


class Record:
    """What the log says of a request. It never holds a string that the client chose."""

    def __init__(self) -> None:
        self.route, self.status = "-", "-"
        self.facts: dict[str, str] = {}
        self._seconds: dict[str, float] = {}
        self._start = self._last = perf_counter()

    def lap(self, stage: str) -> None:
        """Counts the time since the last lap towards a stage."""
        self._last, last = perf_counter(), self._last
        self._seconds[stage] = self._seconds.get(stage, 0) + self._last - last

    def mark(self, moment: str) -> None:
        self.facts[moment] = f"{perf_counter() - self._start:.3f}"

    def line(self) -> str:
        self.mark("total")
        fields = {stage: f"{seconds:.3f}" for stage, seconds in self._seconds.copy().items()} | self.facts
        return " ".join([self.route, self.status, *(f"{name}={value}" for name, value in fields.items())])


class Exchange:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.request = Request(scope, receive)
        self.record = Record()
        # What must be let go when the request ends, however it does.
        self.cleanup = AsyncExitStack()
        self._send = send
        self._is_read = asyncio.Event()
        self._media_type: str | None = None
        self._is_answered = False

    def body(self, max_bytes: int) -> AsyncGenerator[bytes, None]:
        """Refuses a body that is declared too large at once, and any other as soon as it turns out to be."""
        size = f"{max_bytes // 10**6} MB" if max_bytes >= 10**6 else f"{max_bytes // 1000} kB"
        too_large = ApiError(413, "request_too_large", f"This route takes at most {size}. Send less at a time.")
        if int(self.request.headers.get("content-length", 0)) > max_bytes:
            raise too_large

        async def pieces() -> AsyncGenerator[bytes, None]:
            stream, received, start = self.request.stream(), 0, perf_counter()
            while True:
                earned = start + received / _SLOWEST_BYTES_PER_SECOND - perf_counter()
                try:
                    async with asyncio.timeout(_UPLOAD_PATIENCE_SECONDS + min(0, earned)):
                        piece = await anext(stream, None)
                except TimeoutError:
                    raise ApiError(408, "request_timeout", "The request arrived too slowly. Send it again.") from None
                if piece is None:
                    break
                if (received := received + len(piece)) > max_bytes:
                    raise too_large
                yield piece
            self.record.lap("upload")
            self._is_read.set()

        return pieces()

    async def answer(self, reply: Awaitable[Response | Reply]) -> None:
        """Cancels the work if the client leaves first."""
        try:
            async with self.cleanup, asyncio.TaskGroup() as group:
                work = group.create_task(self._answer(reply))
                watch = group.create_task(self._wait_for_departure())
                await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
                watch.cancel()
                if not self._is_answered and work.cancel():
                    self.record.facts["ended"] = "disconnected"
        except asyncio.CancelledError:  # which uvicorn does only when it stops
            message = "The server is stopping. Try again, or try another replica."
            await self._fail(ApiError(503, "shutting_down", message, headers={"Retry-After": "1"}))

    async def _wait_for_departure(self) -> None:
        await self._is_read.wait()  # until then, whoever reads the body hears of it
        while (await self.request.receive())["type"] != "http.disconnect":
            pass

    async def _answer(self, reply: Awaitable[Response | Reply]) -> None:
        try:
            answer = await reply
            await (self._send_reply(answer) if isinstance(answer, Reply) else self._send_response(answer))
        except ClientDisconnect:
            self.record.facts["ended"] = "disconnected"
        except Exception as error:
            await self._fail(explained(error))

    async def _fail(self, failure: ApiError) -> None:
        """A stream that has begun is left without its last chunk, so no client can take what it has for the whole."""
        self.record.facts["ended"] = failure.code
        if self._media_type == EVENT_STREAM:
            with suppress(ClientDisconnect):
                await self._send_chunk(event({"type": "error", **failure.body()}), _LAST_WORD_SECONDS)
        elif self._media_type is None and not self._is_answered:
            await self._send_response(failure.response())

    async def _send_response(self, response: Response) -> None:
        self.record.status, self._is_answered = str(response.status_code), True
        await response(self.request.scope, self.request.receive, self._send)

    async def _send_reply(self, reply: Reply) -> None:
        async with aclosing(reply.chunks) as chunks:
            chunk: bytes | None = await anext(chunks)
            self.record.mark("first_byte")
            if not reply.is_streamed:
                whole = b"".join([chunk or b"", *[later async for later in chunks]])
                return await self._send_response(Response(whole, reply.status, media_type=reply.media_type))
            self.record.status, self._media_type = str(reply.status), reply.media_type
            # The second header keeps nginx from holding the stream back.
            headers = [(b"content-type", reply.media_type.encode()), (b"x-accel-buffering", b"no")]
            await self._send({"type": "http.response.start", "status": reply.status, "headers": headers})
            while chunk is not None:
                await self._send_chunk(chunk)
                chunk = await anext(chunks, None)
        self._is_answered = True
        return await self._send_in_time({"type": "http.response.body"})

    async def _send_chunk(self, chunk: bytes, seconds: float = _READING_PATIENCE_SECONDS) -> None:
        for start in range(0, len(chunk), _SEND_BYTES):
            piece = chunk[start : start + _SEND_BYTES]
            await self._send_in_time({"type": "http.response.body", "body": piece, "more_body": True}, seconds)

    async def _send_in_time(self, message: Message, seconds: float = _READING_PATIENCE_SECONDS) -> None:
        try:
            async with asyncio.timeout(seconds):
                await self._send(message)
        except TimeoutError:
            raise ClientDisconnect from None
