"""Reads ranges of files over HTTP, and resumes a broken transfer from the bytes that arrived."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import CheckpointError, DownloadError
from vocoloco.weights.origin import OnBytes

log = logging.getLogger("vocoloco")

# Pauses, by how many tries in a row have brought no bytes. A server that has never answered is given up on soon.
RETRY_SECONDS = (0.2, 0.2, 0.5, 1)
# These outlast the hub's five-minute rate limit, whose headers a page may not read.
PATIENT_SECONDS = (0.2, 0.5, 2, 4, 8, 15, 30, 60, 60, 60, 60, 60)
_LINGER_SECONDS = 10
# A browser that does not slow down a response which is read late holds all of it in memory.
MAX_REQUEST_BYTES = 64_000_000


class Response(Protocol):
    status: int
    content_range: str
    was_redirected: bool

    async def read(self) -> Bytes:
        """The next piece of the body, or nothing at its end. Raises ConnectionError."""

    def close(self) -> None: ...


# Takes a URL and a Range header, which may be empty. Raises ConnectionError.
Fetch = Callable[[str, str], Awaitable[Response]]


@dataclass(frozen=True)
class RemoteFile:
    url: str
    size: int | None


class _WrongAnswerError(ConnectionError):
    """Worth asking again, but waiting will not mend it."""


@dataclass
class _Transfer:
    """A response whose next byte is the file's at `position`. It ends at `stop`, if that is known."""

    path: str
    response: Response
    position: int
    stop: int | None
    unread: Bytes = b""

    def reaches(self, path: str, start: int, stop: int | None) -> bool:
        is_long_enough = self.stop is None or (stop is not None and stop <= self.stop)
        return path == self.path and self.position <= start and is_long_enough

    async def read(self, start: int, stop: int | None) -> Bytes:
        """Some of a range, from its start. Nothing at the end of the body."""
        while piece := memoryview(self.unread or await self.response.read()):
            taken = piece[: stop and stop - self.position]
            wanted = taken[max(0, start - self.position) :]
            self.position, self.unread = self.position + len(taken), piece[len(taken) :]
            if wanted:
                return wanted
        return b""


class HttpSource:
    """`remedy` tells the user what to do instead when a download fails.

    A response with bytes to spare stays open for the next read. A checkpoint thus takes a few
    requests however small its reads are, and a server that ignores Range sends it only once.
    """

    is_remote = True

    def __init__(self, name: str, files: Mapping[str, RemoteFile], fetch: Fetch, remedy: str) -> None:
        self._name = name
        self._files = files
        self._fetch = fetch
        self._remedy = remedy
        self._is_patient = False
        self._spare: tuple[_Transfer, asyncio.TimerHandle] | None = None

    async def size(self, path: str) -> int | None:
        return self._files[path].size

    async def read(self, path: str, start: int, stop: int | None, on_bytes: OnBytes, until: int | None = None) -> Bytes:
        received = bytearray()
        failures = 0
        if (self._files[path].size or 0) > MAX_REQUEST_BYTES:
            stop = stop or self._files[path].size
        while True:
            before = len(received)
            limit = start + before + MAX_REQUEST_BYTES
            step_stop, request_stop = (end and min(end, limit) for end in (stop, until or stop))
            try:
                transfer = self._reuse(path, start + before, step_stop)
                transfer = transfer or await self._request(path, start + before, request_stop)
                await self._receive(transfer, start, step_stop, received, on_bytes)
            except ConnectionError as error:
                failures = 0 if len(received) > before else failures + 1
                await self._pause(failures, error)
            else:
                if step_stop == stop:
                    return received

    def unreachable(self, reason: str) -> DownloadError:
        return DownloadError(f"Could not download {self._name} ({reason}). Check your connection, or {self._remedy}.")

    def refused(self, path: str, status: int) -> DownloadError:
        return DownloadError(
            f"The download of {self._name} was refused (HTTP {status} for {path}). "
            f"To use a copy that you have, {self._remedy}."
        )

    async def _pause(self, failures: int, error: ConnectionError) -> None:
        pauses = PATIENT_SECONDS if self._is_patient and not isinstance(error, _WrongAnswerError) else RETRY_SECONDS
        if failures >= len(pauses):
            raise self.unreachable(str(error)) from error
        if pauses[failures] > 2:
            log.info("The download of %s is held up (%s). Trying again in %d s.", self._name, error, pauses[failures])
        await asyncio.sleep(pauses[failures])

    async def _request(self, path: str, start: int, stop: int | None) -> _Transfer:
        """Always asks the file's own address, since the one that it redirects to expires."""
        file = self._files[path]
        response = await self._fetch(file.url, f"bytes={start}-{stop - 1 if stop else ''}" if start or stop else "")
        try:
            self._check(path, start, response)
        except BaseException:
            response.close()
            raise
        is_ranged = response.status == 206
        return _Transfer(path, response, start if is_ranged else 0, (stop if is_ranged else None) or file.size)

    async def _receive(
        self, transfer: _Transfer, start: int, stop: int | None, received: bytearray, on_bytes: OnBytes
    ) -> None:
        try:
            while start + len(received) != stop and (piece := await transfer.read(start + len(received), stop)):
                received += piece
                self._is_patient = True
                on_bytes(len(piece))
            if stop not in (None, start + len(received)):
                raise _WrongAnswerError("the transfer ended early")
        except BaseException:
            transfer.response.close()
            raise
        self._close_spare()
        if stop in (None, transfer.stop):
            transfer.response.close()
        else:
            self._spare = transfer, asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._close_spare)

    def _reuse(self, path: str, start: int, stop: int | None) -> _Transfer | None:
        if self._spare is None or not self._spare[0].reaches(path, start, stop):
            return None
        (transfer, timer), self._spare = self._spare, None
        timer.cancel()
        return transfer

    def _close_spare(self) -> None:
        if self._spare:
            (transfer, timer), self._spare = self._spare, None
            timer.cancel()
            transfer.response.close()

    def _check(self, path: str, start: int, response: Response) -> None:
        self._is_patient |= response.status == 429
        if response.was_redirected and response.status in (403, 410):
            raise _WrongAnswerError(f"the address that it redirects to answered HTTP {response.status}")
        if response.status == 429 or response.status >= 500:
            raise ConnectionError(f"the server answered HTTP {response.status}")
        if response.status not in (200, 206):
            raise self.refused(path, response.status)
        # Another origin may hide this header.
        sent = response.content_range if response.status == 206 else ""
        if sent and not sent.startswith(f"bytes {start}-"):
            raise _WrongAnswerError("the server sent another range than was asked for")
        length, expected = response.content_range.rpartition("/")[2], self._files[path].size
        if length.isdigit() and expected not in (None, int(length)):
            raise CheckpointError(
                f"The server's {path} of {self._name} has {length} bytes, not {expected}. Try again, or {self._remedy}."
            )
