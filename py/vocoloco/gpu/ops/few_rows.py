"""The linear layers of products.py, for a small number of rows that the model fixes, since it is compiled in."""

from vocoloco.gpu.ops import products
from vocoloco.gpu.ops.common import WORK_PER_VALUE, Activation, Gate, output_for, require_shape
from vocoloco.gpu.ops.norms import rms_norm
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import current, dispatch
from vocoloco.gpu.runtime.tensor import Matrix, Tensor, require
from vocoloco.types.arrays import ceil_div

# Each row takes a thread four registers.
_MAX_ROWS = 24


def linear(
    x: Tensor,
    matrix: Matrix,
    activation: Activation | Gate = None,
    *,
    residual: Tensor | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """`residual + activation(x @ matrix + bias)`: [rows, inputs] to [rows, columns]."""
    shape, tile = matrix.shape, current().variants.few_rows
    if tile is None or x.rows > _MAX_ROWS:
        return products.linear(x, matrix, activation, residual=residual, out=out)
    require(shape.taps == 1, f"a linear layer with {shape.taps} taps")
    require_shape(x, x.rows, shape.inputs)
    output, quads = output_for(out, x.rows, products.output_width(matrix, activation)), ceil_div(shape.columns, 4)
    options, arguments = products.product_inputs(x, matrix, output, activation, residual)
    arguments |= {"rows": x.rows, "group_quads": quads, "gain": 1.0}
    work = shape.depth * shape.columns * max(2 * x.rows, WORK_PER_VALUE / 4)
    grid = (ceil_div(quads, tile.across), 1, 1)
    dispatch(kernel("gemm_few", rows=x.rows, **vars(tile), **options), grid, work, **arguments)
    return output


def linear_then_norm(
    x: Tensor, matrix: Matrix, residual: Tensor, norm_weight: Tensor, epsilon: float
) -> tuple[Tensor, Tensor]:
    """`residual + x @ matrix`, and its RMSNorm."""
    total = linear(x, matrix, residual=residual)
    return total, rms_norm(total, norm_weight, epsilon)
