"""NumPy references for the ops, in float64 and straight from the definitions."""

import math

import numpy as np


def sigmoid(x):
    return 0.5 + 0.5 * np.tanh(x / 2)


def softmax(x):
    exponentials = np.exp(x - x.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


def activate(x, name, alpha=None):
    return {
        None: lambda: x,
        "gelu": lambda: x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2,
        "tanh_gelu": lambda: x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
        "leaky": lambda: np.where(x > 0, x, 0.2 * x),
        "sigmoid": lambda: sigmoid(x),
        "relu": lambda: np.maximum(x, 0),
        "elu": lambda: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
        "silu": lambda: x * sigmoid(x),
        "tanh": lambda: np.tanh(x),
        "snake": lambda: x + np.sin(alpha * x) ** 2 / (alpha + 1e-9),
        "swiglu": lambda: x[:, 0::2] * sigmoid(x[:, 0::2]) * x[:, 1::2],
        "wavenet": lambda: np.tanh(x[:, 0::2]) * sigmoid(x[:, 1::2]),
    }[name]()


def rounded(weight, precision):
    """The values that a matrix holds once it is stored."""
    if precision == "f16":
        return weight.astype(np.float16).astype(np.float64)
    if precision == "int8":
        peaks = np.abs(weight).reshape(len(weight), -1).max(axis=1).reshape(-1, *[1] * (weight.ndim - 1))
        return np.rint(weight * (127 / peaks)).astype(np.float64) * peaks / 127
    return weight.astype(np.float64)


def conv(x, weight, stride=1, dilation=1, padding=0, groups=1):
    columns, inputs, taps = weight.shape
    padded = np.pad(x, ((padding, padding), (0, 0)))
    rows = (len(padded) - dilation * (taps - 1) - 1) // stride + 1
    output = np.zeros((rows, columns))
    for group, kept in enumerate(np.split(np.arange(columns), groups)):
        for tap in range(taps):
            window = padded[tap * dilation :: stride, group * inputs : (group + 1) * inputs][:rows]
            output[:, kept] += window @ weight[kept, :, tap].T
    return output


def conv_transposed(x, weight, stride):
    full = np.zeros(((len(x) + 1) * stride, weight.shape[1]))
    for tap in range(2 * stride):
        full[tap::stride][: len(x)] += x @ weight[:, :, tap]
    return full[math.ceil(stride / 2) :][: len(x) * stride]


def normalise(x, axis, epsilon, centred=True):
    if centred:
        x = x - x.mean(axis=axis, keepdims=True)
    return x / np.sqrt((x**2).mean(axis=axis, keepdims=True) + epsilon)


def attention(q, k, v, head_size, relative=None):
    q, k, v = (x.reshape(len(x), -1, head_size).transpose(1, 0, 2) for x in (q, k, v))
    k, v = (np.repeat(x, len(q) // len(x), axis=0) for x in (k, v))
    scores = q @ k.transpose(0, 2, 1)
    if relative:
        window = len(relative[0]) // 2
        distance = np.arange(k.shape[1]) - np.arange(q.shape[1])[:, None]
        near = (np.abs(distance) <= window)[:, :, None]
        keys, values = (table[np.clip(distance + window, 0, 2 * window)] * near for table in relative)
        scores += np.einsum("hqd,qkd->hqk", q, keys)
    weights = softmax(scores / math.sqrt(head_size))
    output = weights @ v
    if relative:
        output += np.einsum("hqk,qkd->hqd", weights, values)
    return output.transpose(1, 0, 2).reshape(output.shape[1], -1)


def timestamp_rules(logits, said, controls):
    """The logits, with minus infinity for what Whisper may not say next."""
    logits, first = logits.astype(np.float64), controls.first_timestamp
    is_time = [True, True, *(token >= first for token in said)]
    if not said:
        logits[:first] = logits[first + controls.opening_timestamps :] = -np.inf
    elif is_time[-1] and is_time[-2]:
        logits[first:] = -np.inf
    elif is_time[-1]:
        logits[: controls.end] = logits[first : said[-1]] = -np.inf
    else:
        logits[first : max(said) + 1] = -np.inf
    if np.logaddexp.reduce(logits[first:]) > logits[:first].max():
        logits[:first] = -np.inf
    return logits


def gumbel(counters, key):
    """The noise of lib/gumbel.wgsl."""

    def hashed(x):
        state = x * np.uint32(747796405) + np.uint32(2891336453)
        word = ((state >> ((state >> 28) + 4)) ^ state) * np.uint32(277803737)
        return (word >> 22) ^ word

    return -np.log(-np.log(((hashed(hashed(counters.astype(np.uint32)) ^ np.uint32(key)) >> 9) + 0.5) / 2**23))


def likeliest(logits, top_k, top_p):
    """Which ids are among the best k, and then in the smallest set of those whose chances pass p."""
    order = np.argsort(-logits)[:top_k]
    chances = softmax(logits[order])
    return np.isin(np.arange(len(logits)), order[np.cumsum(chances) - chances <= top_p])


def rope(heads, positions, frequencies):
    """Rotates [rows, heads, size] as complex numbers: component i with component i + size / 2."""
    half = heads.shape[-1] // 2
    turned = (heads[..., :half] + 1j * heads[..., half:]) * np.exp(1j * positions[:, None, None] * frequencies)
    return np.concatenate([turned.real, turned.imag], axis=-1)


def spline(x, knots, bound, logit_scale):
    """The forward rational-quadratic spline at one point. The kernel computes its inverse."""
    if abs(x) > bound:
        return x
    bins = (len(knots) + 1) // 3
    xs, ys = (
        bound * (2 * np.cumsum([0, *(1e-3 + (1 - 1e-3 * bins) * softmax(logits * logit_scale))]) - 1)
        for logits in (knots[:bins], knots[bins : 2 * bins])
    )
    slopes = [1, *(1e-3 + np.logaddexp(0, knots[2 * bins :])), 1]
    i = min(np.searchsorted(xs, x, side="right") - 1, bins - 1)
    t = (x - xs[i]) / (xs[i + 1] - xs[i])
    chord = (ys[i + 1] - ys[i]) / (xs[i + 1] - xs[i])
    above = chord * t**2 + slopes[i] * t * (1 - t)
    below = chord + (slopes[i] + slopes[i + 1] - 2 * chord) * t * (1 - t)
    return ys[i] + (ys[i + 1] - ys[i]) * above / below


def lstm(x, inputs, recurrent, bias, output, cell):
    """One direction, with PyTorch's order of gates. Gives the outputs and the last cell."""
    outputs = []
    for row in x:
        opening, forgetting, candidate, showing = np.split(inputs @ row + recurrent @ output + bias, 4)
        cell = sigmoid(forgetting) * cell + sigmoid(opening) * np.tanh(candidate)
        outputs.append(output := sigmoid(showing) * np.tanh(cell))
    return np.array(outputs), cell


def harmonic_sines(pitch, count, step_samples, sample_rate):
    """[samples, count], as StyleTTS 2's SineGen makes them."""
    phases = step_samples * np.cumsum(np.outer(pitch, np.arange(1, count + 1)) / sample_rate % 1, axis=0)
    middles = step_samples * np.arange(len(pitch)) + (step_samples - 1) / 2
    samples = np.arange(len(pitch) * step_samples)
    return np.sin(2 * np.pi * np.stack([np.interp(samples, middles, phase) for phase in phases.T], axis=1))
