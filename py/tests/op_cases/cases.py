"""The one table of kernel cases, run natively and in Chromium, under every set of variants.

A case records ops and returns (the GPU's result, the reference's). Sizes sit just off the edges of
tiles (16, 32, 64, 128), of weight panels (16) and of the padded depth (32).
"""

from functools import partial

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.packing import transposed_as_two_taps
from vocoloco.gpu.runtime.segments import Segments

from . import references as ref

CASES = {}


def cases(*rows):
    def register(function):
        for row in rows or [{}]:
            settings = ",".join(f"{key}={value}" for key, value in row.items())
            CASES[f"{function.__name__}({settings})".replace(" ", "")] = partial(function, **row)

    return register


@cases(
    *(dict(rows=rows, inputs=36, columns=64) for rows in (1, 15, 17, 63, 64, 65, 127, 129)),
    *(dict(rows=33, inputs=inputs, columns=64) for inputs in (1, 31, 32, 33, 257)),
    *(dict(rows=33, inputs=40, columns=columns) for columns in (1, 15, 17, 29, 33, 60, 68, 516)),
    *(dict(rows=65, inputs=68, columns=n, precision=p) for p in ("f16", "int8") for n in (20, 128)),
    *(dict(rows=9, inputs=36, columns=128, activation=a, scale=30.0) for a in ("gelu", "swiglu")),
    dict(rows=66, inputs=36, columns=72, activation="swiglu", precision="f16", bias=False),
    # Deep enough to be split into parts, the last one short.
    dict(rows=65, inputs=2052, columns=68, residual=True, gain=-0.5, precision="int8"),
    dict(rows=3, inputs=2048, columns=15, bias=False, precision="f16"),
    dict(rows=66, inputs=36, columns=1284, precision="f16"),
    dict(rows=66, inputs=36, columns=128, residual=True, gain=-0.5, precision="f16"),
)
def linear(make, rows, inputs, columns, precision="f32", activation=None, bias=True, residual=False, gain=1.0, scale=1):
    x, x_values = make.view(rows, inputs, scale=scale)
    matrix, weight, bias = make.matrix(columns, inputs, precision=precision, bias=bias)
    skip, skip_values = make.view(rows, columns) if residual else (None, 0)
    expected = skip_values + gain * ref.activate(x_values @ weight[:, :, 0].T + bias, activation)
    return ops.linear(x, matrix, activation, residual=skip, gain=gain), expected


@cases(*(dict(inputs=inputs, normed=normed) for inputs in (36, 2052) for normed in (False, True)))
def linear_then_norm(make, inputs, normed):
    (x, x_values), (skip, skip_values) = make.view(67, inputs), make.view(67, 68)
    (matrix, weight, _), (scale, scale_values) = make.matrix(68, inputs, bias=False), make.dense(1, 68)
    total = skip_values + x_values @ weight[:, :, 0].T
    expected = total, ref.normalise(total, 1, 1e-6, centred=False) * scale_values
    return ops.linear_then_norm(x, matrix, skip, scale, 1e-6)[normed], expected[normed]


@cases()
def linear_into_a_view(make):
    x, x_values = make.view(17, 8)
    matrix, weight, bias = make.matrix(12, 8)
    whole, expected = make.dense(19, 24)
    ops.linear(x, matrix, out=whole.slice_rows(1, 18).split(4, 12, 8)[1])
    expected[1:18, 4:16] = x_values @ weight[:, :, 0].T + bias
    return whole, expected


@cases(
    *(dict(inputs=inputs, columns=67) for inputs in (4, 127, 132, 516)),
    *(dict(inputs=260, columns=n, precision=p) for p in ("f16", "int8") for n in (15, 65)),
    dict(inputs=64, columns=64, activation="gelu", precision="f16"),
    *(dict(inputs=2051, columns=35, precision=p) for p in ("f32", "f16", "int8")),
)
def matvec(make, inputs, columns, precision="f32", activation=None):
    x, x_values = make.view(1, inputs)
    matrix, weight, bias = make.matrix(columns, inputs, precision=precision)
    skip, skip_values = make.view(1, columns)
    expected = skip_values + ref.activate(x_values @ weight[:, :, 0].T + bias, activation)
    return ops.matvec(x, matrix, activation, residual=skip), expected


