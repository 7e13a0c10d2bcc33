"""Recurrent layers."""

import numpy as np

from vocoloco.gpu.ops.common import WORK_PER_VALUE, constant, like, require_shape, table
from vocoloco.gpu.ops.pointwise import copy
from vocoloco.gpu.ops.products import linear
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import dispatch
from vocoloco.gpu.runtime.tensor import Matrix, Tensor, require

# A unit is a thread, and WebGPU guarantees this many in a workgroup.
_MAX_UNITS = 256
# A dispatch cannot be cancelled, and a driver may stop one that loops for long.
_STEPS_PER_DISPATCH = 512


def lstm(x: Tensor, inputs: Matrix, recurrent: Matrix, state: Tensor | None = None) -> Tensor:
    """[rows, channels] to [rows, directions x units]. A second direction runs from the last row to the first.

    Both matrices come from `packing.gates_by_unit`, and the bias is with `inputs`. `state` has a row of outputs | cells
    for each direction of each segment: the layer starts from it, or from zeros, and leaves its own there. The gaps
    between segments are left undefined.
    """
    units, columns = recurrent.shape.inputs, recurrent.shape.columns
    require(units % 4 == 0 and units <= _MAX_UNITS, f"an LSTM of {units} units")
    require(inputs.shape.columns == columns and columns in (4 * units, 8 * units), f"{columns} gates for {units} units")
    directions, segments = columns // (4 * units), x.sequences
    state = state or copy(constant(np.zeros((len(segments) * directions, 2 * units), np.float32)))
    require_shape(state, len(segments) * directions, 2 * units)
    gates, output = linear(x, inputs), like(x, directions * units)
    for first in range(0, segments.longest, _STEPS_PER_DISPATCH):
        stop = min(first + _STEPS_PER_DISPATCH, segments.longest)
        dispatch(
            kernel("lstm", hidden=units, precision=recurrent.shape.precision),
            (directions, len(segments), 1),
            (stop - first) * units * columns * WORK_PER_VALUE / 4,
            gates=gates,
            weights=recurrent.buffer,
            panel_size=recurrent.shape.panel_quads,
            state=state,
            output=output,
            spans=table(segments.spans),
            directions=directions,
            first_step=first,
            stop_step=stop,
        )
    return output
