"""The Store protocol on the browser's origin private file system (OPFS)."""

import asyncio
from typing import Any

import js
import vocoloco_bridge as bridge

from vocoloco.arrays import Bytes
from vocoloco.errors import StorageError
from vocoloco.hosts.browser.interop import ignoring, translated

_LOCKED = "NoModificationAllowedError"
# A reloaded page's old worker keeps its files locked for a moment.
_LOCK_WAITS_SECONDS = (0.05, 0.2, 0.5, 1, 2)


def _failure(error: Any) -> StorageError:
    if error.name == _LOCKED:
        return StorageError("Another tab is using this model's files. Let it finish or close it, and try again.")
    if error.name == "QuotaExceededError":
        return StorageError("The browser's storage is full. Free some disk space: the download will then resume.")
    return StorageError(f"The browser's storage failed ({error.message}). Leave private browsing, or free some space.")


class OpfsFile:
    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def size(self) -> int:
        with translated(_failure):
            return int(self._handle.getSize())

    def read(self, offset: int, size: int) -> Bytes:
        data, done = memoryview(bytearray(size)), 0
        with translated(_failure):
            while done < size and (count := bridge.readFile(self._handle, offset + done, data[done:])):
                done += count
        return data[:done]

    def write(self, offset: int, data: Bytes) -> None:
        done = 0
        with translated(_failure):
            while done < len(data):
                count = bridge.writeFile(self._handle, offset + done, memoryview(data)[done:])
                if not 0 < count <= len(data) - done:
                    raise StorageError(
                        "The browser's storage is full. Free some disk space, or leave private browsing."
                    )
                done += count

    def truncate(self, size: int) -> None:
        with translated(_failure):
            self._handle.truncate(size)

    def close(self) -> None:
        with translated(_failure):
            try:
                self._handle.flush()
            finally:
                self._handle.close()


class OpfsStore:
    async def exists(self, folder: str, name: str) -> bool:
        with translated(_failure), ignoring("NotFoundError"):
            await (await (await _models()).getDirectoryHandle(folder)).getFileHandle(name)
            return True
        return False

    async def open(self, folder: str, name: str) -> OpfsFile:
        # Shielded: a handle that opened after a cancellation would keep its file locked.
        opening = asyncio.ensure_future(_open(folder, name))
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            opening.add_done_callback(_close_unwanted)
            raise

    async def remove(self, folder: str) -> None:
        with translated(_failure), ignoring("NotFoundError"):
            await (await _models()).removeEntry(folder, recursive=True)


def _close_unwanted(opening: asyncio.Future[OpfsFile]) -> None:
    if opening.exception() is None:
        opening.result().close()


async def _models() -> Any:
    return await (await js.navigator.storage.getDirectory()).getDirectoryHandle("models", create=True)


async def _open(folder: str, name: str) -> OpfsFile:
    with translated(_failure):
        file = await (await (await _models()).getDirectoryHandle(folder, create=True)).getFileHandle(name, create=True)
        for seconds in _LOCK_WAITS_SECONDS:
            with ignoring(_LOCKED):
                return OpfsFile(await file.createSyncAccessHandle())
            await asyncio.sleep(seconds)
        return OpfsFile(await file.createSyncAccessHandle())
