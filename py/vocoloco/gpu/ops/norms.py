"""Normalisation layers. Each keeps its input's shape; weights and biases are [1, channels]."""

from math import isqrt

from vocoloco.gpu.ops.common import WORK_PER_VALUE, Activation, each_quad, empty, require_shape, unpack_activation
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import Argument, current, dispatch, folded
from vocoloco.gpu.runtime.tensor import Tensor, require
from vocoloco.types.arrays import ceil_div


def rms_norm(x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    return _norm(x, weight, None, epsilon, None)


def sum_then_rms_norm(parts: Tensor, residual: Tensor, weight: Tensor, epsilon: float) -> tuple[Tensor, Tensor]:
    """`residual` plus the parts of a split product, [count x rows, channels]; and the RMSNorm of that sum."""
    sums = empty(residual.rows, residual.channels)
    count = parts.rows // sums.rows
    return sums, _norm(sums, weight, None, epsilon, None, input=parts, part_count=count, residual=residual, sums=sums)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, activation: Activation = None, epsilon: float = 1e-5) -> Tensor:
    return _norm(x, weight, bias, epsilon, activation)


def time_norm(x: Tensor, weight: Tensor, bias: Tensor, activation: Activation = None, epsilon: float = 1e-5) -> Tensor:
    """Normalises each channel over all rows: an InstanceNorm, or a GroupNorm with one group per channel."""
    for row in (weight, bias):
        require_shape(row, 1, x.channels)
    # In runs first: a waveform has tens of thousands of rows, and too few channels to fill a GPU.
    run = isqrt(x.rows)
    means, variances = empty(ceil_div(x.rows, run), x.channels), empty(ceil_div(x.rows, run), x.channels)
    each_quad("moments", {"merges": False}, means, input=x, variances=variances, length=x.rows, run=run)
    mean, variance = empty(1, x.channels), empty(1, x.channels)
    runs = {"input": means, "input_variances": variances}
    each_quad("moments", {"merges": True}, mean, **runs, variances=variance, length=x.rows, run=run)

    name, alpha = unpack_activation(activation, x.channels)
    rows = {"mean": mean, "variance": variance, "weight": weight, "bias": bias, "alpha": alpha}
    return each_quad("standardise", {"activation": name}, empty(x.rows, x.channels), input=x, epsilon=epsilon, **rows)


def _norm(
    x: Tensor, weight: Tensor, bias: Tensor | None, epsilon: float, activation: Activation, **parts: Argument
) -> Tensor:
    require_shape(weight, 1, x.channels)
    require(x.channels % 4 == 0, f"a norm over {x.channels} channels")
    name, alpha = unpack_activation(activation, x.channels)
    output = empty(x.rows, x.channels)
    options = {"centred": bias is not None, "in_parts": bool(parts), "activation": name}
    dispatch(
        kernel("norm", threads=current().variants.line_threads, **options),
        folded(x.rows),
        x.rows * x.channels * WORK_PER_VALUE,
        weight=weight,
        bias=bias,
        alpha=alpha,
        output=output,
        lines=x.rows,
        length=x.quads,
        epsilon=epsilon,
        **parts or {"input": x},
    )
    return output
