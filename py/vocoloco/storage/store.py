"""What a host's file storage must offer, and small checksummed documents on top of it."""

import gzip
import os
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from typing import IO, Protocol

from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import StorageError


class ByteFile(Protocol):
    """Every method raises StorageError when the disk fails."""

    def size(self) -> int: ...

    def read(self, offset: int, size: int) -> Bytes:
        """Short only at the end of the file."""

    def write(self, offset: int, data: Bytes) -> None: ...


class StoredFile(ByteFile, Protocol):
    def truncate(self, size: int) -> None: ...

    def close(self) -> None:
        """Flushes too."""


@dataclass(frozen=True)
class PythonFile:
    """A StoredFile on a file object. `explained` turns the OSErrors within it into StorageErrors."""

    file: IO[bytes]
    explained: Callable[[], AbstractContextManager[None]] = nullcontext

    def size(self) -> int:
        return self.file.seek(0, os.SEEK_END)

    def read(self, offset: int, size: int) -> Bytes:
        with self.explained():
            self.file.seek(offset)
            return self.file.read(size)

    def write(self, offset: int, data: Bytes) -> None:
        with self.explained():
            self.file.seek(offset)
            self.file.write(data)
            self.file.flush()  # so that a full disk is found here

    def truncate(self, size: int) -> None:
        with self.explained():
            self.file.truncate(size)

    def close(self) -> None:
        with self.explained():
            self.file.close()


class Store(Protocol):
    async def exists(self, folder: str, name: str) -> bool: ...

    async def open(self, folder: str, name: str) -> StoredFile:
        """Creates the folder and the file if they are missing."""

    async def remove(self, folder: str) -> None: ...

    async def folders(self) -> list[str]: ...

    async def free_bytes(self) -> float:
        """Only a hint: a write may fail before this is used up."""


async def require_room(store: Store, name: str, needed: int) -> None:
    if needed > (free := await store.free_bytes()):
        raise StorageError(
            f"{name} needs {describe_bytes(needed)} more storage, and {describe_bytes(free)} is free. "
            "Remove a model or free some disk space, and it will resume."
        )


async def read_document(store: Store, folder: str, path: str) -> bytes | None:
    """None if the document is missing, partial or damaged. gzip supplies the checksum."""
    if not await store.exists(folder, _file_name(path)):
        return None
    with closing(await store.open(folder, _file_name(path))) as file:
        packed = file.read(0, file.size())
    try:
        return gzip.decompress(packed) if packed else None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return None


async def write_document(store: Store, folder: str, path: str, content: Bytes) -> None:
    packed = gzip.compress(content, compresslevel=1, mtime=0)
    with closing(await store.open(folder, _file_name(path))) as file:
        file.write(0, packed)
        file.truncate(len(packed))


def _file_name(path: str) -> str:
    return path.replace("/", "--") + ".gz"


def describe_bytes(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
