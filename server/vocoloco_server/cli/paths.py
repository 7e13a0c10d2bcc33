"""Checks a command's files against each other before any work, so that it destroys none and no work is wasted."""

import os
from collections.abc import Iterable
from pathlib import Path

from vocoloco.hosts.native.folders import model_files, named_folders
from vocoloco.hosts.native.host import models_directory
from vocoloco.types.errors import InputError, explaining
from vocoloco.types.safe_write import require_writable


def require_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    read, written = {_identity(path) for path in inputs if path and os.path.isfile(path)}, set()
    for path in filter(None, outputs):
        with explaining(InputError, f"Cannot write {path}", "Choose another name, in a folder that you may write to."):
            require_writable(path)
        if (identity := _identity(path)) in read:
            raise InputError(f"{path} is also an input, and would be overwritten. Name another file.")
        if identity in written and not path.is_char_device():
            raise InputError(f"Two of the outputs would both be {path}. Give each a name of its own.")
        written.add(identity)


def files_of_models(names: Iterable[str | None], models_dir: str | None) -> list[Path]:
    """Of those that are folders, and of all under --models."""
    given = [Path(name) for name in names if name and os.path.isdir(name)]
    folders = [*given, *named_folders(models_directory(models_dir)).values()]
    return [file for folder in folders for file in model_files(folder).values()]


def _identity(path: Path) -> object:
    """The same for every name of a file. For a new one, case is ignored, as macOS and Windows do."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else str(path.resolve()).casefold()
