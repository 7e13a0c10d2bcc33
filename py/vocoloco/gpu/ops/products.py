"""Linear layers and convolutions: all one matrix product, with different loaders and epilogues."""

from dataclasses import replace

from vocoloco.arrays import ceil_div, round_up
from vocoloco.gpu.kernels import kernel
from vocoloco.gpu.ops.common import (
    WORK_PER_VALUE,
    Activation,
    Gate,
    each_quad,
    empty,
    output_for,
    require_shape,
    unpack_activation,
)
from vocoloco.gpu.packing import DEPTH_MULTIPLE
from vocoloco.gpu.recording import Argument, current, dispatch, folded
from vocoloco.gpu.tensor import Matrix, Tensor, require

_MAX_PARTS = 8


def linear(
    x: Tensor,
    matrix: Matrix,
    activation: Activation | Gate = None,
    *,
    residual: Tensor | None = None,
    gain: float = 1.0,
    out: Tensor | None = None,
) -> Tensor:
    """`residual + gain * activation(x @ matrix + bias)`: [rows, inputs] to [rows, columns].

    A gate halves the columns, and takes no residual or gain.
    """
    require(matrix.shape.taps == 1, f"a linear layer with {matrix.shape.taps} taps")
    output = output_for(out, x.rows, _width(matrix, activation))
    if activation is None and current().variants.splits(matrix.shape):
        _gemm_in_parts(x, matrix, output, residual, gain)
    else:
        _gemm(x, matrix, output, x.rows, activation, residual, gain=gain)
    return output


def matvec(
    x: Tensor,
    matrix: Matrix,
    activation: Activation = None,
    *,
    residual: Tensor | None = None,
    into: tuple[Tensor, Tensor] | None = None,
) -> Tensor:
    """`linear` for one row. With `into=(cache, cursor)` it writes that row of the cache, and returns the cache."""
    require_shape(x, 1, matrix.shape.inputs)
    output, cursor = into or (output_for(None, 1, matrix.shape.columns), None)
    require_shape(output.slice_rows(0, 1), 1, matrix.shape.columns)
    tile = current().variants.matvec
    options, arguments = _product(x, matrix, output, activation, residual)
    options["has_cursor"] = cursor is not None
    grid = (ceil_div(output.quads, tile.across), 1, 1)
    work = matrix.shape.depth * matrix.shape.columns * WORK_PER_VALUE / 4
    arguments |= {"rows": 1, "group_quads": output.quads, "gain": 1.0, "cursor": cursor}
    dispatch(kernel("matvec", **vars(tile), **options), grid, work, **arguments)
    return output


