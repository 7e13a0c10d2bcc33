"""Builds an ONNX graph over a checkpoint's weights, in a chosen precision."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..checkpoints import Checkpoint

CONTRIB = "com.microsoft"
_INT8_BLOCK = 128
# MatMulNBits rounds its activations to int8 too at this level, and multiplies them four at a time.
_INT8_ARITHMETIC = 4


@dataclass(frozen=True)
class Settings:
    precision: Literal["f16", "f32"] = "f32"
    matrices: Literal["float", "int8 weights", "int8 arithmetic"] = "float"
    attention: Literal["fused attention", "plain attention"] | None = None
    layout: Literal["NHWC", "NCHW"] | None = None

    @property
    def rounds(self) -> bool:
        return self.precision == "f16" or self.matrices == "int8 arithmetic"

    def __str__(self) -> str:
        return ", ".join(choice for choice in vars(self).values() if choice not in (None, "float"))


class Graph:
    """Values are known by their names. Activations are [1, rows, channels], as the fused ops expect."""

    def __init__(self, checkpoint: Checkpoint, settings: Settings) -> None:
        self.checkpoint, self.settings = checkpoint, settings
        self.dtype = np.dtype({"f16": np.float16, "f32": np.float32}[settings.precision])
        self.inputs: dict[str, np.ndarray] = {}
        self.outputs: dict[str, np.ndarray] = {}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, values: np.ndarray) -> str:
        self.inputs[name] = self.cast(values)
        return name

    def output(self, value: str, shape: Sequence[int], dtype: Any = None) -> str:
        self.outputs[value] = np.zeros(shape, dtype or self.dtype)
        return value

    def cast(self, values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(values, self.dtype if values.dtype.kind == "f" else None)

    def constant(self, values: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(self.cast(np.asarray(values)), name))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.checkpoint.tensor(name))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.op_with_outputs(1, kind, *inputs, **attributes)[0]

    def op_with_outputs(self, count: int, kind: str, *inputs: str, **attributes: Any) -> list[str]:
        name = f"{kind}{len(self._nodes)}"
        outputs = [f"{name}.{index}" for index in range(count)]
        self._nodes.append(helper.make_node(kind, inputs, outputs, name, **attributes))
        return outputs

    def add_and_norm(self, kind: str, x: str, update: str, *weights: str, epsilon: float) -> tuple[str, str]:
        """The sum, and its norm, from one kernel."""
        normed, _, _, total = self.op_with_outputs(4, kind, x, update, *weights, epsilon=epsilon, domain=CONTRIB)
        self._nodes[-1].output[1:3] = ["", ""]  # the statistics, which only training needs
        return total, normed

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.constant(shape))

    def split_rows(self, x: str, *counts: int) -> list[str]:
        return self.op_with_outputs(len(counts), "Split", x, self.constant(counts), axis=1)

    def rows_from(self, x: str, first: int) -> str:
        return self.op("Slice", x, *(self.constant([bound]) for bound in (first, np.iinfo(np.int32).max, 1)))

    def linear(self, x: str, name: str, *, bias: bool = True) -> str:
        return self.product(x, self.checkpoint.tensor(f"{name}.weight"), self.weight(f"{name}.bias") if bias else None)

    def product(self, x: str, matrix: np.ndarray, bias: str | None = None) -> str:
        """`matrix` is [outputs, inputs]. ONNX Runtime fuses the bias into the product, or into what follows."""
        y = (
            self.op("MatMul", x, self.constant(matrix.T))
            if self.settings.matrices == "float"
            else self._int8(x, matrix)
        )
        return self.op("Add", y, bias) if bias else y

    def attend(self, q: str, k: str, v: str, heads: int, head_size: int) -> str:
        if self.settings.attention == "fused attention":
            return self.op("MultiHeadAttention", q, k, v, num_heads=heads, domain=CONTRIB)

        def by_head(x: str, *order: int) -> str:
            return self.op("Transpose", self.reshape(x, 1, -1, heads, head_size), perm=order)

        q = self.op("Mul", q, self.constant(head_size**-0.5))
        shares = self.op("Softmax", self.op("MatMul", by_head(q, 0, 2, 1, 3), by_head(k, 0, 2, 3, 1)))
        mixed = self.op("MatMul", shares, by_head(v, 0, 2, 1, 3))
        return self.reshape(self.op("Transpose", mixed, perm=(0, 2, 1, 3)), 1, -1, heads * head_size)

    def save(self, path: Path) -> None:
        """The weights go in a file beside it, since a model may not pass 2 GB."""
        inputs, outputs = (
            [describe(name, values) for name, values in arrays.items()] for arrays in (self.inputs, self.outputs)
        )
        model = as_model(helper.make_graph(self._nodes, "peer", inputs, outputs))
        while self._constants:
            model.graph.initializer.append(self._constants.pop())
        onnx.save(model, path, save_as_external_data=True)

    def _int8(self, x: str, matrix: np.ndarray) -> str:
        outputs, inputs = matrix.shape
        # A scale for each output, as in our engine, holds the checkpoint's values exactly.
        scales = np.abs(matrix).max(axis=1, keepdims=True) / 127
        steps = (np.rint(matrix / scales) + 128).astype(np.uint8).reshape(outputs, -1, _INT8_BLOCK)
        weights = self.constant(steps), self.constant(np.repeat(scales, steps.shape[1], axis=1))
        level = _INT8_ARITHMETIC if self.settings.matrices == "int8 arithmetic" else 0
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": _INT8_BLOCK}
        return self.op("MatMulNBits", x, *weights, **shape, accuracy_level=level, domain=CONTRIB)


def describe(name: str, values: np.ndarray) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(values.dtype), values.shape)


def as_model(graph: onnx.GraphProto) -> onnx.ModelProto:
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)
