"""Maps Silero's tensors to those that network.py uses."""

from functools import partial

import numpy as np

from vocoloco.gpu.runtime.packing import gates_by_unit
from vocoloco.models.silero import network
from vocoloco.types.arrays import Floats, ceil_div
from vocoloco.weights.cache.layout import Layout

PART = "detector"


def describe(layout: Layout) -> None:
    frames = network.CHUNK_FRAMES
    for number, stride in enumerate(network.STRIDES, 1):
        name, kept = f"conv{number}", ceil_div(frames, stride)
        outputs, inputs, _ = layout.span(f"{name}.weight").shape
        banded = partial(_banded, frames=frames, stride=stride)
        layout.derived_matrix(name, [f"{name}.weight"], (kept * outputs, frames * inputs, 1), banded)
        layout.dense(f"{name}.bias", [f"{name}.bias"], (1, kept * outputs), partial(np.tile, reps=kept))
        frames = kept

    for name, key in (("inputs", "lstm_cell.weight_ih"), ("recurrent", "lstm_cell.weight_hh")):
        layout.derived_matrix(name, [key], (*layout.span(key).shape, 1), _by_unit)
    biases = ["lstm_cell.bias_ih", "lstm_cell.bias_hh"]
    layout.dense("inputs.bias", biases, (1, *layout.span(biases[0]).shape), lambda a, b: _by_unit(a + b))
    layout.linear("final_conv")


def _banded(weight: Floats, frames: int, stride: int) -> Floats:
    """A convolution of three taps, padded with zeros, as a matrix from all of its frames to all of its results."""
    bands = [np.kron(np.eye(frames, k=tap - 1, dtype=np.float32)[::stride], weight[:, :, tap]) for tap in range(3)]
    matrix: Floats = np.sum(bands, axis=0)
    return matrix


def _by_unit(gates: Floats) -> Floats:
    return gates_by_unit(gates[None], "ifco")
