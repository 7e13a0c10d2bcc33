"""For each choice that the tuner makes: a small problem with a known answer, and a large one to time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from zlib import crc32

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Gpu, Workspace
from vocoloco.gpu.runtime.packing import MatrixShape, Precision, pack_columns
from vocoloco.gpu.runtime.tensor import Matrix, Tensor
from vocoloco.gpu.runtime.variants import Variants

# A multiple of a panel's width. Wider matrices repeat these, to spare Pyodide millions of random values.
_DISTINCT_COLUMNS = 80

Op = Callable[[], Tensor]
Product = Callable[[Tensor, Matrix], Tensor]
Size = tuple[int, int, int]  # rows, inputs, columns


@dataclass(frozen=True)
class Problem:
    """An op on operands that are already on the GPU."""

    op: Op
    answer: Callable[[], np.ndarray]


# Takes a seed for the operands.
Pose = Callable[[Workspace, int], Problem]


def product(op: Product, size: Size, precision: Precision, space: Workspace, seed: int) -> Problem:
    rows, inputs, columns = size
    x, weight = _normal(seed, rows, inputs), _weights(seed, _DISTINCT_COLUMNS, inputs)
    operands = space.upload(x), _uploaded(space, weight, MatrixShape(columns, inputs, 1, precision))
    return Problem(partial(op, *operands), lambda: np.resize(weight @ x.T, (columns, rows)).T)


def convolution(rows: int, channels: int, taps: int, space: Workspace, seed: int) -> Problem:
    x, weight = _normal(seed, rows, channels), _weights(seed, channels, channels * taps).reshape(channels, -1, taps)
    matrix = _uploaded(space, weight, MatrixShape(channels, channels, taps, "f16"))

    def answer() -> np.ndarray:
        padded = np.pad(x, ((taps // 2, taps // 2), (0, 0)))
        return np.tensordot(sliding_window_view(padded, taps, axis=0), weight, ((1, 2), (1, 2)))

    return Problem(partial(ops.conv, space.upload(x), matrix), answer)


def feed_forward(size: Size, space: Workspace, seed: int) -> Problem:
    """Two products, with activations between them that nothing else reads."""
    rows, width, hidden = size
    x, first, second = _normal(seed, rows, width), _weights(seed, _DISTINCT_COLUMNS, width), _weights(seed, 16, hidden)
    up = _uploaded(space, first, MatrixShape(hidden, width, 1, "f16"))
    down = _uploaded(space, second, MatrixShape(width, hidden, 1, "f16"))
    given = space.upload(x)

    def answer() -> np.ndarray:
        return np.resize(second @ np.resize(first @ x.T, (hidden, rows)), (width, rows)).T

    return Problem(lambda: ops.linear(ops.linear(given, up, feeds_product=True), down), answer)


def attention(rows: int, heads: int, head_size: int, space: Workspace, seed: int) -> Problem:
    qkv = _normal(seed, rows, 3 * heads * head_size)

    def answer() -> np.ndarray:
        q, k, v = qkv.reshape(rows, 3, heads, head_size).transpose(1, 2, 0, 3)
        weights = np.exp(q @ k.mT / head_size**0.5)
        return np.hstack(list(weights / weights.sum(axis=2, keepdims=True) @ v))

    q, k, v = space.upload(qkv).chunk(3)
    return Problem(partial(ops.attend, q, k, v, head_size), answer)


def _normal(seed: int, rows: int, channels: int) -> np.ndarray:
    return np.random.default_rng([seed, rows]).standard_normal((rows, channels), np.float32)


def _weights(seed: int, columns: int, inputs: int) -> np.ndarray:
    return _normal(seed, columns, inputs).astype(np.float16).astype(np.float32)


def _uploaded(space: Workspace, weight: np.ndarray, shape: MatrixShape) -> Matrix:
    """Its columns are repeated to fill the shape."""
    words = np.resize(np.frombuffer(pack_columns(weight, shape), np.int32), shape.size // 4)
    return Matrix(space.upload(words.reshape(-1, 4)).buffer, shape)


@dataclass(frozen=True)
class Trial:
    """`small` is off every tile's edge, and must reach the same kernel as `large`."""

    small: Pose
    large: Pose
    tolerance: float = 1e-4  # of the largest value
    rounds: bool = False
    operations: float = 0  # of `large`

    def workspace(self, gpu: Gpu, variants: Variants) -> Workspace:
        return Workspace(gpu, variants if self.rounds else variants.exact())

    async def passes(self, gpu: Gpu, variants: Variants) -> bool:
        with self.workspace(gpu, variants) as space:
            # Pooled buffers keep the last entrant's answer, which must not pass for this one's.
            problem = self.small(space, crc32(repr(variants).encode()))
            found, expected = await space.read(await space.run(problem.op)), problem.answer()
        return bool(np.abs(found - expected).max() <= self.tolerance * np.abs(expected).max())


def _products(small: Size, large: Size, precision: Precision, op: Product = ops.linear) -> tuple[Pose, Pose]:
    return partial(product, op, small, precision), partial(product, op, large, precision)


_WIDE = (67, 257, 1284), (640, 1024, 4096)
# By the field of `Variants` that each decides, in the order that they are held. The large sizes are the models'.
TRIALS = {
    "wide_gemm": Trial(*_products(*_WIDE, "f16"), operations=2 * 640 * 1024 * 4096),
    "narrow_gemm": Trial(*_products((67, 257, 68), (640, 512, 512), "f32")),
    "conv_gemm": Trial(partial(convolution, 67, 68, 3), partial(convolution, 14_400, 128, 7)),
    "f16_gemm": Trial(*_products(*_WIDE, "f16"), tolerance=3e-3, rounds=True),
    "int8_gemm": Trial(*_products(*_WIDE, "int8"), tolerance=2e-2, rounds=True),
    "f16_activations": Trial(
        partial(feed_forward, (67, 68, 2052)), partial(feed_forward, (640, 1024, 3072)), tolerance=3e-3, rounds=True
    ),
    "split_tiles": Trial(*_products((67, 2052, 68), (640, 3072, 1024), "f16"), tolerance=3e-3, rounds=True),
    "attention": Trial(partial(attention, 67, 2, 128), partial(attention, 450, 16, 128)),
    "matvec": Trial(*_products((1, 260, 68), (1, 1280, 5120), "f16", ops.matvec)),
    "deep_matvec": Trial(*_products((1, 2052, 68), (1, 9728, 2560), "int8", ops.matvec), tolerance=2e-2),
    "few_rows": Trial(*_products((18, 260, 1284), (18, 1024, 4096), "f16", ops.few_rows.linear)),
}
_SOFTWARE_TRIALS = {
    "wide_gemm": Trial(*_products((35, 257, 132), (128, 512, 512), "f16"), operations=2 * 128 * 512**2),
}


def trials_for(gpu: Gpu) -> dict[str, Trial]:
    return _SOFTWARE_TRIALS if gpu.device.adapter.is_software else TRIALS
