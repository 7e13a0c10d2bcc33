"""Linear layers and convolutions: all one matrix product, with different loaders and epilogues."""

from collections.abc import Mapping

from vocoloco.gpu.ops.common import (
    WORK_PER_VALUE,
    Activation,
    Gate,
    each_quad,
    empty,
    like,
    output_for,
    owners_of,
    require_gaps,
    require_shape,
    unpack_activation,
)
from vocoloco.gpu.ops.norms import rms_norm, sum_then_rms_norm
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.packing import DEPTH_MULTIPLE
from vocoloco.gpu.runtime.recording import Argument, current, dispatch, folded
from vocoloco.gpu.runtime.tensor import Matrix, Tensor, require
from vocoloco.gpu.runtime.variants import is_deep
from vocoloco.types.arrays import ceil_div, round_up

_MAX_PARTS = 8


def linear(
    x: Tensor,
    matrix: Matrix,
    activation: Activation | Gate = None,
    *,
    residual: Tensor | None = None,
    gain: float = 1.0,
    out: Tensor | None = None,
    feeds_product: bool = False,
) -> Tensor:
    """`residual + gain * activation(x @ matrix + bias)`: [rows, inputs] to [rows, columns].

    A gate halves the columns, and takes no residual or gain. `feeds_product` promises that only `linear` or `conv`
    reads the result, which may then be stored in f16.
    """
    require(matrix.shape.taps == 1, f"a linear layer with {matrix.shape.taps} taps")
    output = output_for(out, x, output_width(matrix, activation), feeds_product=feeds_product)
    if activation is None and current().variants.splits(matrix.shape):
        _sum_parts(_gemm_in_parts(x, matrix), matrix.bias, output, residual, gain)
    else:
        _gemm(x, matrix, output, x.rows, activation, residual, gain=gain)
    return output


def linear_where_masked(x: Tensor, heads: Matrix, codes: Tensor, mask_id: int) -> Tensor:
    """`linear` to [frames, codebooks x vocabulary], left undefined for the cells of `codes` that are not masked."""
    shape, variants, codebooks = heads.shape, current().variants, codes.channels
    require_shape(x, codes.rows, shape.inputs)
    picked, output = empty(codebooks, 1 + x.rows), like(x, shape.columns)
    listing: dict[str, Argument] = {"codes": codes, "picked": picked, "frames": x.rows, "mask_id": mask_id}
    dispatch(kernel("masked_frames"), (codebooks, 1, 1), codebooks * x.rows * WORK_PER_VALUE, **listing)

    vocabulary, tile = shape.columns // codebooks, variants.gemm(shape, output.quads)
    quads = ceil_div(vocabulary + 3, 4)  # since a codebook may start anywhere in a quad
    options, arguments = product_inputs(x, heads, output, None, None)
    arguments |= {"group_quads": quads, "picked": picked, "group_columns": vocabulary, "last_quad": output.quads - 1}
    grid = folded(ceil_div(x.rows, tile.tile_rows), codebooks * ceil_div(quads, tile.tile_quads))
    work = 2 * x.rows * shape.columns * shape.depth
    dispatch(kernel(tile.kernel, **vars(tile), **options | {"picks": True}), grid, work, **arguments)
    return output


def linear_then_norm(
    x: Tensor, matrix: Matrix, residual: Tensor, norm_weight: Tensor, epsilon: float
) -> tuple[Tensor, Tensor]:
    """`residual + x @ matrix`, and its RMSNorm. Where the product is split, the norm adds up the parts."""
    if matrix.bias is None and current().variants.splits(matrix.shape):
        require_shape(residual, x.rows, matrix.shape.columns)
        return sum_then_rms_norm(_gemm_in_parts(x, matrix), residual, norm_weight, epsilon)
    total = linear(x, matrix, residual=residual)
    return total, rms_norm(total, norm_weight, epsilon)


