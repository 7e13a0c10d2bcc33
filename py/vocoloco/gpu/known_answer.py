"""A quick test that this GPU computes what it should, at sizes off every tile edge."""

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.packing import MatrixShape, pack_columns
from vocoloco.gpu.runtime import Gpu
from vocoloco.gpu.tensor import Matrix, Tensor

_SHAPE = MatrixShape(columns=68, inputs=257, taps=1, precision="f16")
_ROWS = 67


async def check_arithmetic(gpu: Gpu) -> tuple[bool, str]:
    """Small integers make every sum exact, so any difference at all is a fault."""
    random = np.random.default_rng(0)
    x, weight = (random.integers(-8, 9, (rows, _SHAPE.inputs)).astype(np.float32) for rows in (_ROWS, _SHAPE.columns))

    def product() -> Tensor:
        packed = np.frombuffer(pack_columns(weight, _SHAPE), np.int32).reshape(-1, 4)
        return ops.linear(ops.constant(x), Matrix(ops.constant(packed).buffer, _SHAPE))

    wrong = np.count_nonzero(await gpu.evaluate(product) != x @ weight.T)
    if wrong:
        return False, f"{wrong} sums of a matrix product are wrong. Update the GPU's driver."
    return True, "a matrix product gives the known answer"
