"""A range of a file's bytes, as a file that can be read."""

import io
from typing import Any

from vocoloco.storage.store import ByteFile


class FilePart(io.RawIOBase):
    def __init__(self, file: ByteFile, part: range) -> None:
        self._file, self._part, self._position = file, part, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = max(0, offset + (0, self._position, self._part.stop - self._part.start)[whence])
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        start = self._part.start + self._position  # with no len(), which fails past 2 GB in Pyodide
        data = self._file.read(start, min(len(buffer), self._part.stop - start)) if start < self._part.stop else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
