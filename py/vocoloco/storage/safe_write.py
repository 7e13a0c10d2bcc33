"""Writes a file so that it is never half there."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast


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
