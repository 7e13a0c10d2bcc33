"""What the ops share."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import Argument, current, dispatch, folded
from vocoloco.gpu.runtime.segments import Segments
from vocoloco.gpu.runtime.tensor import LeakyRelu, Snake, Tensor, require
from vocoloco.types.arrays import ceil_div

Activation = Literal["gelu", "tanh_gelu", "relu", "elu", "silu", "sigmoid", "tanh", "sqrt"] | LeakyRelu | Snake | None
# A gate takes adjacent columns (a, b) to one: silu(a) * b, or tanh(a) * sigmoid(b).
Gate = Literal["swiglu", "wavenet"]

# Moving one value through memory takes about as long as this many arithmetic operations.
WORK_PER_VALUE = 100
_THREADS = 128


def constant(values: np.ndarray) -> Tensor:
    """`[rows, channels]` values that are the same on every replay."""
    return current().upload(values)


def constants(parts: Sequence[np.ndarray], segments: Segments) -> Tensor:
    """One tensor that holds each segment's `[rows, channels]` values."""
    return constant(segments.join(parts)).holding(segments)


def table(rows: tuple[tuple[int, ...], ...]) -> Tensor:
    """A small constant of integers, uploaded once however many layers ask for it."""
    tables = current().tables
    if rows not in tables:
        tables[rows] = constant(np.array(rows))
    return tables[rows]


def empty(rows: int, channels: int) -> Tensor:
    """A tensor for several ops to fill, each through a view given as `out`."""
    return Tensor.dense(rows, channels)


def like(x: Tensor, channels: int | None = None, *, feeds_product: bool = False) -> Tensor:
    """Room for a result with the rows and the segments of x. If only a product will read it, f16 may do."""
    output = Tensor.dense(x.rows, channels or x.channels).holding(x.segments)
    if feeds_product and current().variants.f16_activations:
        output.buffer.size, output.buffer.holds_f16 = output.buffer.size // 2, True
    return output


def output_for(out: Tensor | None, x: Tensor, channels: int, *, feeds_product: bool = False) -> Tensor:
    if out is None:
        return like(x, channels, feeds_product=feeds_product)
    require_shape(out, x.rows, channels)
    return out


def owners_of(x: Tensor) -> Tensor | None:
    """The table of lib/segments.wgsl."""
    tables = current().tables
    if x.segments and x.segments not in tables:
        tables[x.segments] = constant(x.segments.owners()[None])
    return tables.get(x.segments)


def require_gaps(x: Tensor, rows: int) -> None:
    require(x.sequences.narrowest_gap >= rows, f"a convolution that reaches {rows} rows into the next segment")


def require_shape(tensor: Tensor, rows: int, channels: int) -> None:
    found = (tensor.rows, tensor.channels)
    require(found == (rows, channels), f"a tensor of shape {found} where {(rows, channels)} is needed")


def unpack_activation(activation: Activation | Gate, channels: int) -> tuple[str | LeakyRelu | None, Tensor | None]:
    """The kernel option that names an activation, and the tensor that it binds."""
    if isinstance(activation, Snake):
        require_shape(activation.alpha, 1, channels)
        return "snake", activation.alpha
    return activation, None


def each_quad(name: str, options: Mapping[str, object], output: Tensor, /, **arguments: Argument) -> Tensor:
    """Dispatches a kernel built on lib/each_quad.wgsl."""
    quads = output.rows * output.quads
    dispatch(
        kernel(name, threads=_THREADS, packed=bool(output.segments), f16_output=output.buffer.holds_f16, **options),
        folded(ceil_div(quads, _THREADS)),
        4 * quads * WORK_PER_VALUE,
        output=output,
        owners=owners_of(output),
        rows=output.rows,
        quads=output.quads,
        **arguments,
    )
    return output
