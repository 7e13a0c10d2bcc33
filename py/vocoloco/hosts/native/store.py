"""The Store protocol on a folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import StorageError


class DiskFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        with _explained(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            self._file = path.open("r+b")

    def size(self) -> int:
        return self._file.seek(0, os.SEEK_END)

    def read(self, offset: int, size: int) -> Bytes:
        with _explained(self._path):
            self._file.seek(offset)
            return self._file.read(size)

    def write(self, offset: int, data: Bytes) -> None:
        with _explained(self._path):
            self._file.seek(offset)
            self._file.write(data)

    def truncate(self, size: int) -> None:
        with _explained(self._path):
            self._file.truncate(size)

    def close(self) -> None:
        with _explained(self._path):
            self._file.close()


class DiskStore:
    def __init__(self, root: Path) -> None:
        self._root = root

    async def exists(self, folder: str, name: str) -> bool:
        return (self._root / folder / name).is_file()

    async def open(self, folder: str, name: str) -> DiskFile:
        return DiskFile(self._root / folder / name)

    async def remove(self, folder: str) -> None:
        shutil.rmtree(self._root / folder, ignore_errors=True)

    async def folders(self) -> list[str]:
        return [path.name for path in self._root.glob("*") if path.is_dir()]

    async def free_bytes(self) -> float:
        with _explained(self._root):
            self._root.mkdir(parents=True, exist_ok=True)
            return shutil.disk_usage(self._root).free


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Could not use {path} ({error.strerror}). Free some space, or set VOCOLOCO_CACHE to another folder."
        ) from error
