"""The checkpoint and the layout behind data/store-v1: one tensor of every kind and precision."""

import numpy as np

from vocoloco.weights.files import Part

SHAPES = {"a.weight": (20, 6), "a.bias": (20,), "b.weight": (20, 6), "conv.weight": (5, 3, 2), "table": (70, 4)}
TENSORS = {
    name: np.random.RandomState(n).randint(-127, 128, shape).astype(np.float32)
    for n, (name, shape) in enumerate(SHAPES.items())
}
TENSORS["b.weight"][:, 0] = 127  # so that int8 holds it exactly


def _describe(layout):
    layout.linear("a")
    layout.linear("b", bias=False, precision="int8")
    layout.linear("conv", bias=False, precision="f32")
    layout.table("table")


PART = Part("sample", "model.safetensors", "f16", _describe)
