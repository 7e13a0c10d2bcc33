"""The linear layers of products.py, for so few rows that reading the weights is most of the work."""

from vocoloco.gpu.ops import products
from vocoloco.gpu.ops.common import WORK_PER_VALUE, Activation, Gate, empty, output_for, require_shape
from vocoloco.gpu.ops.norms import rms_norm
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import current, dispatch
from vocoloco.gpu.runtime.tensor import Matrix, Tensor, require
from vocoloco.gpu.runtime.tiles import MatvecTile
from vocoloco.types.arrays import ceil_div

# Each row takes a thread four registers.
_MAX_ROWS = 24
_STEP_ROWS = 8


def linear(
    x: Tensor,
    matrix: Matrix,
    activation: Activation | Gate = None,
    *,
    residual: Tensor | None = None,
    out: Tensor | None = None,
    feeds_product: bool = False,
) -> Tensor:
    """`residual + activation(x @ matrix + bias)`, for a number of rows that the model fixes: it is compiled in."""
    tile = current().variants.few_rows
    if tile is None or x.rows > _MAX_ROWS:
        return products.linear(x, matrix, activation, residual=residual, out=out, feeds_product=feeds_product)
    output = output_for(out, x, products.output_width(matrix, activation))
    return _multiply(x, matrix, output, activation, residual, tile, x.rows)


def step(
    x: Tensor,
    matrix: Matrix,
    activation: Activation = None,
    *,
    norm: tuple[Tensor, Tensor] | None = None,
    residual: Tensor | None = None,
    out: Tensor | None = None,
    cursors: Tensor | None = None,
) -> Tensor:
    """A linear layer for any number of a decoder's rows, perhaps after a LayerNorm of `norm=(weight, bias)`.

    With `cursors`, each row goes to the row of `out` that its cursor names.
    """
    variants, output = current().variants, out or empty(x.rows, matrix.shape.columns)
    if x.rows == 1 and not norm and not out:
        return products.matvec(x, matrix, activation, residual=residual)
    require_shape(output, output.rows if cursors else x.rows, matrix.shape.columns)
    require(not norm or x.channels % 4 == 0, f"a norm over {x.channels} channels")
    tile, rows_each = (variants.matvec, 1) if x.rows == 1 else (variants.few_rows or variants.matvec, _STEP_ROWS)
    return _multiply(x, matrix, output, activation, residual, tile, rows_each, norm, cursors)


def linear_then_norm(
    x: Tensor, matrix: Matrix, residual: Tensor, norm_weight: Tensor, epsilon: float
) -> tuple[Tensor, Tensor]:
    """`residual + x @ matrix`, and its RMSNorm."""
    total = linear(x, matrix, residual=residual)
    return total, rms_norm(total, norm_weight, epsilon)


def _multiply(
    x: Tensor,
    matrix: Matrix,
    output: Tensor,
    activation: Activation | Gate,
    residual: Tensor | None,
    tile: MatvecTile,
    rows_each: int,
    norm: tuple[Tensor, Tensor] | None = None,
    cursors: Tensor | None = None,
) -> Tensor:
    shape, (norm_weight, norm_bias) = matrix.shape, norm or (None, None)
    require(shape.taps == 1, f"a linear layer with {shape.taps} taps")
    require_shape(x, x.rows, shape.inputs)
    options, arguments = products.product_inputs(x, matrix, output, activation, residual)
    options |= {"norm": "layer" if norm else None, "has_cursors": cursors is not None}
    arguments |= {"norm_weight": norm_weight, "norm_bias": norm_bias, "cursors": cursors}
    grid = (ceil_div(shape.columns, 4 * tile.across), ceil_div(x.rows, rows_each), 1)
    work = shape.depth * shape.columns * grid[1] * max(2 * rows_each, WORK_PER_VALUE / 4)
    dispatch(kernel("gemm_few", rows=rows_each, **vars(tile), **options), grid, work, **arguments)
    return output
