"""Several sequences in the rows of one tensor, so that one pass serves them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import inf

import numpy as np

from vocoloco.types.arrays import Ints


@dataclass(frozen=True)
class Segments:
    """Each one's first row and its length.

    Ops write zeros in the gaps between them, so a convolution finds there what it would be padded with.
    """

    spans: tuple[tuple[int, int], ...]

    @staticmethod
    def of(lengths: Iterable[int], gap: int = 0) -> "Segments":
        rows = list(map(int, lengths))
        return Segments(tuple(zip(accumulate((length + gap for length in rows), initial=0), rows, strict=False)))

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def rows(self) -> int:
        return sum(self.spans[-1])

    @property
    def longest(self) -> int:
        return max(length for _, length in self.spans)

    @property
    def narrowest_gap(self) -> float:
        return min((later[0] - sum(earlier) for earlier, later in pairwise(self.spans)), default=inf)

    def upsampled(self, factor: int, extra: int = 0) -> "Segments":
        """Each one also gains `extra` rows."""
        return Segments(tuple((start * factor, length * factor + extra) for start, length in self.spans))

    def strided(self, stride: int, extra: int) -> "Segments":
        """After a convolution whose padding exceeds its reach by `extra`."""
        return Segments(tuple((start // stride, (length + extra - 1) // stride + 1) for start, length in self.spans))

    def owners(self) -> Ints:
        """Each row's segment, or -1 in a gap."""
        owners = np.full(self.rows, -1, np.int32)
        for index, (start, length) in enumerate(self.spans):
            owners[start : start + length] = index
        return owners

    def join(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        joined = np.zeros((self.rows, *parts[0].shape[1:]), parts[0].dtype)
        for place, part in zip(self.split(joined), parts, strict=True):
            place[:] = part
        return joined

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        return [values[start : start + length] for start, length in self.spans]

    def sources(self, rows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For `ops.take_rows`: from rows counted within each segment to rows of the whole, as columns."""
        return [start + own[:, None] for (start, _), own in zip(self.spans, rows, strict=True)]
