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
        self._position = max(0, offset + (0, self._position, len(self._part))[whence])
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        wanted = self._part[self._position :][: len(buffer)]
        data = self._file.read(wanted.start, len(wanted))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
