"""Normalisation layers. Each keeps its input's shape; weights and biases have one row, or one for each segment."""

from math import isqrt

from vocoloco.gpu.ops.common import (
    WORK_PER_VALUE,
    Activation,
    each_quad,
    empty,
    like,
    owners_of,
    require_shape,
    table,
    unpack_activation,
)
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import Argument, current, dispatch, folded
from vocoloco.gpu.runtime.tensor import Tensor, require
from vocoloco.types.arrays import ceil_div


def rms_norm(x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    return _norm(x, weight, None, epsilon, None)


def sum_then_rms_norm(parts: Tensor, residual: Tensor, weight: Tensor, epsilon: float) -> tuple[Tensor, Tensor]:
    """`residual` plus the parts of a split product, [count x rows, channels]; and the RMSNorm of that sum."""
    sums = like(residual)
    count = parts.rows // sums.rows
    return sums, _norm(sums, weight, None, epsilon, None, input=parts, part_count=count, residual=residual, sums=sums)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, activation: Activation = None, epsilon: float = 1e-5) -> Tensor:
    return _norm(x, weight, bias, epsilon, activation)


def moments(x: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and the biased variance of each channel: [segments, channels], twice."""
    # In runs first: a waveform has tens of thousands of rows, and too few channels to fill a GPU.
    spans = tuple((first, rows, isqrt(rows)) for first, rows in x.sequences.spans)
    most_runs = max(ceil_div(rows, run) for _, rows, run in spans)
    layout: dict[str, Argument] = {"spans": table(spans), "most_runs": most_runs}
    means, variances = (empty(len(spans) * most_runs, x.channels) for _ in range(2))
    each_quad("moments", {"merges": False}, means, input=x, variances=variances, **layout)
    mean, variance = (empty(len(spans), x.channels) for _ in range(2))
    each_quad("moments", {"merges": True}, mean, input=means, input_variances=variances, variances=variance, **layout)
    return mean, variance


def time_norm(
    x: Tensor, weight: Tensor, bias: Tensor, activation: Activation = None, *, feeds_product: bool = False
) -> Tensor:
    """Normalises each channel over all rows: an InstanceNorm, or a GroupNorm with one group per channel."""
    mean, variance = moments(x)
    name, alpha = unpack_activation(activation, x.channels)
    rows = {"mean": mean, "variance": variance, "weight": _by_segment(weight, x), "bias": _by_segment(bias, x)}
    output = like(x, feeds_product=feeds_product)
    return each_quad("standardise", {"activation": name}, output, input=x, epsilon=1e-5, alpha=alpha, **rows)


def _by_segment(row: Tensor, x: Tensor) -> Tensor:
    count = len(x.sequences)
    rows = row.repeat_row(count) if row.rows == 1 else row
    require_shape(rows, count, x.channels)
    return rows


def _norm(
    x: Tensor, weight: Tensor, bias: Tensor | None, epsilon: float, activation: Activation, **parts: Argument
) -> Tensor:
    require(x.channels % 4 == 0, f"a norm over {x.channels} channels")
    name, alpha = unpack_activation(activation, x.channels)
    output = like(x)
    options = {"centred": bias is not None, "in_parts": bool(parts), "activation": name, "packed": bool(x.segments)}
    dispatch(
        kernel("norm", threads=current().variants.line_threads, **options),
        folded(x.rows),
        x.rows * x.channels * WORK_PER_VALUE,
        weight=_by_segment(weight, x),
        bias=bias and _by_segment(bias, x),
        owners=owners_of(x),
        alpha=alpha,
        output=output,
        lines=x.rows,
        length=x.quads,
        epsilon=epsilon,
        **parts or {"input": x},
    )
    return output
