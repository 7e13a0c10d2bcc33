"""Updates an exported site in a folder that may also hold the user's own files.

A ledger has the hash of every file that an export wrote. Only a file that still has that content is
ever replaced or deleted. See docs/reference/formats.md.
"""

import hashlib
import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Self

from vocoloco.types.errors import InputError, explaining

FORMAT_VERSION = 1
LEDGER = "vocoloco-export.json"
# A cache may go on serving the last index.html for a while, so the build that it names stays too.
_BUILDS_KEPT = 2

Hashes = dict[str, list[str]]


class SiteFolder:
    """`add` only stages a file. Nothing that a visitor could see changes before `commit`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._builds, self._earlier = _read_ledger(root / LEDGER)
        self._added: Hashes = {}
        self._staged: dict[str, Path] = {}
        self._size = 0

    def __enter__(self) -> Self:
        with explaining(InputError, f"Cannot export to {self._root}", "Give a folder that you may write to."):
            self._root.mkdir(parents=True, exist_ok=True)
            # Inside the site, because a file can be renamed into place only within one file system.
            self._staging = Path(tempfile.mkdtemp(prefix=".vocoloco-", dir=self._root))
        return self

    def __exit__(self, *_error: object) -> None:
        shutil.rmtree(self._staging)

    def add(self, path: str, content: bytes) -> None:
        if path in self._added:
            return
        self._require_free(path)
        self._added[path] = [hashlib.sha256(content).hexdigest()]
        self._size += len(content)
        if self._hash_on_disk(path) not in self._added[path]:
            self._staged[path] = self._staging / str(len(self._staged))
            self._staged[path].write_bytes(content)

    def commit(self, build: str) -> int:
        """Puts the files in place, in the order they were added, and returns their size."""
        for path in self._staged:
            self._require_free(path)  # converting a model may have taken minutes
        builds = list(dict.fromkeys([build, *self._builds]))[:_BUILDS_KEPT]
        # First the ledger owns both versions of each file, so that an interrupted export can simply be run again.
        either = {path: [*self._earlier.get(path, []), *hashes] for path, hashes in self._added.items()}
        self._write_ledger(builds, self._earlier | either)
        for path, staged in self._staged.items():
            (self._root / path).parent.mkdir(parents=True, exist_ok=True)
            staged.replace(self._root / path)

        kept = {path: hashes for path, hashes in self._earlier.items() if PurePosixPath(path).parts[0] in builds}
        for path in self._earlier.keys() - self._added.keys() - kept.keys():
            self._remove(path)
        self._write_ledger(builds, kept | self._added)
        return self._size

    def _require_free(self, path: str) -> None:
        obstacles = [folder for folder in self._folders_above(path) if os.path.lexists(folder) and not folder.is_dir()]
        if os.path.lexists(self._root / path) and not self._is_ours(path):
            obstacles.append(self._root / path)
        if obstacles:
            raise _in_the_way(obstacles[0])

    def _remove(self, path: str) -> None:
        if self._is_ours(path):
            (self._root / path).unlink()
            with suppress(OSError):  # the first folder that holds something else ends it
                for folder in self._folders_above(path):
                    folder.rmdir()

    def _is_ours(self, path: str) -> bool:
        return self._hash_on_disk(path) in self._earlier.get(path, [])

    def _hash_on_disk(self, path: str) -> str | None:
        file = self._root / path
        if file.is_symlink() or not file.is_file():
            return None
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()

    def _folders_above(self, path: str) -> list[Path]:
        return [self._root / folder for folder in PurePosixPath(path).parents[:-1]]

    def _write_ledger(self, builds: list[str], files: Hashes) -> None:
        staged = self._staging / LEDGER
        staged.write_text(json.dumps({"format": FORMAT_VERSION, "builds": builds, "files": files}, indent=1))
        staged.replace(self._root / LEDGER)


def _read_ledger(file: Path) -> tuple[list[str], Hashes]:
    if not os.path.lexists(file):
        return [], {}
    try:
        ledger = json.loads(file.read_bytes())
        if ledger["format"] > FORMAT_VERSION:
            raise InputError(f"{file.parent} was exported by a newer VocoLoco. Upgrade, or export to another folder.")
        builds, files = list(ledger["builds"]), dict(ledger["files"])
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _in_the_way(file) from error
    if any(Path(path).anchor or ".." in Path(path).parts or not Path(path).parts for path in files):
        raise _in_the_way(file)  # no export names a file outside its folder
    return builds, files


def _in_the_way(file: Path) -> InputError:
    return InputError(
        f"{file} is in the way: no export wrote it, or it has been changed since. Move it, or export to another folder."
    )
