"""The cases of the ops that Kokoro brought: the LSTM, styled norms, upsampling, and a vocoder's source and spectra."""

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.packing import gates_by_unit

from . import references as ref
from .cases import cases


def lstm_layer(make, directions, channels, units, precision):
    inputs = make.normal(directions, 4 * units, channels, scale=channels**-0.5)
    recurrent = make.normal(directions, 4 * units, units, scale=units**-0.5)
    bias = make.normal(directions, 4 * units)
    matrices = [
        make.pack(gates_by_unit(weight, "ifco")[:, :, None], precision, added)
        for weight, added in ((inputs, ops.constant(gates_by_unit(bias, "ifco")[None])), (recurrent, None))
    ]
    stored = [[ref.rounded(weight[way], precision) for weight in (inputs, recurrent)] for way in range(directions)]
    return matrices, [(*weights, bias[way]) for way, weights in enumerate(stored)]


@cases(
    dict(rows=1, units=12, directions=2, precision="f32"),
    dict(rows=515, units=12, directions=2, precision="f32"),  # more than one dispatch
    dict(rows=7, units=256, directions=2, precision="f16"),
    dict(rows=9, units=20, directions=1, precision="int8"),
)
def lstm(make, rows, units, directions, precision):
    x, x_values = make.view(rows, 36)
    matrices, layers = lstm_layer(make, directions, 36, units, precision)
    zeros = np.zeros(units)
    ways = [
        ref.lstm(x_values[::way], *layer, zeros, zeros)[0][::way] for way, layer in zip((1, -1), layers, strict=False)
    ]
    return ops.lstm(x, *matrices), np.hstack(ways)


@cases()
def lstm_goes_on_from_its_state(make):
    (x, x_values), (state, state_values) = make.view(9, 36), make.view(1, 24)
    matrices, (layer,) = lstm_layer(make, 1, 36, 12, "f32")
    parts = [ops.lstm(x.slice_rows(start, stop), *matrices, state) for start, stop in ((0, 3), (3, 9))]
    return ops.concat(parts, axis=0), ref.lstm(x_values, *layer, *np.split(state_values[0], 2))[0]


@cases(
    dict(rows=1, channels=8, activation="leaky"),
    dict(rows=35, channels=514, activation="leaky"),
    dict(rows=12001, channels=8, activation="snake"),
)
def time_norm_by_a_style(make, rows, channels, activation):
    (x, x_values), (style, style_values) = make.view(rows, channels, mean=3.0), make.dense(1, 1040)
    scale, shift = (half.slice_channels(0, channels) for half in style.chunk(2))
    ours, activate = make.activation(activation, channels)
    expected = ref.normalise(x_values, 0, 1e-5) * style_values[:, :channels] + style_values[:, 520 : 520 + channels]
    return ops.time_norm(x, scale, shift, ours), activate(expected)


@cases()
def layer_norm_by_a_style(make):
    (x, x_values), (style, style_values) = make.view(5, 36), make.view(1, 72)
    expected = ref.normalise(x_values, 1, 1e-5) * style_values[:, :36] + style_values[:, 36:]
    return ops.layer_norm(x, *style.chunk(2)), expected


@cases(*(dict(activation=name, scale=scale) for name in ("tanh_gelu", "sigmoid") for scale in (2.0, 1e3)))
def activate_smoothly(make, activation, scale):
    x, x_values = make.view(5, 36, scale=scale)
    return ops.activate(x, activation), ref.activate(x_values, activation)


@cases()
def take_rows(make):
    (x, x_values), sources = make.view(5, 36), make.random.integers(0, 5, 131)
    return ops.take_rows(x, ops.constant(sources[:, None])), x_values[sources]


@cases()
def concat_ends_inside_a_quad(make):
    parts, values = zip(make.view(5, 8), make.dense(5, 2), strict=True)
    return ops.concat(parts, axis=1), np.hstack(values)


@cases(dict(rows=1), dict(rows=33))
def depthwise_conv_transposed(make, rows):
    """As PyTorch's, with a stride of 2 and a padding and an output padding of 1."""
    (x, x_values), (bias, bias_values), weight = make.dense(rows, 10), make.dense(1, 10), make.normal(3, 10)
    full = np.zeros((2 * rows + 1, 10))
    for tap in range(3):
        full[tap::2][:rows] += x_values * weight[tap]
    return ops.depthwise_conv(x, ops.constant(weight[::-1]), bias, 1, upsampling=2), full[1:] + bias_values


def harmonic_signal(make):
    """The mix, the source, and the signal that they should make of a pitch curve and noise."""
    mix = make.normal(1, 11, scale=0.03)
    mix[0, 9:] = 1.0, 0.9

    def signal(pitch, noise):
        is_voiced = np.repeat(pitch > 10, 300)
        sines = ref.harmonic_sines(pitch.astype(np.float64), 9, 300, 24000) @ mix[0, :9]
        mixed = np.tanh(sines * is_voiced + np.where(is_voiced, 0.01, 0.1) * noise.ravel() + 0.9)
        return np.pad(mixed, 10, "reflect")[:, None]

    return ops.constant(mix), ops.HarmonicSource(24000, 300, 10, 0.01, unvoiced_noise=0.1, margin=10), signal


@cases(dict(steps=1), dict(steps=12))
def harmonics(make, steps):
    pitch = np.float32([200, 0.3, -4.6, 170, -0.2, 120, 9.9, 10.1, 95, 301, 250, 180][:steps])
    (mix, source, signal), noise = harmonic_signal(make), make.normal(steps, 300)
    curves = ops.constant(np.stack([pitch, -pitch], axis=1))
    return ops.harmonics(curves, mix, ops.constant(noise), source), signal(pitch, noise)


@cases()
def to_polar(make):
    bins = make.normal(33, 2, 12)
    bins[0, :, :6] = [[-1, -1, 1, 0, 0, 0], [0.0, -0.0, 0, 1, -1, 0]]
    spectrum = bins[:, 0].astype(np.float64) + 1j * (bins[:, 1] + 0.0)  # which makes -0 a plain 0
    return ops.to_polar(ops.constant(bins.reshape(33, 24))), np.hstack([np.abs(spectrum), np.angle(spectrum)])


@cases()
def from_log_polar(make):
    logs, angles = make.normal(33, 12), make.normal(33, 12, scale=15.0)
    spectrum = np.exp(logs.astype(np.float64) + 1j * np.sin(angles.astype(np.float64)))
    return ops.from_log_polar(ops.constant(np.hstack([logs, angles]))), np.hstack([spectrum.real, spectrum.imag])
