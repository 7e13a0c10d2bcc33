"""How a matrix is laid out for the kernels. web/wgsl/lib/weights.wgsl reads this layout.

Output columns are grouped in panels of 16, and a panel is stored depth by depth. Threads that work
side by side thus read adjacent addresses, and a matrix can be converted one run of panels at a time.
This layout is part of the stored model format: see docs/reference/formats.md before changing it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from vocoloco.types.arrays import Floats, ceil_div, round_up

Precision = Literal["f32", "f16", "int8"]

PANEL_COLUMNS = 16
DEPTH_MULTIPLE = 32
_VALUE_BYTES: dict[Precision, int] = {"f32": 4, "f16": 2, "int8": 1}
_LARGEST_F16 = 65504.0


@dataclass(frozen=True)
class MatrixShape:
    """`columns` outputs, each summing `taps` x `inputs` values. A linear layer has one tap."""

    columns: int
    inputs: int
    taps: int
    precision: Precision

    @cached_property
    def depth(self) -> int:
        """Padded with zeros, so that a kernel's inner loop needs no edge test."""
        return round_up(self.taps * round_up(self.inputs, 4), DEPTH_MULTIPLE)

    @cached_property
    def panel_quads(self) -> int:
        scale_quads = PANEL_COLUMNS if self.precision == "int8" else 0
        return 4 * self.depth + scale_quads

    @cached_property
    def panel_bytes(self) -> int:
        return 4 * self.panel_quads * _VALUE_BYTES[self.precision]

    @cached_property
    def size(self) -> int:
        return ceil_div(self.columns, PANEL_COLUMNS) * self.panel_bytes


def pack_columns(values: Floats, shape: MatrixShape) -> bytes:
    """Packs a run of columns, given as PyTorch stores them: [columns, inputs] or [columns, inputs, taps]."""
    count = len(values)
    by_tap = values.reshape(count, shape.inputs, shape.taps).transpose(0, 2, 1)
    flat = pad_channels(by_tap).reshape(count, -1)

    if shape.precision == "int8":
        scales = np.abs(flat).max(axis=1)
        steps = np.rint(flat * (127 / np.maximum(scales, np.float32(1e-30)))[:, None])
        panels = _to_panels(steps.astype(np.int8), shape.depth)
        scale_bytes = np.pad(scales, (0, -count % PANEL_COLUMNS)).view(np.int8).reshape(len(panels), -1)
        return np.concatenate([panels, scale_bytes], axis=1).tobytes()
    return _to_panels(to_f16(flat) if shape.precision == "f16" else flat, shape.depth).tobytes()


def _to_panels(columns: np.ndarray, depth: int) -> np.ndarray:
    padded = _pad(columns, (round_up(len(columns), PANEL_COLUMNS), depth))
    return padded.reshape(-1, PANEL_COLUMNS, depth).transpose(0, 2, 1).reshape(-1, PANEL_COLUMNS * depth)


def to_f16(values: Floats) -> np.ndarray:
    """Clamped, because shaders may assume that there are no infinities."""
    return np.clip(values, -_LARGEST_F16, _LARGEST_F16).astype(np.float16)


def pad_channels(values: np.ndarray) -> np.ndarray:
    """Zeros up to a multiple of 4 channels, so that kernels can load whole vec4s."""
    return _pad(values, (*values.shape[:-1], round_up(values.shape[-1], 4)))


def _pad(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if values.shape == shape:
        return values
    padded = np.zeros(shape, values.dtype)  # np.pad takes ten times as long on a small array
    padded[tuple(map(slice, values.shape))] = values
    return padded


def transposed_as_two_taps(weight: Floats) -> Floats:
    """Rewrites a transposed convolution, [inputs, outputs, 2 x stride], as an ordinary one.

    Output row `t * stride + phase` is `x[t - 1] * w[stride + phase] + x[t] * w[phase]`. That is a
    two-tap convolution to `stride` x outputs columns, whose rows are then interleaved.
    """
    inputs, outputs, kernel = weight.shape
    padded = _pad(weight, (inputs, round_up(outputs, 4), kernel))
    by_phase = padded.reshape(inputs, -1, 2, kernel // 2)[:, :, ::-1].transpose(3, 1, 0, 2)
    return by_phase.reshape(-1, inputs, 2)


def gates_by_unit(weight: Floats, order: str) -> Floats:
    """An LSTM's [directions, 4 x units, ...] as [directions x units x 4, ...], so that a unit's gates are one quad.

    `order` is that of the input, forget, cell and output gates in the checkpoint: "ifco" in PyTorch, "iofc" in ONNX.
    """
    by_gate = weight.reshape(len(weight), 4, -1, *weight.shape[2:])[:, [order.index(gate) for gate in "ifco"]]
    return by_gate.swapaxes(1, 2).reshape(-1, *weight.shape[2:])
