"""Ogg files that were joined end to end, as a recorded stream is. Decoders stop or fail at such a join."""

import re
from itertools import pairwise

from vocoloco.storage.store import ByteFile
from vocoloco.types.errors import InputError

# A page that begins a stream, at position 0 (RFC 3533).
_FIRST_PAGE = b"OggS\0\2" + bytes(8)
# Streams that play together, such as picture and sound, begin with one short page each.
_SHORT_PAGE_BYTES = 150
_BLOCK_BYTES = 4 << 20
_MAX_LINKS = 10_000


def links(file: ByteFile) -> list[range]:
    """Where each of the joined files lies. Anything else is one link."""
    size, starts = file.size(), []
    if bytes(file.read(0, len(_FIRST_PAGE))) != _FIRST_PAGE:
        return [range(size)]
    for offset in range(0, size, _BLOCK_BYTES):
        block = file.read(offset, _BLOCK_BYTES + len(_FIRST_PAGE) - 1)
        starts += [offset + found.start() for found in re.finditer(_FIRST_PAGE, block)]
        if len(starts) > _MAX_LINKS:
            raise InputError(f"The recording is made of over {_MAX_LINKS:,} joined files. Convert it to one.")
    later = [start for before, start in pairwise(starts) if start - before > _SHORT_PAGE_BYTES]
    return [range(*edges) for edges in pairwise([0, *later, size])]
