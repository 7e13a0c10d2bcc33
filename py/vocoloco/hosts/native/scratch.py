"""A recording for one job, in a file that has no name and so cannot be left behind."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from vocoloco.audio.pcm_file import PcmFile
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import StorageError


@contextmanager
def scratch_pcm_file() -> Iterator[PcmFile]:
    with tempfile.TemporaryFile() as file:
        yield PcmFile(_ScratchFile(file))


class _ScratchFile:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def size(self) -> int:
        return self._file.seek(0, os.SEEK_END)

    def read(self, offset: int, size: int) -> Bytes:
        self._file.seek(offset)
        return self._file.read(size)

    def write(self, offset: int, data: Bytes) -> None:
        try:
            self._file.seek(offset)
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            raise StorageError(
                f"Could not keep the recording in a temporary file ({error.strerror}). Free some space, or set TMPDIR."
            ) from error