def conv(
    x: Tensor,
    matrix: Matrix,
    activation: Activation | Gate = None,
    *,
    stride: int = 1,
    dilation: int = 1,
    padding: int | None = None,
    groups: int = 1,
    leak: float = 1.0,
    residual: Tensor | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """A convolution along the rows, padded with zeros: [rows, groups x inputs] to [rows / stride, columns].

    Without `padding` the length is kept. The input first goes through a leaky ReLU of slope `leak`.
    """
    reach = dilation * (matrix.shape.taps - 1)
    if padding is None:
        padding, rows = (reach + 1) // 2, ceil_div(x.rows, stride)
    else:
        rows = (x.rows + 2 * padding - reach - 1) // stride + 1
    require(rows > 0, f"a convolution of {matrix.shape.taps} taps over {x.rows} rows")
    output = output_for(out, rows, _width(matrix, activation))
    gather = {"step": stride, "dilation": dilation, "padding": padding, "leak": leak}
    _gemm(x, matrix, output, rows, activation, residual, groups=groups, gather=gather)
    return output


def conv_transposed(x: Tensor, matrix: Matrix, *, stride: int, leak: float = 1.0) -> Tensor:
    """Upsamples [rows, inputs] to [rows x stride, outputs], cropping ceil(stride / 2) rows on the left.

    The kernel is 2 x stride long, and `matrix` comes from `packing.transposed_as_two_taps`.
    """
    shape = matrix.shape
    require(shape.taps == 2 and shape.columns % (4 * stride) == 0, f"{shape.columns} columns at stride {stride}")
    output = output_for(None, x.rows * stride, shape.columns // stride)
    gather = {"step": 1, "dilation": 1, "padding": 1, "leak": leak}
    interleave = {"phases": stride, "crop": ceil_div(stride, 2), "output_rows": output.rows}
    _gemm(x, matrix, output, x.rows + 1, None, None, gather=gather, interleave=interleave)
    return output


def _width(matrix: Matrix, activation: Activation | Gate) -> int:
    if activation not in ("swiglu", "wavenet"):
        return matrix.shape.columns
    require(matrix.shape.columns % 8 == 0, f"a gate over {matrix.shape.columns} columns")
    return matrix.shape.columns // 2


def _gemm(
    x: Tensor,
    matrix: Matrix,
    output: Tensor,
    rows: int,
    activation: Activation | Gate,
    residual: Tensor | None,
    *,
    gain: float = 1.0,
    groups: int = 1,
    gather: dict[str, float] | None = None,
    interleave: dict[str, int] | None = None,
) -> None:
    shape = matrix.shape
    require_shape(x, x.rows, groups * shape.inputs)
    require(groups == 1 or shape.inputs % 4 == shape.columns % (4 * groups) == 0, f"{groups} uneven groups")
    group_quads = ceil_div(shape.columns, 4 * groups)
    tile = current().variants.gemm(group_quads)
    options, arguments = _product(x, matrix, output, activation, residual)
    options |= {"gathers": gather is not None, "interleaves": interleave is not None}
    arguments |= {"rows": rows, "group_quads": group_quads, "gain": gain, **(gather or {}), **(interleave or {})}
    grid = folded(ceil_div(rows, tile.down * tile.rows), groups * ceil_div(group_quads, tile.across * tile.quads))
    work = rows * shape.columns * (2 * shape.depth + WORK_PER_VALUE)
    dispatch(kernel(tile.kernel, **vars(tile), **options), grid, work, **arguments)


def _gemm_in_parts(x: Tensor, matrix: Matrix, output: Tensor, residual: Tensor | None, gain: float) -> None:
    shape, variants = matrix.shape, current().variants
    require_shape(x, x.rows, shape.inputs)
    tile = variants.wide_gemm
    down, across = ceil_div(x.rows, tile.down * tile.rows), ceil_div(output.quads, tile.across * tile.quads)
    wanted = min(max(round(variants.split_tiles / (down * across)), 1), _MAX_PARTS)
    part_depth = round_up(ceil_div(shape.depth, wanted), DEPTH_MULTIPLE)
    count = ceil_div(shape.depth, part_depth)

    parts = empty(count * x.rows, shape.columns)
    options, arguments = _product(x, replace(matrix, bias=None), parts, None, None)
    options["in_parts"] = True
    arguments |= {"rows": x.rows, "group_quads": output.quads, "gain": 1.0, "part_quads": part_depth // 4}
    work = 2 * x.rows * shape.columns * shape.depth
    dispatch(kernel(tile.kernel, **vars(tile), **options), folded(down, count * across), work, **arguments)

    if residual is not None:
        require_shape(residual, x.rows, shape.columns)
    given = {"has_bias": matrix.bias is not None, "has_residual": residual is not None}
    each_quad("sum_parts", given, output, parts=parts, part_count=count, bias=matrix.bias, residual=residual, gain=gain)


def _product(
    x: Tensor, matrix: Matrix, output: Tensor, activation: Activation | Gate, residual: Tensor | None
) -> tuple[dict[str, object], dict[str, Argument]]:
    """The options and arguments of lib/product.wgsl that do not depend on the kernel."""
    shape = matrix.shape
    name, alpha = unpack_activation(activation, shape.columns)
    if residual is not None:
        require_shape(residual, output.rows, shape.columns)
    options: dict[str, object] = {
        **dict.fromkeys(("gathers", "interleaves", "in_parts", "has_cursor"), False),
        "precision": shape.precision,
        "activation": name,
        "has_bias": matrix.bias is not None,
        "has_residual": residual is not None,
    }
    return options, {
        "input": x,
        "input_rows": x.rows,
        "input_quads": ceil_div(shape.inputs, 4),
        "weights": matrix.buffer,
        "taps": shape.taps,
        "depth_quads": shape.depth // 4,
        "panel_size": shape.panel_quads,
        "bias": matrix.bias,
        "alpha": alpha,
        "residual": residual,
        "output": output,
    }
