"""Where the tensors lie in a checkpoint file."""

import json
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from vocoloco.types.arrays import Bytes, Floats

VALUE_BYTES = {"F32": 4, "F16": 2, "BF16": 2}


class MalformedError(ValueError):
    """A file is not what its name says. The message completes "the file ..."."""


@dataclass(frozen=True, order=True)
class Span:
    """One tensor in a file, or a run of its rows."""

    start: int
    dtype: str
    shape: tuple[int, ...]
    # In values, and only where they are not stored in order.
    strides: tuple[int, ...] = ()

    @property
    def stop(self) -> int:
        last = sum((size - 1) * stride for size, stride in zip(self.shape, self.strides, strict=False))
        return self.start + (last + 1 if self.strides else prod(self.shape)) * VALUE_BYTES[self.dtype]

    def rows(self, first: int, stop: int) -> "Span":
        row_bytes = (self.strides[0] if self.strides else prod(self.shape[1:])) * VALUE_BYTES[self.dtype]
        return replace(self, start=self.start + first * row_bytes, shape=(stop - first, *self.shape[1:]))

    def decode(self, data: Bytes) -> Floats:
        if self.dtype == "BF16":
            values = (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
        else:
            values = np.frombuffer(data, "<f2" if self.dtype == "F16" else "<f4").astype(np.float32, copy=False)
        if self.strides:  # NumPy checks these against the buffer
            return np.ndarray(self.shape, np.float32, values, strides=[4 * stride for stride in self.strides])
        return values.reshape(self.shape)


Header = dict[str, Span]


def header_to_json(header: Header) -> bytes:
    """Only for tensors that are stored in order."""
    return json.dumps({name: (span.start, span.dtype, span.shape) for name, span in header.items()}).encode()


def header_from_json(text: bytes) -> Header:
    return {name: Span(start, dtype, tuple(shape)) for name, (start, dtype, shape) in json.loads(text).items()}
