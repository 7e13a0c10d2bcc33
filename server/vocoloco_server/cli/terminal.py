"""What the commands show in a terminal while they work."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as ProgressBars

from vocoloco.storage.store import describe_bytes
from vocoloco.types.progress import OnProgress, Progress

_VERBS = {"read": "Reading", "download": "Downloading", "load": "Loading", "compute": "Running"}
_SMALL_BYTES = 20e6


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, because a progress bar swaps it to keep lines above itself.
        print(record.getMessage(), file=sys.stderr)


def show_notices() -> None:
    """Prints what the engine logs, such as a model's size and licence before its download."""
    log = logging.getLogger("vocoloco")
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.INFO)


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """Draws on standard error, and only if that is a terminal."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn()
    bars = ProgressBars(*columns, console=console, transient=True)
    task = bars.add_task("")

    def show(progress: Progress) -> None:
        # Small files come before the large download, whose bar huggingface_hub draws in the same place.
        counts_bytes = progress.stage in ("download", "load")
        if not console.is_terminal or (counts_bytes and progress.total < _SMALL_BYTES):
            return
        label = f"{_VERBS[progress.stage]} {progress.model}"
        if counts_bytes:
            label += f": {describe_bytes(progress.done)} of {describe_bytes(progress.total)}"
        if progress.done < bars.tasks[0].completed or progress.total != bars.tasks[0].total:
            bars.reset(task)
        bars.update(task, description=label, completed=progress.done, total=progress.total)
        bars.start()

    try:
        yield show
    finally:
        bars.live.stop()
