"""The user's files in a browser: those that they pick, their voices, and those that they are about to save."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated, Any, BinaryIO, TypedDict

import js

from vocoloco.hosts.browser.interop import InTypeScript, ignoring, to_javascript, translated
from vocoloco.hosts.browser.store import OpfsStore, root_folder, storage_failure
from vocoloco.storage.store import StoredFile, describe_bytes
from vocoloco.studio.projects.files import as_stream
from vocoloco.studio.projects.journal import opened
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import InputError, StorageError

# Long enough to press the link, and for the browser to copy a large file.
_DOWNLOAD_SECONDS = 3600
_CONTENT = "content"


async def read_blob(blob: Any, max_bytes: int) -> bytes:
    if blob.size > max_bytes:
        raise InputError(f"{getattr(blob, 'name', 'That')} is over {describe_bytes(max_bytes)}. Choose a smaller file.")
    with translated(_unreadable):
        return bytes((await blob.arrayBuffer()).to_bytes())


class BlobFile:
    """A picked file of any size, read a piece at a time."""

    def __init__(self, blob: Any) -> None:
        self._blob = blob

    def size(self) -> int:
        return int(self._blob.size)

    def read(self, offset: int, size: int) -> Bytes:
        with translated(_unreadable):
            return bytes(js.FileReaderSync.new().readAsArrayBuffer(self._blob.slice(offset, offset + size)).to_bytes())

    def write(self, offset: int, data: Bytes) -> None:
        raise OSError("a picked file is only read")


class OpfsFolder:
    """The Folder protocol. The browser swaps a file's new content in when its writer closes."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def _folder(self) -> AsyncIterator[Any]:
        """One use at a time, since listing or reading fails if a file is swapped meanwhile."""
        async with self._lock:
            with translated(storage_failure):
                yield await root_folder(self._name)

    async def names(self) -> list[str]:
        """An empty file is one whose first writer never closed."""
        async with self._folder() as folder:
            files = [file async for file in folder.values()]
            return [file.name for file in files if file.kind == "file" and (await file.getFile()).size]

    async def read(self, name: str) -> bytes:
        async with self._folder() as folder:
            file = await (await folder.getFileHandle(name)).getFile()
            return bytes((await file.arrayBuffer()).to_bytes())

    async def write(self, name: str, content: bytes) -> None:
        async with self._folder() as folder:
            writer = await (await folder.getFileHandle(name, create=True)).createWritable()
            await writer.write(to_javascript(memoryview(content)))
            await writer.close()

    async def remove(self, name: str) -> None:
        async with self._folder() as folder:
            with ignoring("NotFoundError"):
                await folder.removeEntry(name)


class Offer(TypedDict):
    """A file for the page to save."""

    name: str
    content: Annotated[object, InTypeScript("BlobPart")]


class Scratch:
    """Files that may be too large for memory, and are not kept."""

    def __init__(self, store: OpfsStore) -> None:
        self.store = store

    @asynccontextmanager
    async def temporary(self) -> AsyncIterator[StoredFile]:
        folder = _new_folder()
        try:
            async with opened(self.store, folder, _CONTENT) as file:
                yield file
        finally:
            await self.store.remove(folder)

    @asynccontextmanager
    async def download(self, name: str, offers: list[Offer]) -> AsyncIterator[BinaryIO]:
        """The file joins `offers` once it is closed. Its content stays on the disk."""
        folder = _new_folder()
        try:
            async with opened(self.store, folder, _CONTENT) as file:
                yield as_stream(file)
        except BaseException:
            await self.store.remove(folder)
            raise
        with translated(storage_failure):
            offers.append({"name": name, "content": await (await self.store.handle(folder, _CONTENT)).getFile()})

    async def tidy(self, *, everything: bool = False) -> None:
        for folder in await self.store.folders():
            if everything or time.time() > int(folder.partition("-")[0]) + _DOWNLOAD_SECONDS:
                with suppress(StorageError):  # it is being written
                    await self.store.remove(folder)


def _new_folder() -> str:
    return f"{int(time.time())}-{secrets.token_hex(4)}"


def _unreadable(error: Any) -> InputError:
    return InputError(f"That file could not be read ({error.message}). Choose it again.")
