"""Where the tensors lie in a checkpoint file."""

import json
from dataclasses import astuple, dataclass, replace
from math import prod

import numpy as np

from vocoloco.arrays import Bytes, Floats

VALUE_BYTES = {"F32": 4, "F16": 2, "BF16": 2}


class MalformedError(ValueError):
    """A file is not what its name says. The message completes "the file ..."."""


@dataclass(frozen=True, order=True)
class Span:
    """One tensor in a file, or a run of its rows."""

    start: int
    dtype: str
    shape: tuple[int, ...]

    @property
    def stop(self) -> int:
        return self.start + prod(self.shape) * VALUE_BYTES[self.dtype]

    def rows(self, first: int, stop: int) -> "Span":
        row_bytes = prod(self.shape[1:]) * VALUE_BYTES[self.dtype]
        return replace(self, start=self.start + first * row_bytes, shape=(stop - first, *self.shape[1:]))

    def decode(self, data: Bytes) -> Floats:
        if self.dtype == "BF16":
            return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32).reshape(self.shape)
        values = np.frombuffer(data, "<f2" if self.dtype == "F16" else "<f4")
        return values.astype(np.float32, copy=False).reshape(self.shape)


Header = dict[str, Span]


def header_to_json(header: Header) -> bytes:
    return json.dumps({name: astuple(span) for name, span in header.items()}).encode()


def header_from_json(text: bytes) -> Header:
    return {name: Span(start, dtype, tuple(shape)) for name, (start, dtype, shape) in json.loads(text).items()}
