"""The cases of the ops that VoxCPM brought: products of a few rows, causal convolutions, rounding and guidance."""

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.packing import transposed_as_two_taps

from . import references as ref
from .cases import cases


@cases(
    *(dict(rows=18, inputs=inputs, columns=columns) for inputs, columns in ((4, 68), (127, 15), (132, 33), (516, 16))),
    dict(rows=1, inputs=36, columns=20, activation="silu", scale=30.0),
    dict(rows=5, inputs=260, columns=72, activation="swiglu", precision="f16"),
    dict(rows=7, inputs=260, columns=36, precision="int8"),
    dict(rows=25, inputs=36, columns=64),  # too many, so they go to the tiles
)
def few_rows(make, rows, inputs, columns, precision="f32", activation=None, scale=1.0):
    x, x_values = make.view(rows, inputs, scale=scale)
    matrix, weight, bias = make.matrix(columns, inputs, precision=precision)
    skip, skip_values = (None, 0) if activation else make.view(rows, columns)
    expected = skip_values + ref.activate(x_values @ weight[:, :, 0].T + bias, activation)
    return ops.few_rows.linear(x, matrix, activation, residual=skip), expected


@cases()
def few_rows_into_a_view(make):
    """No row past the last is written, though threads add up whole batches of them."""
    (x, x_values), (matrix, weight, bias) = make.view(18, 8), make.matrix(12, 8)
    whole, expected = make.dense(44, 20)
    ops.few_rows.linear(x, matrix, out=whole.slice_rows(1, 37, 2).slice_channels(4, 16))
    expected[1:37:2, 4:16] = x_values @ weight[:, :, 0].T + bias
    return whole, expected


@cases(dict(rows=2, taps=7, stride=1, left=6), dict(rows=133, taps=14, stride=7, left=8))
def causal_conv(make, rows, taps, stride, left):
    (x, x_values), (matrix, weight, bias) = make.view(rows, 12), make.matrix(64, 12, taps)
    expected = ref.conv(np.pad(x_values, ((left, 0), (0, 0))), weight, stride) + bias
    return ops.conv(x, matrix, stride=stride, padding=(left, 0)), expected


@cases(dict(rows=1, stride=2), dict(rows=33, stride=7))
def causal_conv_transposed(make, rows, stride):
    (x, x_values), (bias, bias_values) = make.view(rows, 20), make.dense(1, 8)
    weight = make.normal(20, 8, 2 * stride, scale=0.2)
    before = np.pad(x_values, ((1, 0), (0, 0)))[:-1]
    phases = [x_values @ weight[:, :, phase] + before @ weight[:, :, stride + phase] for phase in range(stride)]
    matrix = make.pack(transposed_as_two_taps(weight), "f32", bias)
    expected = np.stack(phases, axis=1).reshape(-1, 8) + bias_values
    return ops.conv_transposed(x, matrix, stride=stride, is_causal=True), expected


@cases(dict(rows=2, dilation=9), dict(rows=131, dilation=3))
def causal_depthwise_conv(make, rows, dilation):
    (x, x_values), (weight, taps), (bias, bias_values) = make.view(rows, 12), make.dense(7, 12), make.dense(1, 12)
    snake, activate = make.activation("snake", 12)
    expected = ref.conv(x_values, taps.T[:, None], dilation=dilation, padding=6 * dilation, groups=12)[:rows]
    return ops.depthwise_conv(x, weight, bias, dilation, snake, is_causal=True), activate(expected + bias_values)


@cases(dict(scale=9), dict(scale=2))
def round_to(make, scale):
    """Quarters, of which half are ties at a scale of 2."""
    values = np.round(4 * make.normal(5, 36)) / 4 if scale == 2 else make.normal(5, 36)
    return ops.round_to(ops.constant(values), scale), np.rint(scale * values).astype(np.float64) / scale


@cases(dict(rows=4, channels=64), dict(rows=3, channels=172, guidance=0.0), dict(rows=1, channels=4, scale=0.0))
def guided_step(make, rows, channels, guidance=2.5, scale=1.0):
    (x, x_values), (conditional, a) = make.view(rows, channels), make.view(rows, channels, mean=1.0)
    unconditional, b = make.view(rows, channels, mean=scale, scale=scale)
    base = b * np.vdot(a, b) / (np.vdot(b, b) + 1e-8)
    expected = x_values - 0.3 * (base + guidance * (a - base))
    return ops.guided_step(x, conditional, unconditional, guidance=guidance, size=0.3), expected
