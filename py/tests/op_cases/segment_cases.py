"""The ops on tensors that hold several segments. Each must get what it would get alone."""

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.packing import transposed_as_two_taps
from vocoloco.gpu.runtime.segments import Segments

from . import references as ref
from .cases import cases
from .kokoro_cases import harmonic_signal, lstm_layer

LENGTHS = (66, 2, 34)


def _packed(make, channels, gap, lengths=LENGTHS, **spread):
    parts = [make.normal(rows, channels, **spread) for rows in lengths]
    return ops.constants(parts, Segments.of(lengths, gap)), [part.astype(np.float64) for part in parts]


def _with_zeros(result, parts):
    """For an op that must leave zeros in the gaps."""
    return result, result.segments.join(parts)


def _without_gaps(result, parts):
    views = [result.slice_rows(start, start + rows) for start, rows in result.segments.spans]
    return ops.concat(views, axis=0), np.concatenate(parts)


@cases(dict(taps=5, dilation=3, activation="wavenet"), dict(taps=3, stride=2, padding=1))
def conv_in_segments(make, taps, activation=None, **geometry):
    (x, parts), (matrix, weight, bias) = _packed(make, 12, gap=6), make.matrix(72, 12, taps)
    alone = [ref.activate(ref.conv(part, weight, **{"padding": 6} | geometry) + bias, activation) for part in parts]
    return _with_zeros(ops.conv(x, matrix, activation, **geometry), alone)


@cases()
def conv_transposed_in_segments(make):
    (x, parts), weight, (bias, bias_values) = _packed(make, 20, gap=1), make.normal(20, 8, 6), make.dense(1, 8)
    result = ops.conv_transposed(x, make.pack(transposed_as_two_taps(weight), "f32", bias), stride=3)
    return _with_zeros(result, [ref.conv_transposed(part, weight, 3) + bias_values for part in parts])


@cases()
def depthwise_conv_in_segments(make):
    (x, parts), (weight, taps), (bias, bias_values) = _packed(make, 12, gap=3), make.dense(3, 12), make.dense(1, 12)
    alone = [ref.conv(part, taps.T[:, None], dilation=3, padding=3, groups=12) + bias_values for part in parts]
    return _with_zeros(ops.depthwise_conv(x, weight, bias, 3), alone)


@cases(dict(op="time_norm"), dict(op="layer_norm"))
def norm_by_each_segments_style(make, op):
    (x, parts), (styles, style_values) = _packed(make, 36, gap=2, mean=3.0), make.view(3, 72)
    pairs = zip(parts, style_values, strict=True)
    alone = [ref.normalise(part, int(op == "layer_norm"), 1e-5) * style[:36] + style[36:] for part, style in pairs]
    return _with_zeros(getattr(ops, op)(x, *styles.chunk(2)), alone)


@cases()
def spread_and_repeat_rows(make):
    (x, _), (rows, row_values) = _packed(make, 4, gap=2), make.view(3, 8)
    alone = [np.tile(row, (2 * length, 1)) for row, length in zip(row_values, LENGTHS, strict=True)]
    return _with_zeros(ops.repeat_rows(ops.spread(rows, x), 2), alone)


@cases()
def embed_in_segments(make):
    (matrix, table, _), (positions, position_values) = make.matrix(51, 36), make.dense(70, 36)
    ids = [make.random.integers(0, 51, (rows, 1)) for rows in LENGTHS]
    result = ops.embed(ops.constants(ids, Segments.of(LENGTHS, 2)), matrix, positions=positions)
    return _with_zeros(result, [table[own[:, 0], :, 0] + position_values[: len(own)] for own in ids])


@cases()
def lstm_in_segments(make):
    (x, parts), zeros = _packed(make, 36, gap=2, lengths=(3, 515, 9)), np.zeros(12)
    matrices, (forward, back) = lstm_layer(make, 2, 36, 12, "f32")
    alone = [
        np.hstack([ref.lstm(part, *forward, zeros, zeros)[0], ref.lstm(part[::-1], *back, zeros, zeros)[0][::-1]])
        for part in parts
    ]
    return _without_gaps(ops.lstm(x, *matrices), alone)


@cases()
def attend_with_gaps(make):
    x, parts = _packed(make, 96, gap=2)
    return _without_gaps(ops.attend(*x.chunk(3), 16), [ref.attention(*np.hsplit(part, 3), 16) for part in parts])


@cases()
def attend_relative_in_segments(make):
    (x, parts), (tables, table_values) = _packed(make, 576, gap=2), zip(*(make.dense(9, 96) for _ in "kv"), strict=True)
    alone = [ref.attention(*np.hsplit(part, 3), 96, table_values) for part in parts]
    return _without_gaps(ops.attend_relative(*x.chunk(3), *tables), alone)


@cases(dict(lacking=0), dict(lacking=40))
def attend_with_prefixes(make, lacking):
    """Two segments begin among the first 40 rows, and a third has no prefix."""
    (q, k, v), values = zip(*(make.view(114, 32) for _ in "qkv"), strict=True)
    expected = np.zeros((114, 32))
    for rows in (np.r_[0:37, 40:73], np.r_[37:40, 73:80], np.r_[80:114]):
        expected[rows] = ref.attention(*(x[rows] for x in values), 16)
    return ops.attend(q.slice_rows(lacking, 114), k, v, 16, [33, 7, 34], prefixes=[37, 3]), expected[lacking:]


@cases()
def harmonics_in_segments(make):
    steps, (mix, source, signal) = Segments.of([5, 1, 4], 2), harmonic_signal(make)
    pitches = [make.random.uniform(90, 300, (rows, 1)).astype(np.float32) for _, rows in steps.spans]
    noises = [make.normal(rows, 300) for _, rows in steps.spans]
    result = ops.harmonics(ops.constants(pitches, steps), mix, ops.constants(noises, steps), source)
    return _with_zeros(result, [signal(pitch[:, 0], noise) for pitch, noise in zip(pitches, noises, strict=True)])
