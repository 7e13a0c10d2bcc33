"""The codec's decoder as an ONNX graph."""

from math import ceil, prod

import numpy as np

from ..workloads import CodecDecoder
from .graph import Graph

_UNIT_DILATIONS = (1, 3, 9)


def waveform(g: Graph, work: CodecDecoder) -> str:
    strides = g.checkpoint.config["acoustic_model_config"]["upsampling_ratios"]
    # Rows of height 1: the provider's layout pass then keeps channels last from one convolution to the next.
    x = g.op("Transpose", g.reshape(_latent(g, work), 1, 1, work.codes.shape[1], -1), perm=(0, 3, 1, 2))
    x = _conv(g, x, "acoustic_decoder.conv1")
    for index, stride in enumerate(strides):
        block = f"acoustic_decoder.block.{index}"
        shape = {"strides": [1, stride], "pads": [0, ceil(stride / 2)] * 2, "output_padding": [0, stride % 2]}
        x = g.op("ConvTranspose", _snake(g, x, f"{block}.snake1"), *_weights(g, f"{block}.conv_t1"), **shape)
        for number, dilation in enumerate(_UNIT_DILATIONS, start=1):
            unit = f"{block}.res_unit{number}"
            y = _conv(g, _snake(g, x, f"{unit}.snake1"), f"{unit}.conv1", dilation)
            x = g.op("Add", x, _conv(g, _snake(g, y, f"{unit}.snake2"), f"{unit}.conv2"))
    x = _conv(g, _snake(g, x, "acoustic_decoder.snake1"), "acoustic_decoder.conv2")
    return g.output(x, (1, 1, 1, work.codes.shape[1] * prod(strides)))


def _latent(g: Graph, work: CodecDecoder) -> str:
    """Every codebook in one look-up and one product. The input "codes" is [frames, codebooks]."""
    codebooks, frames = work.codes.shape
    quantizers = [f"quantizer.quantizers.{index}" for index in range(codebooks)]
    entries, matrices, biases = (
        [g.checkpoint.tensor(f"{quantizer}.{name}") for quantizer in quantizers]
        for name in ("codebook.embed", "project_out.weight", "project_out.bias")
    )
    offsets = g.constant(len(entries[0]) * np.arange(codebooks, dtype=np.int32))
    ids = g.op("Add", g.input("codes", work.codes.T.astype(np.int32)), offsets)
    found = g.reshape(g.op("Gather", g.constant(np.vstack(entries)), ids), 1, frames, -1)
    return g.linear(g.product(found, np.hstack(matrices), g.constant(sum(biases))), "fc2")


def _weights(g: Graph, name: str) -> tuple[str, str]:
    return g.constant(g.checkpoint.tensor(f"{name}.weight")[:, :, None]), g.weight(f"{name}.bias")


def _conv(g: Graph, x: str, name: str, dilation: int = 1) -> str:
    padding = dilation * (g.checkpoint.tensor(f"{name}.weight").shape[-1] // 2)
    return g.op("Conv", x, *_weights(g, name), dilations=[1, dilation], pads=[0, padding] * 2)


def _snake(g: Graph, x: str, name: str) -> str:
    alpha = g.checkpoint.tensor(f"{name}.alpha")[..., None]
    sine = g.op("Sin", g.op("Mul", x, g.constant(alpha)))
    return g.op("Add", x, g.op("Mul", g.op("Mul", sine, sine), g.constant(1 / (alpha + 1e-9))))
