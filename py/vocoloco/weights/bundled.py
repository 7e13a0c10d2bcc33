"""The files of a model that comes with the app. It is converted in memory, so it takes none of the user's storage."""

from collections.abc import Awaitable, Callable

from vocoloco.storage.memory import MemoryStore
from vocoloco.types.arrays import Bytes
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import BUNDLED
from vocoloco.weights.files import ModelFiles
from vocoloco.weights.origin import OnBytes, Origin

ReadAsset = Callable[[str], Awaitable[bytes]]


def bundled_files(name: str, read_asset: ReadAsset) -> ModelFiles:
    return ModelFiles(Origin(name, name, (BUNDLED[name],), _Asset(read_asset), name, ""), MemoryStore(), ignore)


class _Asset:
    is_remote = False

    def __init__(self, read_asset: ReadAsset) -> None:
        self._read_asset, self._content = read_asset, b""

    async def size(self, path: str) -> int:
        self._content = self._content or await self._read_asset(path)
        return len(self._content)

    async def read(self, path: str, start: int, stop: int | None, on_bytes: OnBytes, until: int | None = None) -> Bytes:
        return self._content[start : stop or await self.size(path)]
