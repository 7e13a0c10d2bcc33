"""Reads what `torch.save` writes, in ranges: a zip of one pickle, and of one uncompressed file for each storage."""

import io
import struct
import zipfile
import zlib
from bisect import bisect_right
from math import prod

from vocoloco.types.arrays import Bytes
from vocoloco.types.progress import ignore
from vocoloco.weights.cache.convert import ReadRange
from vocoloco.weights.origin import OnBytes, Source
from vocoloco.weights.readers.header import Header, MalformedError, Span
from vocoloco.weights.readers.unpickle import View, find_tensors

# Each is room for about 3,000 tensors.
_MAX_DIRECTORY_BYTES, _MAX_PICKLE_BYTES = 256 << 10, 1 << 20
# A member's own header: its signature, and the lengths of the name and the padding that come before its data.
_MEMBER = struct.Struct("<4s22xHH")
_MAX_MEMBER_HEADER_BYTES = _MEMBER.size + 2 * 0xFFFF
_VALUE_BYTES = 4


async def open_checkpoint(source: Source, path: str, size: int) -> tuple[Header, ReadRange]:
    """The spans' offsets mean something only to the reader that comes with them."""
    tail = await source.read(path, max(0, size - _MAX_DIRECTORY_BYTES), size, ignore) if size else b""
    archive = _Archive(source, path, size, bytes(tail))
    # The top folder is named after the file that was saved.
    folders = [name.removesuffix("data.pkl") for name in archive.members if name.partition("/")[2] == "data.pkl"]
    if len(folders) != 1:
        raise MalformedError("is a zip file, but not a PyTorch checkpoint")
    (folder,) = folders
    views = find_tensors(await archive.read_small(f"{folder}data.pkl"))
    if f"{folder}byteorder" in archive.members and await archive.read_small(f"{folder}byteorder") != b"little":
        raise MalformedError("was saved on a big-endian machine")
    header = {
        name: _span(name, view, archive.members.get(f"{folder}data/{view.storage.key}"))
        for name, view in views.items()
        if 0 not in view.shape
    }
    return header, archive.read


def _span(name: str, view: View, member: zipfile.ZipInfo | None) -> Span:
    if member is None or member.file_size != _VALUE_BYTES * view.storage.count:
        raise MalformedError(f"was refused: the storage of {name[:80]!r} is missing, or not of the size that it claims")
    in_order = tuple(prod(view.shape[axis + 1 :]) for axis in range(len(view.shape)))
    strides = () if view.strides == in_order else view.strides
    span = Span(member.header_offset + _VALUE_BYTES * view.offset, "F32", view.shape, strides)
    if min((view.offset, *view.shape, *view.strides)) < 0 or span.stop > member.header_offset + member.file_size:
        raise MalformedError(f"was refused: {name[:80]!r} reaches outside its storage")
    if prod(view.shape) > view.storage.count:
        raise MalformedError(f"was refused: {name[:80]!r} claims more values than its storage holds")
    return span


class _Archive:
    """A zip's directory says where a member's header is, but not how long. Asking would take a request for each.

    So offsets here count as if a member's data began where its header does. The header is read on the way to the
    data, in the same request.
    """

    def __init__(self, source: Source, path: str, size: int, tail: bytes) -> None:
        self._source, self._path, self._size = source, path, size
        try:
            with zipfile.ZipFile(_Tail(tail, size)) as directory:
                self._in_order = sorted(directory.infolist(), key=lambda member: member.header_offset)
                self._edges = [*(member.header_offset for member in self._in_order), directory.start_dir]
        except (zipfile.BadZipFile, ValueError, OverflowError, NotImplementedError) as error:
            raise MalformedError("is truncated, or is not a PyTorch zip file (a Git LFS pointer, perhaps)") from error
        for member, limit in zip(self._in_order, self._edges[1:], strict=True):
            if member.compress_type != zipfile.ZIP_STORED:
                raise MalformedError("was refused: it is compressed, which PyTorch's own files never are")
            if not 0 <= member.header_offset <= limit - member.file_size - _MEMBER.size <= size:
                raise MalformedError("was refused: the files in its zip overlap, or lie outside it")
        self.members = {member.filename: member for member in self._in_order}
        self._header_bytes: dict[int, int] = {}

    async def read_small(self, name: str) -> bytes:
        member = self.members[name]
        if not 0 < member.file_size <= _MAX_PICKLE_BYTES:
            raise MalformedError(f"was refused: its {name[-80:]!r} has {member.file_size:,} bytes")
        stop = member.header_offset + member.file_size
        content = bytes(await self.read(member.header_offset, stop, ignore, stop))
        if zlib.crc32(content) != member.CRC:
            raise MalformedError(f"has a damaged {name[-80:]!r}")
        return content

    async def read(self, start: int, stop: int, on_bytes: OnBytes, until: int) -> Bytes:
        """A range within one member."""
        index, until = bisect_right(self._edges, start) - 1, min(until + _MAX_MEMBER_HEADER_BYTES, self._size)
        if index not in self._header_bytes:
            is_near = start - self._edges[index] < _MAX_MEMBER_HEADER_BYTES
            self._header_bytes[index] = await self._measure_header(index, until if is_near else None)
        shift = self._header_bytes[index]
        return await self._source.read(self._path, start + shift, stop + shift, on_bytes, until)

    async def _measure_header(self, index: int, until: int | None) -> int:
        start, limit = self._edges[index : index + 2]
        fields = await self._source.read(self._path, start, start + _MEMBER.size, ignore, until)
        signature, name_bytes, padding_bytes = _MEMBER.unpack(fields)
        length: int = _MEMBER.size + name_bytes + padding_bytes
        if signature != b"PK\3\4" or start + length + self._in_order[index].file_size > limit:
            raise MalformedError("has a damaged zip header")
        return length


class _Tail(io.BytesIO):
    """The end of a file at its true offsets, which is all that `zipfile` needs to list the members."""

    def __init__(self, tail: bytes, size: int) -> None:
        super().__init__(tail)
        self._missing = size - len(tail)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence == io.SEEK_SET and 0 <= offset < self._missing:
            raise ValueError("the directory is too long")
        return self._missing + super().seek(offset - self._missing if whence == io.SEEK_SET else offset, whence)

    def tell(self) -> int:
        return self._missing + super().tell()
