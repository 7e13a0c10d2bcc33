"""The ops that networks are written in. Calling one records a dispatch: see `Workspace.record`.

Tensors are `[rows, channels]`, with time along the rows. Ids are int32 and the rest is f32.
"""

from vocoloco.gpu.ops import few_rows
from vocoloco.gpu.ops.attention import (
    attend,
    attend_cached,
    attend_in_slots,
    attend_relative,
    attention_weights,
    norm_rope,
    rotation_table,
)
from vocoloco.gpu.ops.choices import RowControls, TokenControls, append_row, append_token, argmax, reveal, score_cells
from vocoloco.gpu.ops.common import constant, constants, empty
from vocoloco.gpu.ops.norms import layer_norm, moments, rms_norm, time_norm
from vocoloco.gpu.ops.pointwise import (
    activate,
    add,
    concat,
    copy,
    depthwise_conv,
    embed,
    gaussian,
    guided_step,
    inverse_spline,
    median,
    repeat_rows,
    round_to,
    scale_runs,
    spread,
    take_rows,
)
from vocoloco.gpu.ops.products import (
    conv,
    conv_2d,
    conv_transposed,
    linear,
    linear_then_norm,
    linear_where_masked,
    matvec,
)
from vocoloco.gpu.ops.recurrent import lstm
from vocoloco.gpu.ops.spectral import HarmonicSource, from_log_polar, harmonics, to_polar

__all__ = [
    "HarmonicSource",
    "RowControls",
    "TokenControls",
    "activate",
    "add",
    "append_row",
    "append_token",
    "argmax",
    "attend",
    "attend_cached",
    "attend_in_slots",
    "attend_relative",
    "attention_weights",
    "concat",
    "constant",
    "constants",
    "conv",
    "conv_2d",
    "conv_transposed",
    "copy",
    "depthwise_conv",
    "embed",
    "empty",
    "few_rows",
    "from_log_polar",
    "gaussian",
    "guided_step",
    "harmonics",
    "inverse_spline",
    "layer_norm",
    "linear",
    "linear_then_norm",
    "linear_where_masked",
    "lstm",
    "matvec",
    "median",
    "moments",
    "norm_rope",
    "repeat_rows",
    "reveal",
    "rms_norm",
    "rotation_table",
    "round_to",
    "scale_runs",
    "score_cells",
    "spread",
    "take_rows",
    "time_norm",
    "to_polar",
]
