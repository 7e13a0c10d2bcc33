"""Opens a ZIP archive so that a small file cannot ask for much memory or time."""

import zipfile
import zlib
from typing import IO, Any, cast

# What a damaged archive, or a whole one with other contents, can raise.
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError, TypeError, OverflowError)
# zipfile reads an archive's list of members at one go, so this also limits that, to about 20,000 members.
PIECE_BYTES = 1 << 21


class _ReadInPieces:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, size: int = -1) -> bytes:
        if size > PIECE_BYTES:
            raise zipfile.BadZipFile("it lists too many members")
        return self._file.read(size)


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """Read its members with `read_member`, or in pieces of PIECE_BYTES."""
    archive = zipfile.ZipFile(cast(IO[bytes], _ReadInPieces(file)))
    # zipfile cannot stop the other methods partway.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise zipfile.BadZipFile("it is compressed by an unusual method")
    return archive


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Check its `file_size` first. A plain read would unpack all that there is, whatever the archive says of it."""
    with archive.open(member) as source:
        return b"".join(iter(lambda: source.read(PIECE_BYTES), b""))
