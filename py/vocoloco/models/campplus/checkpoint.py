"""Maps the tensors of CAM++ to those that network.py uses, from the publisher's file or from an ONNX export of it."""

from collections.abc import Callable, Iterator
from itertools import count
from math import prod

import numpy as np

from vocoloco.models.campplus import network
from vocoloco.types.arrays import Floats
from vocoloco.weights.cache.layout import Layout

PART = "embedder"
_EPSILON = 1e-5


def describe(layout: Layout) -> None:
    """In the order in which the layers run, which is all that tells an export's folded ones apart."""
    folded = (f"folded.{index}" for index in count())

    def conv(name: str, norm: str, arrange: Callable[[Floats], Floats] = np.asarray) -> None:
        _folded_layer(layout, name, *_sources(layout, name, norm, folded), arrange)

    conv("head.conv1", "head.bn1", _time_first)
    for block, stride in network.HEAD_BLOCKS.items():
        for number in (1, 2):
            conv(f"head.{block}.conv{number}", f"head.{block}.bn{number}", _time_first)
        if stride > 1:
            conv(f"head.{block}.shortcut.0", f"head.{block}.shortcut.1")
    conv("head.conv2", "head.bn2", _time_first)

    conv("xvector.tdnn.linear", "xvector.tdnn.nonlinear.batchnorm", _frequency_first)
    for number, (layers, _) in enumerate(network.DENSE_BLOCKS, 1):
        for layer in (f"xvector.block{number}.tdnnd{index + 1}" for index in range(layers)):
            _batch_norm(layout, f"{layer}.nonlinear1.batchnorm")
            conv(f"{layer}.linear1", f"{layer}.nonlinear2.batchnorm")
            _mask(layout, f"{layer}.cam_layer")
        _batch_norm(layout, f"xvector.transit{number}.nonlinear.batchnorm")
        if number < len(network.DENSE_BLOCKS):
            layout.linear(f"xvector.transit{number}.linear", bias=False)
    conv(f"xvector.transit{number}.linear", "xvector.out_nonlinear.batchnorm")

    weight, keys = _sources(layout, "xvector.dense.linear", "xvector.dense.nonlinear.batchnorm", folded)
    _folded_layer(layout, "xvector.dense.means", weight, keys, lambda both: np.hsplit(both, 2)[0])
    _folded_layer(layout, "xvector.dense.deviations", weight, keys, lambda both: np.hsplit(both, 2)[1], has_bias=False)


def _sources(layout: Layout, name: str, norm: str, folded: Iterator[str]) -> tuple[str, list[str]]:
    """The key of a layer's weight, and those of the norm after it, or else of the bias that an export made of that."""
    if f"{name}.weight" in layout.header:
        return f"{name}.weight", _norm_keys(layout, norm)
    layer = next(folded)
    return f"{layer}.weight", [f"{layer}.bias"]


def _norm_keys(layout: Layout, norm: str) -> list[str]:
    learnt = ("weight", "bias") if f"{norm}.weight" in layout.header else ()
    return [f"{norm}.{name}" for name in ("running_mean", "running_var", *learnt)]


def _scale_and_shift(*values: Floats) -> tuple[Floats, Floats]:
    if len(values) == 1:
        return np.ones_like(values[0]), values[0]
    mean, variance, weight, bias = [*values, np.ones_like(values[0]), np.zeros_like(values[0])][:4]
    scale = weight / np.sqrt(variance + _EPSILON)
    return scale, bias - mean * scale


def _folded_layer(
    layout: Layout, name: str, key: str, keys: list[str], arrange: Callable[[Floats], Floats], *, has_bias: bool = True
) -> None:
    def fold(weight: Floats, *norm: Floats) -> Floats:
        return (arrange(weight).T * _scale_and_shift(*norm)[0]).T

    columns, inputs, *taps = arrange(np.empty(layout.span(key).shape, np.float32)).shape
    layout.derived_matrix(name, [key, *keys], (columns, inputs, prod(taps)), fold)
    if has_bias:
        layout.dense(f"{name}.bias", keys, (1, columns), lambda *norm: _scale_and_shift(*norm)[1])


def _batch_norm(layout: Layout, name: str) -> None:
    keys = _norm_keys(layout, name)
    shape = (1, *layout.span(keys[0]).shape)
    layout.dense(f"{name}.weight", keys, shape, lambda *norm: _scale_and_shift(*norm)[0])
    layout.dense(f"{name}.bias", keys, shape, lambda *norm: _scale_and_shift(*norm)[1])


def _mask(layout: Layout, name: str) -> None:
    layout.linear(f"{name}.linear_local", bias=False)
    # It reads the mean of the window plus that of its segment, and a window of up to 2 s is one segment.
    layout.rowwise_matrix(f"{name}.linear1", [f"{name}.linear1.weight"], lambda weight: 2 * weight)
    layout.vector(f"{name}.linear1.bias")
    layout.linear(f"{name}.linear2")


def _time_first(weight: Floats) -> Floats:
    return weight.swapaxes(2, 3)


def _frequency_first(weight: Floats) -> Floats:
    """Upstream flattens the head's output by channel, and we do so by frequency."""
    return weight.reshape(len(weight), 32, -1, weight.shape[2]).swapaxes(1, 2).reshape(weight.shape)
