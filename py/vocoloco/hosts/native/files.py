"""Where users' own files are kept."""

import os
from functools import partial
from pathlib import Path

import platformdirs

from vocoloco.studio.voices.library import TakenNameError, VoiceLibrary
from vocoloco.types.errors import StorageError, explaining
from vocoloco.types.safe_write import replacing
from vocoloco.types.voice import MAX_FILE_BYTES


def cache_directory() -> Path:
    return Path(os.environ.get("VOCOLOCO_CACHE") or platformdirs.user_cache_path("vocoloco", appauthor=False))


def voice_directory(given: str | os.PathLike[str] | None = None) -> Path:
    chosen = given or os.environ.get("VOCOLOCO_VOICES")
    return Path(chosen) if chosen else platformdirs.user_data_path("vocoloco", appauthor=False) / "voices"


def voice_library(given: str | os.PathLike[str] | None = None, *, only_adds: bool = False) -> VoiceLibrary:
    return VoiceLibrary(DiskFolder(voice_directory(given), only_adds=only_adds))


class DiskFolder:
    def __init__(self, path: Path, *, only_adds: bool = False) -> None:
        self._path = path
        self._only_adds = only_adds
        failure, remedy = f"Could not use the voices in {path}", "Give another folder with --voice-dir."
        self._explained = partial(explaining, StorageError, failure, remedy)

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
