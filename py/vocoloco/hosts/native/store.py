"""What the engine keeps on the disk: the Store protocol on a folder, and a job's scratch file."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from vocoloco.audio.pcm_file import PcmFile
from vocoloco.storage.store import PythonFile
from vocoloco.types.errors import StorageError, explaining


class DiskStore:
    def __init__(self, root: Path) -> None:
        self._root = root

    async def exists(self, folder: str, name: str) -> bool:
        return (self._root / folder / name).is_file()

    async def open(self, folder: str, name: str) -> PythonFile:
        path = self._root / folder / name
        with _explained(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            return PythonFile(path.open("r+b"), partial(_explained, path))

    async def remove(self, folder: str) -> None:
        shutil.rmtree(self._root / folder, ignore_errors=True)

    async def folders(self) -> list[str]:
        return [path.name for path in self._root.glob("*") if path.is_dir()]

    async def free_bytes(self) -> float:
        with _explained(self._root):
            self._root.mkdir(parents=True, exist_ok=True)
            return shutil.disk_usage(self._root).free


@contextmanager
def scratch_pcm_file() -> Iterator[PcmFile]:
    """A recording for one job, in a file that has no name and so cannot be left behind."""
    failure, remedy = "Could not keep the recording in a temporary file", "Free some space, or set TMPDIR."
    with tempfile.TemporaryFile() as file:
        yield PcmFile(PythonFile(file, partial(explaining, StorageError, failure, remedy)))


def _explained(path: Path) -> AbstractContextManager[None]:
    remedy = "Free some space, or set VOCOLOCO_CACHE to another folder."
    return explaining(StorageError, f"Could not use {path}", remedy)
