"""Where users' own files are kept, and writing them so that none is ever half there."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import platformdirs

from vocoloco.errors import StorageError
from vocoloco.models.voice import MAX_FILE_BYTES
from vocoloco.studio.voices import TakenNameError, VoiceLibrary


def cache_directory() -> Path:
    return Path(os.environ.get("VOCOLOCO_CACHE") or platformdirs.user_cache_path("vocoloco", appauthor=False))


def voice_directory(given: str | os.PathLike[str] | None = None) -> Path:
    chosen = given or os.environ.get("VOCOLOCO_VOICES")
    return Path(chosen) if chosen else platformdirs.user_data_path("vocoloco", appauthor=False) / "voices"


def voice_library(given: str | os.PathLike[str] | None = None) -> VoiceLibrary:
    return VoiceLibrary(DiskFolder(voice_directory(given)))


@contextmanager
def replacing(path: Path, *, must_be_new: bool = False) -> Iterator[BinaryIO]:
    """A seekable file that becomes `path` if the block succeeds. Until then, what was there stays."""
    if path.exists() and not path.is_file():  # a pipe or a device
        with tempfile.TemporaryFile() as scratch, path.open("wb") as target:
            yield cast(BinaryIO, scratch)
            scratch.seek(0)
            shutil.copyfileobj(scratch, target)
        return
    path = path.resolve()
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("x+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not (must_be_new and _linked(partial, path)):
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _linked(file: Path, path: Path) -> bool:
    """Unlike a rename, this raises FileExistsError if another process got there first."""
    try:
        path.hardlink_to(file)
    except FileExistsError:
        raise
    except OSError:  # some file systems have no links
        return False
    return True


class DiskFolder:
    def __init__(self, path: Path, *, only_adds: bool = False) -> None:
        self._path = path
        self._only_adds = only_adds

    async def names(self) -> list[str]:
        with self._explained():
            return [file.name for file in self._path.iterdir()] if self._path.exists() else []

    async def read(self, name: str) -> bytes:
        with self._explained(), (self._path / name).open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)

    async def write(self, name: str, content: bytes) -> None:
        with self._explained():
            self._path.mkdir(parents=True, exist_ok=True)
            try:
                with replacing(self._path / name, must_be_new=self._only_adds) as file:
                    file.write(content)
            except FileExistsError as error:
                raise TakenNameError(f"{name} has just been added by someone else. Choose another name.") from error

    async def remove(self, name: str) -> None:
        with self._explained():
            (self._path / name).unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(
                f"Could not use the voices in {self._path} ({error.strerror}). Give another folder with --voice-dir."
            ) from error
