"""The one way that a user's file is written: it is never half there, and a failure leaves the old one."""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from vocoloco.types.errors import FileError, InputError


def checked_path(given: Any) -> Path:
    with suppress(TypeError, UnicodeError):
        if b"\0" not in os.fsencode(given):
            return Path(os.fsdecode(given))
    raise InputError(f"{ascii(given)[:60]} is not a path. Give a file's name.")


def require_writable(path: Path) -> None:
    """Raises the OSError that writing would end in, as far as that can be known beforehand."""
    try:
        path.stat()
    except FileNotFoundError:
        path = path.resolve().parent
        path.stat()
    else:
        if path.is_dir():
            raise OSError(errno.EISDIR, "It is a folder")
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))


@contextmanager
def replacing(path: Path, *, must_be_new: bool = False) -> Iterator[BinaryIO]:
    """A seekable file that becomes `path` if the block succeeds. With `must_be_new`, it may raise FileExistsError."""
    try:
        require_writable(path)
        is_pipe = path.exists() and not path.is_file()
        with _spooled(path) if is_pipe else _renamed(path.resolve(), must_be_new) as file:
            yield file
    except (FileExistsError, FileError):
        raise
    except OSError as error:
        raise FileError(f"Could not write {path} ({error.strerror}). Check the path and the free space.") from error


@contextmanager
def _spooled(path: Path) -> Iterator[BinaryIO]:
    with tempfile.TemporaryFile() as scratch, path.open("wb") as target:
        yield cast(BinaryIO, scratch)
        scratch.seek(0)
        shutil.copyfileobj(scratch, target)


@contextmanager
def _renamed(path: Path, must_be_new: bool) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("x+b") as file:
            if path.exists():
                with suppress(OSError):  # some file systems have no permissions
                    shutil.copymode(path, partial)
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
