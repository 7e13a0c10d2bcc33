"""Keeps a command's project until it succeeds, so that the same command carries on where it was stopped."""

import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from vocoloco.hosts.native.files import cache_directory
from vocoloco.hosts.native.store import DiskStore
from vocoloco.studio.projects.journal import JOURNAL
from vocoloco.studio.projects.store import ProjectStore
from vocoloco.weights.origin import digest
from vocoloco_server.cli.common import notify

_KEPT_SECONDS = 7 * 24 * 3600
# The format's line and the project as it began.
_FIRST_RECORDS = 2


@dataclass(frozen=True)
class Workplace:
    projects: ProjectStore
    folder: str
    is_resumed: bool


def unfinished_projects() -> ProjectStore:
    return ProjectStore(DiskStore(_root()))


@contextmanager
def workplace(job: object) -> Iterator[Workplace]:
    """`job` is JSON that tells this command from any other."""
    _root().mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in _root().iterdir():
        with suppress(OSError):
            if time.time() > old.stat().st_mtime + _KEPT_SECONDS:
                shutil.rmtree(old)
    folder = _root() / digest(job)
    try:
        with ExitStack() as stack:
            folder = _locked(folder, stack)
            if is_resumed := _has_work(folder):
                notify("Carrying on from where this command was stopped.")
            else:
                for leftover in set(folder.iterdir()) - {folder / "lock"}:
                    leftover.unlink()
            yield Workplace(unfinished_projects(), folder.name, is_resumed)
    except BaseException:
        if _has_work(folder):
            notify(f"The work so far is kept for a week in {folder}. Run the same command to carry on.")
        else:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)


def _locked(folder: Path, stack: ExitStack) -> Path:
    """The folder, or a new one if the same command is running elsewhere."""
    folder.mkdir(exist_ok=True)
    try:
        stack.enter_context(FileLock(folder / "lock", timeout=0))
    except Timeout:
        return _locked(folder.with_name(secrets.token_hex(8)), stack)
    folder.touch()
    return folder


def _has_work(folder: Path) -> bool:
    return (folder / JOURNAL).exists() and (folder / JOURNAL).read_bytes().count(b"\n") > _FIRST_RECORDS


def _root() -> Path:
    return cache_directory() / "unfinished"
