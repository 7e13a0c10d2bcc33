"""The Store protocol on the browser's origin private file system (OPFS)."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from typing import Any, TypeVar
from uuid import uuid4

import js
import vocoloco_bridge as bridge
from pyodide.ffi import JsException

from vocoloco.hosts.browser.interop import ignoring, is_named, translated
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import StorageError

Result = TypeVar("Result")

_ROOTS = ("models", "voices", "projects", "scratch")
# The standard's name, and WebKit's: see createSyncAccessHandle in its FileSystemStorageHandle.cpp.
_LOCKED = ("NoModificationAllowedError", "InvalidStateError")
# A reloaded page's old worker keeps its files locked for a moment.
_LOCK_WAITS_SECONDS = (0.05, 0.2, 0.5, 1, 2)


class _NoStorageError(StorageError):
    def __init__(self) -> None:
        super().__init__(
            "This window cannot store files, so it cannot keep a model. A private window is the usual cause: "
            "open VocoLoco in an ordinary one, in a current browser, and allow it to keep site data."
        )


class _FullError(StorageError):
    def __init__(self) -> None:
        super().__init__(
            "The browser's storage is full. Remove a model or a project, free some disk space or leave private "
            "browsing. What was saved so far is kept, and the job will resume."
        )


class _LockedError(StorageError):
    def __init__(self) -> None:
        super().__init__("Another tab is using these files. Let it finish or close it, and try again.")


def storage_failure(error: Any) -> StorageError:
    if is_named(error, _LOCKED[0]):  # once a file is open, WebKit's name means a failed disk
        return _LockedError()
    if is_named(error, "QuotaExceededError"):
        return _FullError()
    return StorageError(f"The browser's storage failed ({error.message}). Leave private browsing, or free some space.")


class OpfsFile:
    """A file has one handle at most, so those who have it open at the same time share this."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self.users = 0

    def size(self) -> int:
        with translated(storage_failure):
            return int(self._handle.getSize())

    def read(self, offset: int, size: int) -> Bytes:
        data, done = memoryview(bytearray(size)), 0
        with translated(storage_failure):
            while done < size and (count := bridge.readFile(self._handle, offset + done, data[done:])):
                done += count
        return data[:done]

    def write(self, offset: int, data: Bytes) -> None:
        done = 0
        with translated(storage_failure):
            while done < len(data):
                count = bridge.writeFile(self._handle, offset + done, memoryview(data)[done:])
                if not 0 < count <= len(data) - done:
                    raise _FullError
                done += count

    def truncate(self, size: int) -> None:
        with translated(storage_failure):
            self._handle.truncate(size)

    def close(self) -> None:
        self.users -= 1
        if self.users > 0:
            return
        with translated(storage_failure):
            try:
                self._handle.flush()
            finally:
                self._handle.close()


class OpfsStore:
    def __init__(self, root: str) -> None:
        assert root in _ROOTS
        self._root = root
        self._open: dict[tuple[str, str], OpfsFile] = {}
        self._opening = asyncio.Lock()

    async def probe(self) -> str | None:
        """Why nothing can be stored, if a real write fails. Private windows fail with misleading messages."""
        folder = f"@probe-{uuid4().hex}"
        try:
            # A full disk is no reason to give up on the window: removing a model mends it.
            with suppress(_FullError), closing(await self.open(folder, "probe")) as file:
                file.write(0, b"probe")
            await self.remove(folder)
        except StorageError as error:
            return str(error)
        return None

    async def exists(self, folder: str, name: str) -> bool:
        with suppress(_NoStorageError), translated(storage_failure), ignoring("NotFoundError"):
            await (await (await root_folder(self._root)).getDirectoryHandle(folder)).getFileHandle(name)
            return True
        return False

    async def open(self, folder: str, name: str) -> OpfsFile:
        # Shielded: a handle that opened after a cancellation would keep its file locked.
        opening = asyncio.ensure_future(self._join(folder, name))
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            opening.add_done_callback(_close_unwanted)
            raise

    async def remove(self, folder: str) -> None:
        with translated(storage_failure):
            await _remove(await root_folder(self._root), folder)

    async def folders(self) -> list[str]:
        with translated(storage_failure):
            return [name async for name in (await root_folder(self._root)).keys()]  # noqa: SIM118 (it is no dict)

    async def handle(self, folder: str, name: str) -> Any:
        """JavaScript's, of a file that is made if it is missing."""
        with translated(storage_failure):
            directory = await (await root_folder(self._root)).getDirectoryHandle(folder, create=True)
            return await directory.getFileHandle(name, create=True)

    async def free_bytes(self) -> float:
        with translated(storage_failure):
            estimate = await js.navigator.storage.estimate()
        return float(estimate.quota - estimate.usage)

    async def sizes(self) -> dict[str, int]:
        """The bytes in each folder."""
        found: dict[str, int] = {}
        with suppress(StorageError), translated(storage_failure):
            async for folder in (await root_folder(self._root)).values():
                found[folder.name] = 0
                with suppress(JsException):  # another tab is changing it
                    async for file in folder.values():
                        found[folder.name] += int((await file.getFile()).size)
        return found

    async def _join(self, folder: str, name: str) -> OpfsFile:
        async with self._opening:
            self._open = {path: file for path, file in self._open.items() if file.users}
            if (folder, name) not in self._open:
                handle = await self.handle(folder, name)
                self._open[folder, name] = OpfsFile(await _once_unlocked(handle.createSyncAccessHandle))
            file = self._open[folder, name]
            file.users += 1
            return file


def _close_unwanted(opening: asyncio.Future[OpfsFile]) -> None:
    if opening.exception() is None:
        opening.result().close()


async def root_folder(name: str) -> Any:
    return await (await _origin()).getDirectoryHandle(name, create=True)


async def erase_everything() -> list[str]:
    """Only our own folders, since other apps may share the origin. Gives those that could not be removed."""
    left = []
    for name in _ROOTS:
        try:
            await _remove(await _origin(), name)
        except _NoStorageError:
            break
        except StorageError:
            left.append(name)
    return left


async def _origin() -> Any:
    try:
        return await js.navigator.storage.getDirectory()
    except (JsException, AttributeError) as error:
        raise _NoStorageError from error


async def _remove(folder: Any, name: str) -> None:
    async def remove() -> None:
        with ignoring("NotFoundError"):
            await folder.removeEntry(name, recursive=True)

    await _once_unlocked(remove)


async def _once_unlocked(use: Callable[[], Awaitable[Result]]) -> Result:
    with translated(storage_failure):
        for seconds in _LOCK_WAITS_SECONDS:
            with ignoring(*_LOCKED):
                return await use()
            await asyncio.sleep(seconds)
        with ignoring(*_LOCKED):
            return await use()
    raise _LockedError
