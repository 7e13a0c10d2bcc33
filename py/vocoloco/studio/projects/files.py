"""File names made from what users type, and stored files as ordinary Python files."""

import io
import re
import unicodedata
from typing import Any, BinaryIO, cast

from vocoloco.storage.store import ByteFile

# What some file system forbids, and the marks that can make a name read backwards.
FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
MAX_NAME_BYTES = 180


def file_stem(title: str, fallback: str) -> str:
    """Safe on Windows, macOS and Linux, with every letter kept."""
    name = " ".join(FORBIDDEN.sub(" ", unicodedata.normalize("NFC", title[:1000])).split())
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(". ") or fallback
    return f"_{name}" if _DEVICE.match(name) else name


class _Stream(io.RawIOBase):
    def __init__(self, file: ByteFile) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    writable = seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._file.size())[whence]
        if position < 0:
            raise OSError("that is before the start of the file")
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def write(self, data: Any) -> int:
        self._file.write(self._position, data)
        self._position += len(data)
        return len(data)


def as_stream(file: ByteFile) -> BinaryIO:
    """For zipfile and the encoders. Closing it leaves `file` open."""
    return cast(BinaryIO, _Stream(file))
