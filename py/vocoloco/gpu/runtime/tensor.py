"""The values that ops take and return."""

from dataclasses import dataclass
from typing import NamedTuple

from vocoloco.gpu.runtime.packing import MatrixShape
from vocoloco.gpu.runtime.segments import Segments
from vocoloco.types.arrays import ceil_div


class ShapeError(ValueError):
    """An op's operands do not fit each other."""


@dataclass(eq=False)
class Buffer:
    """GPU memory. An op's result has no handle until its plan places it in the pool."""

    size: int
    handle: int | None = None
    holds_f16: bool = False  # which only a product can read


class Tensor(NamedTuple):
    """A view of `[rows, channels]` 32-bit values. Offsets count quads: groups of 4 channels."""

    buffer: Buffer
    rows: int
    channels: int
    start: int
    stride: int
    # Where it holds several sequences. Ops pass this on, and keep them apart.
    segments: Segments | None = None

    @staticmethod
    def dense(rows: int, channels: int, handle: int | None = None) -> "Tensor":
        quads = ceil_div(channels, 4)
        return Tensor(Buffer(16 * rows * quads, handle), rows, channels, 0, quads)

    @property
    def quads(self) -> int:
        return ceil_div(self.channels, 4)

    @property
    def sequences(self) -> Segments:
        return self.segments or Segments(((0, self.rows),))

    def holding(self, segments: Segments | None) -> "Tensor":
        require(segments is None or segments.rows == self.rows, f"segments that do not fill {self.rows} rows")
        return Tensor(*self[:-1], segments)

    def slice_rows(self, start: int, stop: int, step: int = 1) -> "Tensor":
        require(0 <= start < stop <= self.rows, f"rows {start} to {stop} of {self.rows}")
        rows = ceil_div(stop - start, step)
        return Tensor(self.buffer, rows, self.channels, self.start + start * self.stride, self.stride * step)

    def slice_channels(self, start: int, stop: int) -> "Tensor":
        require(start % 4 == 0 and 0 <= start < stop <= self.channels, f"channels {start} to {stop} of {self.channels}")
        return self._replace(channels=stop - start, start=self.start + start // 4)

    def join_rows(self, count: int) -> "Tensor":
        """Each `count` rows side by side, as one."""
        require(self.rows % count == 0 and self.channels == 4 * self.stride, f"{self.rows} rows joined by {count}")
        return Tensor(self.buffer, self.rows // count, self.channels * count, self.start, self.stride * count)

    def last_rows(self, count: int) -> "Tensor":
        return self.slice_rows(self.rows - count, self.rows)

    def repeat_row(self, count: int) -> "Tensor":
        """The first row, `count` times over. Only for reading."""
        return self._replace(rows=count, stride=0)

    def split(self, *widths: int) -> list["Tensor"]:
        """Adjacent views of these many channels each. Only the last may end inside a quad."""
        aligned = all(width % 4 == 0 for width in widths[:-1])
        require(aligned and sum(widths) == self.channels, f"{self.channels} channels split as {widths}")
        starts = [self.start + sum(widths[:index]) // 4 for index in range(len(widths))]
        return [
            Tensor(self.buffer, self.rows, width, start, self.stride, self.segments)
            for width, start in zip(widths, starts, strict=True)
        ]

    def chunk(self, count: int) -> list["Tensor"]:
        """`count` equal views, side by side."""
        return self.split(*[self.channels // count] * count)


@dataclass(frozen=True)
class Matrix:
    """The packed weights of a linear layer, a convolution or an embedding."""

    buffer: Buffer
    shape: MatrixShape
    bias: Tensor | None = None


@dataclass(frozen=True)
class Snake:
    """The activation x + sin^2(alpha x) / alpha, with an alpha per channel."""

    alpha: Tensor


@dataclass(frozen=True)
class LeakyRelu:
    slope: float


def require(condition: bool, mismatch: str) -> None:
    if not condition:
        raise ShapeError(mismatch)
