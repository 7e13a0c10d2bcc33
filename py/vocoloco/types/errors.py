"""Errors whose message is meant for the user: one line with the cause and the remedy."""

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


class GpuError(VocoLocoError):
    """There is no usable GPU, or it failed."""


class DeviceLostError(GpuError):
    """The driver was reset, or the browser took the GPU away. Everything on it is gone."""


class GpuMemoryError(GpuError):
    """The GPU had no room for a buffer."""


class KernelError(GpuError):
    """The driver would not compile a kernel."""


@contextmanager
def explaining(kind: type[VocoLocoError], failure: str, remedy: str) -> Iterator[None]:
    """Gives an OSError the form of our messages: what failed, the system's reason, and the remedy."""
    try:
        yield
    except OSError as error:
        raise kind(f"{failure} ({error.strerror}). {remedy}") from error
