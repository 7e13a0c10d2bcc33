"""Reads ranges of files over HTTP, and resumes a broken transfer from the bytes that arrived."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from vocoloco.arrays import Bytes
from vocoloco.errors import CheckpointError, DownloadError
from vocoloco.weights.origin import OnBytes

RETRY_SECONDS = (0.2, 1.0, 3.0)


class Response(Protocol):
    status: int
    content_range: str

    async def read(self) -> Bytes:
        """The next piece of the body, or nothing at its end. Raises ConnectionError."""

    def close(self) -> None: ...


# Takes a URL and a Range header, which may be empty. Raises ConnectionError.
Fetch = Callable[[str, str], Awaitable[Response]]


@dataclass(frozen=True)
class RemoteFile:
    url: str
    size: int | None


class HttpSource:
    """`remedy` tells the user what to do instead when a download fails."""

    is_remote = True

    def __init__(self, name: str, files: Mapping[str, RemoteFile], fetch: Fetch, remedy: str) -> None:
        self._name = name
        self._files = files
        self._fetch = fetch
        self._remedy = remedy

    async def size(self, path: str) -> int | None:
        return self._files[path].size

    async def read(self, path: str, start: int, stop: int | None, on_bytes: OnBytes) -> Bytes:
        received = bytearray()
        failures = 0
        while True:
            before = len(received)
            try:
                await self._continue(path, start, stop, received, on_bytes)
            except ConnectionError as error:
                failures = 0 if len(received) > before else failures + 1
                if failures == len(RETRY_SECONDS):
                    raise self.unreachable(str(error)) from error
                await asyncio.sleep(RETRY_SECONDS[failures])
            else:
                return received

    def unreachable(self, reason: str) -> DownloadError:
        return DownloadError(f"Could not download {self._name} ({reason}). Check your connection, or {self._remedy}.")

    def refused(self, path: str, status: int) -> DownloadError:
        return DownloadError(
            f"The download of {self._name} was refused (HTTP {status} for {path}). "
            f"To use a copy that you have, {self._remedy}."
        )

    async def _continue(self, path: str, start: int, stop: int | None, received: bytearray, on_bytes: OnBytes) -> None:
        position = start + len(received)
        wanted = f"bytes={position}-{stop - 1 if stop else ''}" if position or stop else ""
        response = await self._fetch(self._files[path].url, wanted)
        try:
            self._check(path, response)
            unwanted = 0 if response.status == 206 else position  # a server may ignore Range
            while stop is None or start + len(received) < stop:
                piece = memoryview(await response.read())
                if not piece and stop is None:
                    return
                if not piece:
                    raise ConnectionError("the transfer ended early")
                fresh = piece[unwanted:][: stop and stop - start - len(received)]
                unwanted = max(0, unwanted - len(piece))
                received += fresh
                on_bytes(len(fresh))
        finally:
            response.close()

    def _check(self, path: str, response: Response) -> None:
        if response.status == 429 or response.status >= 500:
            raise ConnectionError(f"the server answered HTTP {response.status}")
        if response.status not in (200, 206):
            raise self.refused(path, response.status)
        length, expected = response.content_range.rpartition("/")[2], self._files[path].size
        if length.isdigit() and expected not in (None, int(length)):
            raise CheckpointError(
                f"The server's {path} of {self._name} has {length} bytes, not {expected}. Try again, or {self._remedy}."
            )
