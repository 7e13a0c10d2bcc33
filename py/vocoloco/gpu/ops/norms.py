"""Normalisation layers. Each keeps its input's shape; weights and biases are [1, channels]."""

from collections.abc import Mapping

from vocoloco.gpu.kernels import kernel
from vocoloco.gpu.ops.common import WORK_PER_VALUE, Activation, empty, require_shape, unpack_activation
from vocoloco.gpu.recording import Argument, current, dispatch, folded
from vocoloco.gpu.tensor import Tensor, require


def rms_norm(x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    return _norm(x, weight, None, epsilon, None, over_time=False)


def sum_then_rms_norm(parts: Tensor, residual: Tensor, weight: Tensor, epsilon: float) -> tuple[Tensor, Tensor]:
    """`residual` plus the parts of a split product, [count x rows, channels]; and the RMSNorm of that sum."""
    sums = empty(residual.rows, residual.channels)
    extra: dict[str, Argument] = {
        "input": parts,
        "part_count": parts.rows // sums.rows,
        "residual": residual,
        "sums": sums,
    }
    return sums, _norm(sums, weight, None, epsilon, None, over_time=False, parts=extra)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, activation: Activation = None, epsilon: float = 1e-5) -> Tensor:
    return _norm(x, weight, bias, epsilon, activation, over_time=False)


def time_norm(x: Tensor, weight: Tensor, bias: Tensor, activation: Activation = None, epsilon: float = 1e-5) -> Tensor:
    """Normalises each channel over all rows: a GroupNorm with one group per channel."""
    return _norm(x, weight, bias, epsilon, activation, over_time=True)


def _norm(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    epsilon: float,
    activation: Activation,
    *,
    over_time: bool,
    parts: Mapping[str, Argument] | None = None,
) -> Tensor:
    require_shape(weight, 1, x.channels)
    require(x.channels % 4 == 0, f"a norm over {x.channels} channels")
    lines, length = (x.quads, x.rows) if over_time else (x.rows, x.quads)
    threads = 256 if over_time else current().variants.line_threads
    name, alpha = unpack_activation(activation, x.channels)
    output = empty(x.rows, x.channels)
    options = {"centred": bias is not None, "over_time": over_time, "in_parts": bool(parts), "activation": name}
    dispatch(
        kernel("norm", threads=threads, **options),
        folded(lines),
        x.rows * x.channels * WORK_PER_VALUE,
        weight=weight,
        bias=bias,
        alpha=alpha,
        output=output,
        lines=lines,
        length=length,
        epsilon=epsilon,
        **parts or {"input": x},
    )
    return output
