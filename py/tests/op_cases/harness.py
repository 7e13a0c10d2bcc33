"""Runs one kernel case on a device. It needs only NumPy, so that Pyodide can run it too."""

import zlib

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.packing import MatrixShape, pack_columns
from vocoloco.gpu.runtime.tensor import LeakyRelu, Matrix, Snake

from . import references
from .settings import TOLERANCES


class Operands:
    """Makes seeded operands. Each method gives the GPU's operand and the reference's float64 copy."""

    def __init__(self, name, arithmetic):
        self._arithmetic = arithmetic
        self.random = np.random.default_rng(zlib.crc32(name.encode()))

    def normal(self, *shape, scale=1.0, mean=0.0):
        return (mean + scale * self.random.standard_normal(shape)).astype(np.float32)

    def dense(self, rows, channels, **spread):
        values = self.normal(rows, channels, **spread)
        return ops.constant(values), values.astype(np.float64)

    def view(self, rows, channels, **spread):
        """A view surrounded by NaN, which poisons the result of any stray read."""
        if channels % 4:
            return self.dense(rows, channels, **spread)
        values = self.normal(rows, channels, **spread)
        framed = ops.constant(np.pad(values, ((1, 1), (4, 8)), constant_values=np.nan))
        return framed.slice_rows(1, rows + 1).split(4, channels, 8)[1], values.astype(np.float64)

    def matrix(self, columns, inputs, taps=1, precision="f32", bias=True):
        if self._arithmetic == "int8" or precision == "f32":
            precision = self._arithmetic  # or a kernel that rounds would not be given this matrix
        weight = self.normal(columns, inputs, taps, scale=(inputs * taps) ** -0.5)
        bias, bias_values = self.dense(1, columns) if bias else (None, 0)
        return self.pack(weight, precision, bias), references.rounded(weight, precision), bias_values

    def pack(self, weight, precision, bias):
        shape = MatrixShape(*weight.shape, precision)
        packed = np.frombuffer(pack_columns(weight, shape), np.int32)
        return Matrix(ops.constant(packed.reshape(-1, 4)).buffer, shape, bias)

    def activation(self, name, channels):
        alpha, values = self.dense(1, channels, mean=1.0, scale=0.2)
        ours = {"snake": Snake(alpha), "leaky": LeakyRelu(0.2)}.get(name, name)
        return ours, lambda x: references.activate(x, name, values)


async def check(gpu, name, case, arithmetic="f32"):
    """Raises AssertionError unless the GPU gives what the case expects."""
    expected = None

    def network():
        nonlocal expected
        # Seeded by the variants too, since a pooled buffer may still hold another variant's result.
        result, expected = case(Operands(name + repr(gpu.variants), arithmetic))
        return result

    with gpu.workspace(rounds=True) as space:
        result = await space.run(network)
        exact = expected.dtype.kind == "i"
        found = await space.read(result, np.int32 if exact else np.float32)
    assert found.shape == expected.shape, f"{name}: shape {found.shape}, not {expected.shape}"
    error = np.abs(found - expected).max() / np.abs(expected).max()
    assert error <= (0 if exact else TOLERANCES[arithmetic]), f"{name}: relative error {error:.2e}"
