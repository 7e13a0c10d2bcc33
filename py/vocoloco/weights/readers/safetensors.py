"""Reads the header of a safetensors file, so that its tensors can be fetched piece by piece."""

import json

from vocoloco.types.progress import ignore
from vocoloco.weights.origin import Source
from vocoloco.weights.readers.header import VALUE_BYTES, Header, MalformedError, Span

_MAX_HEADER_BYTES = 16 << 20


async def read_header(source: Source, path: str, size: int) -> Header:
    """Tensors of types other than F32, F16 and BF16 are left out."""
    if size < 8:
        raise MalformedError(f"is truncated: it has {size} bytes")
    data_start = 8 + int.from_bytes(await source.read(path, 0, 8, ignore), "little")
    if not 8 < data_start <= _MAX_HEADER_BYTES:
        raise MalformedError("is not a safetensors file (a Git LFS pointer, perhaps)")
    _require_bytes(data_start, size)

    text = bytes(await source.read(path, 8, data_start, ignore))
    header: Header = {}
    try:
        listed = {name: fields for name, fields in json.loads(text).items() if name != "__metadata__"}
        end = data_start + max((fields["data_offsets"][1] for fields in listed.values()), default=0)
        for name, fields in listed.items():
            if fields["dtype"] in VALUE_BYTES:
                start, stop = (data_start + offset for offset in fields["data_offsets"])
                header[name] = Span(start, fields["dtype"], tuple(fields["shape"]))
                if header[name].stop != stop or not data_start <= start <= stop:
                    raise ValueError(name)
    except (ValueError, KeyError, IndexError, TypeError, AttributeError) as error:
        raise MalformedError("has a damaged safetensors header") from error
    _require_bytes(end, size)
    return header


def _require_bytes(needed: int, size: int) -> None:
    if needed > size:
        raise MalformedError(f"is truncated: it has {size:,} bytes and needs {needed:,}")