@cases(dict(rows=1, inputs=4), dict(rows=1, inputs=1284), dict(rows=11, inputs=260))
def few_rows_after_a_norm(make, rows, inputs):
    x, x_values = make.view(rows, inputs, mean=20.0)
    norm, (scale, shift) = zip(make.dense(1, inputs), make.dense(1, inputs), strict=True)
    matrix, weight, bias = make.matrix(67, inputs)
    normal = ref.normalise(x_values, 1, 1e-5) * scale + shift
    return ops.few_rows.step(x, matrix, norm=norm), normal @ weight[:, :, 0].T + bias


@cases(
    dict(inputs=260, precision="f16"),
    dict(inputs=260, precision="int8", activation="swiglu"),
    dict(inputs=2052, precision="f16"),
    dict(inputs=2052, precision="int8", activation="swiglu"),
)
def matvec_after_an_rms_norm(make, inputs, precision, activation=None):
    """The row is so faint that the epsilon counts."""
    (x, x_values), (scale, scale_values) = make.view(1, inputs, scale=1e-3), make.dense(1, inputs)
    matrix, weight, bias = make.matrix(72, inputs, precision=precision)
    normal = ref.normalise(x_values, 1, 1e-6, centred=False) * scale_values
    expected = ref.activate(normal @ weight[:, :, 0].T + bias, activation)
    return ops.matvec(x, matrix, activation, rms=(scale, 1e-6)), expected


@cases(dict(places=[3]), dict(places=[7, 0, 4]))
def few_rows_into_a_cache(make, places):
    x, x_values = make.view(len(places), 40)
    matrix, weight, bias = make.matrix(24, 40)
    cache, expected = make.dense(9, 24)
    expected[places] = x_values @ weight[:, :, 0].T + bias
    return ops.few_rows.step(x, matrix, out=cache, cursors=ops.constant(np.array(places)[:, None])), expected


@cases(dict(activation="gelu"), dict(activation="swiglu"), dict(activation="time_norm"))
def one_op_feeds_a_product(make, activation):
    x, x_values = make.view(35, 36)
    if activation == "time_norm":
        (scale, scale_values), (second, weight, bias) = make.dense(1, 36), make.matrix(20, 36, 3)
        expected = ref.conv(ref.normalise(x_values, 0, 1e-5) * scale_values + scale_values, weight, padding=1) + bias
        return ops.conv(ops.time_norm(x, scale, scale, feeds_product=True), second), expected
    first, weight, bias = make.matrix(72, 36)
    hidden = ref.activate(x_values @ weight[:, :, 0].T + bias, activation)
    second, weight, bias = make.matrix(20, hidden.shape[1])
    return ops.linear(ops.linear(x, first, activation, feeds_product=True), second), hidden @ weight[:, :, 0].T + bias


@cases()
def linear_where_masked(make):
    """One codebook is wholly masked, one not at all, and three in part. They start at every place in a quad."""
    (x, x_values), (heads, weight, _) = make.view(70, 36), make.matrix(5 * 9, 36, bias=False)
    codes = make.random.integers(7, 9, (70, 5))
    codes[:, 1], codes[:, 3] = 8, 0
    logits, frames = ops.linear_where_masked(x, heads, ops.constant(codes), 8), Segments.of([70])
    scores = ops.score_cells(logits, ops.constant(codes), frames, mask_id=8)
    best = (x_values @ weight[:, :, 0].T).reshape(70, 5, 9)[:, :, :8]
    # Rounding may flip a near tie, so the tokens are compared only where there is none.
    is_clear = np.diff(np.sort(best)[:, :, -2:])[:, :, 0] > 0.1
    unmasking = (ops.constant(np.where(is_clear, codes, 0)), frames, scores, ops.constant(np.zeros((70, 5))))
    revealed = ops.reveal(*unmasking, ops.constant(np.array([[350]])), mask_id=8)
    return revealed, np.where(is_clear, np.where(codes == 8, best.argmax(axis=2), codes), 0)


