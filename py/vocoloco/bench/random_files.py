"""A checkpoint whose weights are made up as they are read. They are then converted and stored like real ones."""

import json
from bisect import bisect_right
from functools import lru_cache
from math import prod

import numpy as np

from vocoloco.bench.checkpoints import Checkpoint
from vocoloco.storage.store import Store
from vocoloco.types.arrays import Bytes
from vocoloco.types.progress import ignore
from vocoloco.weights.cache.convert import ReadRange
from vocoloco.weights.files import ModelFiles
from vocoloco.weights.origin import OnBytes, Origin
from vocoloco.weights.readers.header import Header, Span

FOLDER = "@bench"
# Every tensor repeats this many seeded values. It is prime, so that rows differ.
_PERIOD = 65_521


class RandomFiles(ModelFiles):
    def __init__(self, checkpoint: Checkpoint, store: Store) -> None:
        paths, family = (*checkpoint.documents, *checkpoint.tensors), checkpoint.family
        super().__init__(Origin(family, family, paths, _Documents(checkpoint), FOLDER, family), store, ignore)
        self._checkpoint = checkpoint

    async def open_checkpoint(self, path: str) -> tuple[Header, ReadRange]:
        header: Header = {}
        position = 0
        for name, (dtype, shape) in self._checkpoint.tensors[path].items():
            header[name] = Span(position, dtype, shape)
            position = header[name].stop
        spans = list(header.items())

        async def read(start: int, stop: int, _on_bytes: OnBytes, _until: int) -> Bytes:
            data = bytearray()
            while (at := start + len(data)) < stop:
                name, span = spans[bisect_right(spans, at, key=lambda named: named[1].start) - 1]
                mean, deviation = _distribution(name, span.shape)
                values = _values(span.dtype, self._checkpoint.means.get(name, mean), deviation)
                data += values[at % len(values) :][: min(stop, span.stop) - at]
            return data

        return header, read


class _Documents:
    is_remote = False

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._documents = checkpoint.documents

    async def size(self, path: str) -> None:
        return None

    async def read(self, path: str, start: int, stop: int | None, on_bytes: OnBytes, until: int | None = None) -> Bytes:
        return json.dumps(self._documents[path]).encode()


def _distribution(name: str, shape: tuple[int, ...]) -> tuple[float, float]:
    """A mean and a deviation that keep activations ordinary: overflows and subnormals would change the speed."""
    if name.endswith(("bias", "beta")):
        return 0.0, 0.02
    if len(shape) == 1 or name.endswith(("alpha", "original0")):
        return 1.0, 0.1
    return 0.0, 0.5 * prod(shape[1:]) ** -0.5


@lru_cache(maxsize=16)
def _values(dtype: str, mean: float, deviation: float) -> memoryview:
    values = (mean + deviation * np.random.default_rng(0).standard_normal(_PERIOD, np.float32)).astype("<f4")
    if dtype == "BF16":
        return memoryview(values.view("<u2")[1::2].tobytes())
    return memoryview(values.astype("<f2" if dtype == "F16" else "<f4").tobytes())
