"""A Store that lasts as long as it is referred to."""

from io import BytesIO
from math import inf

from vocoloco.storage.store import PythonFile, StoredFile


class MemoryStore:
    def __init__(self) -> None:
        self._folders: dict[str, dict[str, StoredFile]] = {}

    async def exists(self, folder: str, name: str) -> bool:
        return name in self._folders.get(folder, {})

    async def open(self, folder: str, name: str) -> StoredFile:
        return self._folders.setdefault(folder, {}).setdefault(name, _KeptOpen(BytesIO()))

    async def remove(self, folder: str) -> None:
        self._folders.pop(folder, None)

    async def folders(self) -> list[str]:
        return list(self._folders)

    async def free_bytes(self) -> float:
        return inf


class _KeptOpen(PythonFile):
    def close(self) -> None:
        pass