@cases(
    dict(rows=65, inputs=12, columns=64, taps=3),
    dict(rows=2, inputs=12, columns=64, taps=7, dilation=9),
    dict(rows=129, inputs=20, columns=36, taps=7, dilation=3, leak=0.1),
    dict(rows=130, inputs=1, columns=20, taps=10, stride=5, padding=0),
    dict(rows=135, inputs=8, columns=16, taps=10, stride=5, padding=3),
    dict(rows=70, inputs=32, columns=1, taps=7, activation="tanh", leak=0.01),
    dict(rows=33, inputs=12, columns=24, taps=16, groups=2),
    dict(rows=65, inputs=12, columns=1284, taps=3, stride=2, padding=1, activation="gelu", precision="f16"),
    dict(rows=33, inputs=8, columns=72, taps=5, activation="wavenet"),
    dict(rows=63, inputs=16, columns=64, taps=7, activation="snake", precision="f16"),
    dict(rows=63, inputs=16, columns=128, taps=3, stride=2, padding=1, precision="int8", residual=True),
)
def conv(make, rows, inputs, columns, taps, precision="f32", activation=None, leak=1.0, residual=False, **geometry):
    x, x_values = make.view(rows, inputs * geometry.get("groups", 1))
    matrix, weight, bias = make.matrix(columns, inputs, taps, precision)
    activation, activate = make.activation(activation, columns)
    centred = {"padding": geometry.get("dilation", 1) * (taps - 1) // 2 + (taps % 2 == 0)}
    expected = activate(ref.conv(np.maximum(x_values, leak * x_values), weight, **centred | geometry) + bias)[:rows]
    skip, skip_values = make.view(*expected.shape) if residual else (None, 0)
    return ops.conv(x, matrix, activation, leak=leak, residual=skip, **geometry), expected + skip_values


@cases(*(dict(rows=rows, stride=stride) for rows, stride in ((1, 2), (63, 3), (64, 5), (15, 8))))
def conv_transposed(make, rows, stride):
    x, x_values = make.view(rows, 20)
    weight = make.normal(20, 8, 2 * stride, scale=0.2)
    bias, bias_values = make.dense(1, 8)
    matrix = make.pack(transposed_as_two_taps(weight), "f32", bias)
    expected = ref.conv_transposed(np.maximum(x_values, 0.1 * x_values), weight, stride) + bias_values
    return ops.conv_transposed(x, matrix, stride=stride, leak=0.1), expected


@cases(dict(rows=2, dilation=9), dict(rows=131, dilation=3))
def depthwise_conv(make, rows, dilation):
    (x, x_values), (weight, taps), (bias, bias_values) = make.view(rows, 12), make.dense(3, 12), make.dense(1, 12)
    expected = ref.conv(x_values, taps.T[:, None], dilation=dilation, padding=dilation, groups=12) + bias_values
    return ops.depthwise_conv(x, weight, bias, dilation), expected


@cases(dict(channels=4), dict(channels=516), dict(channels=1024, scale=1e4))
def rms_norm(make, channels, scale=1.0):
    (x, x_values), (weight, weight_values) = make.view(3, channels, scale=scale), make.dense(1, channels)
    return ops.rms_norm(x, weight, 1e-6), ref.normalise(x_values, 1, 1e-6, centred=False) * weight_values


@cases(
    dict(op="layer_norm", rows=3, channels=508, mean=50.0),
    dict(op="layer_norm", rows=3, channels=36, activation="gelu"),
    dict(op="time_norm", rows=257, channels=12, mean=50.0, activation="gelu"),
    dict(op="time_norm", rows=5, channels=8, activation="gelu"),
)
def centred_norm(make, op, rows, channels, mean=0.0, activation=None):
    x, x_values = make.view(rows, channels, mean=mean)
    (weight, weight_values), (bias, bias_values) = make.dense(1, channels), make.dense(1, channels)
    normal = ref.normalise(x_values, 0 if op == "time_norm" else 1, 1e-5)
    return getattr(ops, op)(x, weight, bias, activation), ref.activate(normal * weight_values + bias_values, activation)


@cases(
    *(dict(segments=segments, head_size=16) for segments in ([1], [31], [33], [64], [65, 1, 130])),
    dict(segments=[63, 34], head_size=8),
    dict(segments=[70, 33], head_size=16, keys_only=37),
    dict(segments=[70], head_size=64, scale=4.0),
    dict(segments=[67, 30], head_size=128),
)
def attend(make, segments, head_size, scale=1.0, keys_only=0):
    rows = sum(segments)
    (q, k, v), values = zip(*(make.view(rows, heads * head_size, scale=scale) for heads in (4, 2, 2)), strict=True)
    pieces = zip(*(np.split(x, np.cumsum(segments)[:-1]) for x in values), strict=True)
    expected = np.concatenate([ref.attention(*x, head_size) for x in pieces])
    return ops.attend(q.slice_rows(keys_only, rows), k, v, head_size, segments), expected[keys_only:]


@cases(dict(keys=1, queries=1), dict(keys=67, queries=67), dict(keys=131, queries=35))
def attend_with_a_causal_mask(make, keys, queries):
    (q, k, v), values = zip(*(make.view(keys, heads * 16) for heads in (4, 2, 2)), strict=True)
    expected = [ref.attention(*(x[: row + 1] for x in values), 16)[-1] for row in range(keys - queries, keys)]
    return ops.attend(q.last_rows(queries), k, v, 16, causal=True), np.array(expected)


@cases(
    *(dict(position=position, head_size=16, group=3) for position in (0, 31, 32, 300)),
    dict(position=70, head_size=128, group=4),
    dict(position=70, head_size=8, group=16),
)
def attend_cached(make, position, head_size, group):
    q, q_values = make.view(1, 2 * group * head_size, scale=3.0)
    cache = make.normal(position + 40, 4 * head_size, scale=3.0)
    cache[position + 1 :] = np.nan
    expected = ref.attention(q_values, *np.split(cache[: position + 1].astype(np.float64), 2, axis=1), head_size)
    return ops.attend_cached(q, ops.constant(cache), head_size, ops.constant(np.array([[position]]))), expected


@cases(*(dict(keys=keys) for keys in (1, 63, 257, 1500)))
def attend_in_slots(make, keys):
    """Three slots of four queries."""
    (q, k, v), (q_values, *values) = zip(
        *(make.view(3 * rows, 128, scale=2.0) for rows in (4, keys, keys)), strict=True
    )
    expected = [ref.attention(q_values[[row]], *(np.split(x, 3)[row // 4] for x in values), 64) for row in (9, 1)]
    return ops.attend_in_slots(q, k, v, 64, ops.constant(np.array([[9], [1]])), 3, causal=False), np.vstack(expected)


@cases(dict(keys=4), dict(keys=1500))
def attention_weights(make, keys):
    (q, q_values), (k, k_values) = make.view(5, 64, scale=2.0), make.view(keys, 64, scale=2.0)
    return ops.attention_weights(q, k, 1e6), 1e6 * ref.softmax(q_values @ k_values.T / 8)


@cases(dict(channels=4), dict(channels=133))
def median(make, channels):
    x, x_values = make.view(5, 136)
    mirrored = np.pad(x_values[:, :channels], ((0, 0), (3, 3)), mode="reflect")
    expected = np.median([mirrored[:, tap : tap + channels] for tap in range(7)], axis=0)
    return ops.median(x.slice_channels(0, channels), 7), expected


@cases()
def attend_to_part_of_a_slot(make):
    (q, k, v), (q_values, *values) = zip(*(make.view(2 * rows, 128) for rows in (4, 70, 70)), strict=True)
    expected = ref.attention(q_values[[5]], *(x[73:120] for x in values), 64)
    return ops.attend_in_slots(q, k, v, 64, ops.constant(np.array([[5, 3, 20]])), 2, causal=False), expected


@cases()
def attend_in_slots_causally(make):
    cache, cursors = make.normal(140, 96), [135, 0, 70, 1]
    cache[2:70] = cache[136:] = np.nan
    seen = (np.split(cache[row // 70 * 70 : row + 1].astype(np.float64), 3, axis=1) for row in cursors)
    result = ops.attend_in_slots(*ops.constant(cache).chunk(3), 16, ops.constant(np.c_[cursors]), 2, causal=True)
    return result, np.vstack([ref.attention(q[-1:], k, v, 16) for q, k, v in seen])


@cases(dict(rows=3), dict(rows=66))
def attend_relative(make, rows):
    (q, k, v), values = zip(*(make.view(rows, 192) for _ in range(3)), strict=True)
    tables, table_values = zip(make.dense(9, 96), make.dense(9, 96), strict=True)
    return ops.attend_relative(q, k, v, *tables), ref.attention(*values, 96, table_values)


def _rotated(make, x_values, positions, head_size, normed):
    """The arguments of `norm_rope`, and its result for 2 query heads, a key head and whatever follows."""
    heads = x_values.reshape(len(x_values), -1, head_size).copy()
    weights, (query_weight, key_weight) = zip(make.dense(1, head_size), make.dense(1, head_size), strict=True)
    if normed:
        scales = np.concatenate([query_weight, query_weight, key_weight])
        heads[:, :3] = ref.normalise(heads[:, :3], 2, 1e-6, centred=False) * scales
    frequencies = make.random.uniform(0, 1, head_size // 2).astype(np.float32)
    heads[:, :3] = ref.rope(heads[:, :3], positions, frequencies)
    return frequencies, dict(query_heads=2, norms=(*weights, 1e-6) if normed else None), heads.reshape(len(heads), -1)


@cases(dict(head_size=16), dict(head_size=128), dict(head_size=64, normed=False))
def norm_rope(make, head_size, normed=True):
    (x, x_values), positions = make.view(23, 3 * head_size, scale=300.0), np.r_[0:20, 0:3]
    frequencies, options, expected = _rotated(make, x_values, positions, head_size, normed)
    return ops.norm_rope(x, ops.constant(ops.rotation_table(positions, frequencies)), **options), expected


@cases(dict(rows=9, normed=True), dict(rows=1, normed=True), dict(rows=1, normed=False))
def norm_rope_into_a_cache(make, rows, normed):
    """From row 5 on. One row gets there by a cursor."""
    (x, x_values), (cache, cached) = make.view(rows, 64), make.view(17, 32)
    frequencies, options, expected = _rotated(make, x_values, 5 + np.arange(rows), 16, normed)
    rotation = ops.constant(ops.rotation_table(np.arange(17), frequencies))
    if rows == 1:
        ops.norm_rope(x, rotation, cache=cache, cursor=ops.constant(np.array([[5]])), **options)
    else:
        ops.norm_rope(x, rotation.slice_rows(5, 5 + rows), cache=cache.slice_rows(5, 5 + rows), **options)
    cached[5 : 5 + rows] = expected[:, 32:]
    return ops.concat([x.slice_channels(0, 32), cache], axis=0), np.concatenate([expected[:, :32], cached])


@cases(*(dict(name=name, scale=s) for name in ("gelu", "relu", "elu", "tanh", "snake") for s in (1.0, 100.0)))
def activate(make, name, scale):
    x, x_values = make.view(43, 12, scale=scale)
    activation, reference = make.activation(name, 12)
    return ops.activate(x, activation), reference(x_values)


@cases()
def add_every_second_row(make):
    (a, a_values), (b, b_values) = make.view(67, 8), make.view(34, 8)
    return ops.add(a.slice_rows(0, 67, 2), b, (3.0, -2.0)), 3 * a_values[::2] - 2 * b_values


@cases(dict(axis=0), dict(axis=1))
def concat(make, axis):
    parts, values = zip(make.view(4, 4), make.view(*((9, 4), (4, 12))[axis]), strict=True)
    return ops.concat(parts, axis), np.concatenate(values, axis)


@cases()
def more_workgroups_than_one_axis_holds(make):
    (x, x_values), (weight, weight_values) = make.dense(65_537, 4), make.dense(1, 4)
    result = ops.rms_norm(x, weight, 1e-6).slice_rows(0, 65_537, 64)
    return result, ref.normalise(x_values[::64], 1, 1e-6, centred=False) * weight_values


@cases(*(dict(precision=precision) for precision in ("f32", "f16", "int8")), dict(column=2))
def embed(make, precision="f32", column=None):
    matrix, table, _ = make.matrix(51, 36, precision=precision)
    ids = make.random.integers(0, 17, (19, 3))
    chosen = ids + np.array([0, 17, 34]) if column is None else ids[:, [column]]
    return ops.embed(ops.constant(ids), matrix, column=column, gain=2.0), 2 * table[chosen, :, 0].sum(axis=1)


@cases()
def embed_at_cursors(make):
    (matrix, table, _), (positions, position_values) = make.matrix(51, 36), make.dense(3, 36)
    ids, cursors = ops.constant(np.c_[[4, 9, 50, 7, 8, 1]]), ops.constant(np.c_[[4, 2]])
    return ops.embed(ids, matrix, positions=positions, cursors=cursors), table[[8, 50], :, 0] + position_values[1:]


@cases()
def gaussian(make):
    (statistics, values), (noise, noise_values) = make.view(7, 24), make.dense(45, 12)
    sources = np.sort(make.random.integers(0, 7, 45))
    expected = values[sources, :12] + noise_values * np.exp(values[sources, 12:])
    return ops.gaussian(statistics, ops.constant(sources[:, None]), noise), expected


@cases()
def inverse_spline(make):
    expected = make.normal(131, 2, scale=3.5).astype(np.float64)
    knots, knot_values = make.dense(131, 29)
    images = [ref.spline(x, row, 5.0, 0.5) for x, row in zip(expected[:, 0], knot_values, strict=True)]
    pairs = ops.constant(np.stack([expected[:, 1], images], axis=1))
    return ops.inverse_spline(pairs, knots, bound=5.0, logit_scale=0.5), expected


@cases(dict(channels=3), dict(channels=1025), dict(channels=51865))
def argmax(make, channels):
    # All below zero, so that padding would win; rounded, so that there are ties.
    values = np.round(make.normal(5, channels, mean=-9.0))
    values[0, -1] = -1
    return ops.argmax(ops.constant(values)), values.argmax(axis=1)[:, None]


def _token_rows(ids):
    return ops.constant(np.repeat(np.c_[ids], 3, axis=1))


@cases(dict(scored=False), dict(scored=True))
def append_token(make, scored):
    """Forty steps of two slots, the second with timestamps. The later a time, the less likely: there are many."""
    values, flags = make.normal(40, 2, 391, scale=2.0), make.random.integers(0, 8, (1, 391)) * (np.arange(391) < 280)
    values[:, :, 290:] += (2 - np.arange(101) / 4 + np.arange(40)[:, None] / 3)[:, None]
    values[:, :, 280] += 3
    untimed = ops.TokenControls(prompt_length=2, last_position=30, end=280, bans=4, opening_bans=2)
    controls = untimed, untimed._replace(last_position=40, first_timestamp=290, opening_timestamps=5, bans=1)
    logits, rows = ops.constant(values.reshape(80, -1)), ops.constant(np.vstack([own.row() for own in controls]))
    tokens, cursors = _token_rows(2 * ([7, 300] + [-1] * 40)), ops.constant(np.c_[[0, 42]])
    for step in range(40):
        ops.append_token(logits.slice_rows(2 * step, 2 * step + 2), ops.constant(flags), rows, tokens, cursors, 2)

    ids, words, chances = [], [], []
    for slot, own in enumerate(controls):
        said = []
        for step in range(1, min(own.last_position + 1, 40)):
            allowed = np.where(flags[0] & (own.bans | own.opening_bans * (step == 1)), -np.inf, values[step, slot])
            ruled = ref.timestamp_rules(allowed, said, own) if own.first_timestamp else allowed
            said.append(int(ruled.argmax()))
            if said[-1] < 280 and step != own.last_position:  # the second score means something only for a word
                words.append(42 * slot + step + 1)
                chances.append([0, *(ruled.max() - np.logaddexp.reduce(x) for x in (ruled, allowed[:280]))])
        ids += [7, 300, *said, *[-1] * (40 - len(said))]
    if not scored:
        return tokens.slice_channels(0, 1), np.c_[ids]
    # As a float, an id is nearly 0.
    return ops.take_rows(tokens, ops.constant(np.c_[words])), np.array(chances)


@cases(
    dict(top_k=30, temperature=0.8, top_p=0.8),
    dict(top_k=3, temperature=50.0, top_p=1.0),
    dict(top_k=65536, temperature=3.0, top_p=0.3),
    dict(top_k=65536, temperature=1.0, top_p=1.0),
    dict(top_k=30, temperature=0.0, top_p=0.8),
)
def append_row(make, top_k, temperature, top_p):
    """Twelve rows of four codebooks, from row 2 on."""
    values = make.normal(12, 4, 1026, scale=2.0, mean=-20.0)
    logits, rows = ops.constant(values.reshape(12, -1)), ops.constant(np.full((15, 4), -1))
    controls = ops.constant(ops.RowControls(2, 77, top_k, temperature, top_p).row())
    for drawn in range(12):
        cursor = ops.constant(np.array([[drawn + 1]]))
        ops.append_row(ops.copy(logits.slice_rows(drawn, drawn + 1)), controls, rows, cursor, filler=1024)
    scaled = values.astype(np.float64) / (temperature or 1e-9)
    kept = np.apply_along_axis(ref.likeliest, 2, scaled, top_k, top_p)
    chosen = np.where(kept, scaled + ref.gumbel(np.arange(values.size), 77).reshape(values.shape), -np.inf).argmax(2)
    chosen[np.triu_indices(4, 1)] = 1024
    return rows, np.pad(chosen, ((2, 1), (0, 0)), constant_values=-1)


@cases(dict(asked=-1), dict(asked=45))
def score_a_given_token(make, asked):
    values, tokens = make.normal(1, 391, scale=2.0), _token_rows([7, 123])
    given = values, np.zeros((1, 391), int), ops.TokenControls(end=280, asked=asked).row()
    ops.append_token(*map(ops.constant, given), tokens, ops.constant(np.array([[0]])), 1)
    chances = [values[0, 123 if asked < 0 else asked] - np.logaddexp.reduce(values[0, :count]) for count in (391, 280)]
    return tokens.slice_rows(1, 2), np.array([[0, *chances]])


@cases(dict(vocabulary=1025), dict(vocabulary=1025, temperature=1e-6), dict(vocabulary=9, temperature=50.0, top=1))
def score_cells(make, vocabulary, temperature=0.0, top=103):
    """Cold or narrow sampling must give the best token. test_ops.py checks the distribution."""
    values = make.normal(3, 4, vocabulary, scale=20.0)
    values[0, 0, -1] = 120
    log_chances = (values - np.logaddexp.reduce(values.astype(np.float64), axis=2, keepdims=True))[:, :, :-1]
    logits, codes, seeds = map(ops.constant, (values.reshape(3, -1), np.full((3, 4), vocabulary - 1), np.c_[[5, 6]]))
    cells = ops.score_cells(
        logits, codes, Segments.of([1, 2]), mask_id=vocabulary - 1, temperature=temperature, top=top, seeds=seeds
    )
    # Scaled so that tokens, up to 1,023, do not drown the confidences in the relative error.
    scales = np.tile([1 / 16, 1], 4)
    expected = np.stack([log_chances.argmax(axis=2), log_chances.max(axis=2)], axis=2).reshape(3, 8)
    return ops.linear(cells, make.pack(np.diag(scales).astype(np.float32)[:, :, None], "f32", None)), expected * scales


@cases(*(dict(codebooks=codebooks, count=count) for codebooks, count in ((8, 1), (8, 70), (3, 20), (8, 500))))
def reveal(make, codebooks, count):
    """Whole numbers, so that there are many ties. The first of two segments reveals 3 cells."""
    confidence, bias = (np.round(make.normal(40, codebooks, scale=2.0)) for _ in range(2))
    codes, tokens = make.random.integers(0, 3, (40, codebooks)), make.random.integers(3, 1024, (40, codebooks))
    expected = []
    for rows, own_count in ((slice(7), 3), (slice(7, 40), count)):
        masked = np.flatnonzero(codes[rows].T == 2)
        chosen = masked[np.argsort(-(confidence + bias)[rows].T.ravel()[masked], kind="stable")[:own_count]]
        expected.append(codes[rows].T.copy())
        expected[-1].flat[chosen] = tokens[rows].T.ravel()[chosen]
    given = map(ops.constant, (np.stack([tokens, confidence], axis=2).reshape(40, -1), bias, np.c_[[3, count]]))
    return ops.reveal(ops.constant(codes), Segments.of([7, 33]), *given, mask_id=2), np.hstack(expected).T