def matvec(
    x: Tensor,
    matrix: Matrix,
    activation: Activation | Gate = None,
    *,
    rms: tuple[Tensor, float] | None = None,
    residual: Tensor | None = None,
) -> Tensor:
    """`linear` for one row, perhaps after an RMSNorm of `rms=(weight, epsilon)`."""
    shape, variants = matrix.shape, current().variants
    norm_weight, epsilon = rms or (None, None)
    for row in filter(None, (x, norm_weight)):
        require_shape(row, 1, shape.inputs)
    require(not rms or x.channels % 4 == 0, f"a norm over {x.channels} channels")
    output = empty(1, output_width(matrix, activation))
    tile = variants.deep_matvec if is_deep(shape) else variants.matvec
    options, arguments = product_inputs(x, matrix, output, activation, residual)
    dispatch(
        kernel(tile.kernel, **vars(tile), **options, norm="rms" if rms else None),
        (ceil_div(shape.columns, 4 * tile.tile_quads), 1, 1),
        shape.depth * shape.columns * WORK_PER_VALUE / 4,
        norm_weight=norm_weight,
        epsilon=epsilon,
        **arguments,
    )
    return output


def conv(
    x: Tensor,
    matrix: Matrix,
    activation: Activation | Gate = None,
    *,
    stride: int = 1,
    dilation: int = 1,
    padding: int | tuple[int, int] | None = None,
    groups: int = 1,
    leak: float = 1.0,
    residual: Tensor | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """A convolution along the rows, padded with zeros: [rows, groups x inputs] to [rows / stride, columns].

    `padding` may be (left, right). Without it the length is kept. The input first goes through a leaky ReLU of
    slope `leak`.
    """
    reach = dilation * (matrix.shape.taps - 1)
    padding = ((reach + 1) // 2, reach // 2) if padding is None else padding
    left, right = (padding, padding) if isinstance(padding, int) else padding
    require_gaps(x, max(left, right))
    require(all(start % stride == 0 for start, _ in x.sequences.spans), "a segment that starts within a stride")
    segments = x.sequences.strided(stride, left + right - reach)
    rows, width = segments.rows, output_width(matrix, activation)
    require(rows > 0, f"a convolution of {matrix.shape.taps} taps over {x.rows} rows")
    output = out or empty(rows, width).holding(x.segments and segments)
    require_shape(output, rows, width)
    gather = {"step": stride, "dilation": dilation, "padding": left, "leak": leak}
    _gemm(x, matrix, output, rows, activation, residual, groups=groups, gather=gather)
    return output


def conv_2d(
    x: Tensor,
    matrix: Matrix,
    activation: Activation = None,
    *,
    size: tuple[int, int],
    taps_down: int = 1,
    stride: int = 1,
    dilation: int = 1,
    residual: Tensor | None = None,
) -> Tensor:
    """Convolves images of `size`, each padded by itself: [images x height x width, inputs] to as many rows / stride.

    The matrix's taps are `taps_down` lines. The stride and the dilation are along the width.
    """
    (height, width), taps_across = size, matrix.shape.taps // taps_down
    require(x.rows % (height * width) == width % stride == 0, f"{x.rows} rows as images of {size} at stride {stride}")
    output = empty(x.rows // stride, matrix.shape.columns)
    gather = {"step": stride, "dilation": dilation, "padding": taps_across // 2 * dilation, "leak": 1}
    gather |= {"height": height, "width": width, "output_width": width // stride}
    gather |= {"taps_across": taps_across, "padding_above": taps_down // 2}
    _gemm(x, matrix, output, output.rows, activation, residual, gather=gather)
    return output


def conv_transposed(x: Tensor, matrix: Matrix, *, stride: int, leak: float = 1.0, is_causal: bool = False) -> Tensor:
    """Upsamples [rows, inputs] to [rows x stride, outputs], cropping ceil(stride / 2) rows on the left.

    The kernel is 2 x stride long, and `matrix` comes from `packing.transposed_as_two_taps`. A causal one is
    cropped on the right alone.
    """
    shape = matrix.shape
    require(shape.taps == 2 and shape.columns % (4 * stride) == 0, f"{shape.columns} columns at stride {stride}")
    require_gaps(x, 1)
    output = empty(x.rows * stride, shape.columns // stride).holding(x.segments and x.segments.upsampled(stride))
    gather = {"step": 1, "dilation": 1, "padding": 1, "leak": leak}
    interleave = {"phases": stride, "crop": 0 if is_causal else ceil_div(stride, 2), "output_rows": output.rows}
    _gemm(x, matrix, output, x.rows + (not is_causal), None, None, gather=gather, interleave=interleave)
    return output


def output_width(matrix: Matrix, activation: Activation | Gate) -> int:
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
    gather: Mapping[str, float] | None = None,
    interleave: dict[str, int] | None = None,
) -> None:
    shape = matrix.shape
    require_shape(x, x.rows, groups * shape.inputs)
    require(groups == 1 or shape.inputs % 4 == shape.columns % (4 * groups) == 0, f"{groups} uneven groups")
    group_quads = ceil_div(shape.columns, 4 * groups)
    variants = current().variants
    tile = variants.gemm(shape, group_quads)
    options, arguments = product_inputs(x, matrix, output, activation, residual)
    options |= {"gathers": gather is not None, "interleaves": interleave is not None}
    options |= {"leaks": gather["leak"] != 1, "in_images": "height" in gather} if gather else {}
    arguments |= {"rows": rows, "group_quads": group_quads, "gain": gain, **(gather or {}), **(interleave or {})}
    grid = folded(ceil_div(rows, tile.tile_rows), groups * ceil_div(group_quads, tile.tile_quads))
    work = rows * shape.columns * (2 * shape.depth + WORK_PER_VALUE)
    dispatch(kernel(tile.kernel, **vars(tile), **options), grid, work, **arguments)


def _gemm_in_parts(x: Tensor, matrix: Matrix) -> Tensor:
    """Products over runs of the depth, without the bias: [count x rows, columns]."""
    shape, variants = matrix.shape, current().variants
    require_shape(x, x.rows, shape.inputs)
    tile = variants.gemm(shape, variants.wide_from_quads)
    down, across = ceil_div(x.rows, tile.tile_rows), ceil_div(shape.columns, 4 * tile.tile_quads)
    wanted = min(max(round(variants.split_tiles / (down * across)), 1), _MAX_PARTS)
    part_depth = round_up(ceil_div(shape.depth, wanted), DEPTH_MULTIPLE)
    count = ceil_div(shape.depth, part_depth)

    parts = empty(count * x.rows, shape.columns)
    options, arguments = product_inputs(x, Matrix(matrix.buffer, shape), parts, None, None)
    options["in_parts"] = True
    arguments["part_quads"] = part_depth // 4
    work = 2 * x.rows * shape.columns * shape.depth
    dispatch(kernel(tile.kernel, **vars(tile), **options), folded(down, count * across), work, **arguments)
    return parts


def _sum_parts(parts: Tensor, bias: Tensor | None, output: Tensor, residual: Tensor | None, gain: float) -> None:
    if residual is not None:
        require_shape(residual, output.rows, output.channels)
    given = {"has_bias": bias is not None, "has_residual": residual is not None}
    count = parts.rows // output.rows
    each_quad("sum_parts", given, output, parts=parts, part_count=count, bias=bias, residual=residual, gain=gain)


def product_inputs(
    x: Tensor, matrix: Matrix, output: Tensor, activation: Activation | Gate, residual: Tensor | None
) -> tuple[dict[str, object], dict[str, Argument]]:
    """The options and arguments of lib/product.wgsl that do not depend on the kernel."""
    shape = matrix.shape
    name, alpha = unpack_activation(activation, shape.columns)
    if residual is not None:
        require_shape(residual, output.rows, shape.columns)
    options: dict[str, object] = {
        **dict.fromkeys(("gathers", "in_images", "leaks", "interleaves", "in_parts", "picks", "has_cursors"), False),
        "packed": bool(output.segments),
        "f16_input": x.buffer.holds_f16,
        "f16_output": output.buffer.holds_f16,
        "precision": shape.precision,
        "activation": name,
        "has_bias": matrix.bias is not None,
        "has_residual": residual is not None,
    }
    return options, {
        "input": x,
        "rows": x.rows,
        "group_quads": ceil_div(shape.columns, 4),
        "gain": 1.0,
        "owners": owners_of(output),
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
