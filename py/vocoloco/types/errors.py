"""Errors whose message is meant for the user: one line with the cause and the remedy."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class VocoLocoError(Exception):
    """The base of every error that VocoLoco explains. The engine stays usable after one."""


class InputError(VocoLocoError, ValueError):
    """The text, the audio or an option cannot be used."""


class CheckpointError(VocoLocoError):
    """A model's files are missing, truncated, damaged or of another kind."""


class DownloadError(VocoLocoError):
    """A model could not be fetched."""


class StorageError(VocoLocoError):
    """The model cache could not be read or written."""


class FileError(StorageError, OSError):
    """An OSError too, for the programs that catch those."""


class GpuError(VocoLocoError):
    """There is no usable GPU, or it failed."""


class DeviceLostError(GpuError):
    """The driver was reset, or the browser took the GPU away. Everything on it is gone."""


class GpuMemoryError(GpuError):
    """The GPU had no room for a buffer."""


class KernelError(GpuError):
    """The driver would not compile a kernel."""


def require_unforked(process: int) -> None:
    """Neither a thread nor a GPU's driver survives a fork, and waiting for one would hang."""
    if process != os.getpid():
        raise GpuError(
            "VocoLoco cannot be used in a process that was forked after it had started. "
            'Make each Engine after the fork, or use multiprocessing\'s "spawn" method.'
        )


@contextmanager
def explaining(kind: type[VocoLocoError], failure: str, remedy: str) -> Iterator[None]:
    """Gives an OSError the form of our messages: what failed, the system's reason, and the remedy."""
    try:
        yield
    except VocoLocoError:
        raise
    except OSError as error:
        raise kind(f"{failure} ({error.strerror}). {remedy}") from error
