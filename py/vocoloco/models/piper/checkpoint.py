"""Maps the tensors of a Piper ONNX file to those that network.py uses."""

from collections.abc import Callable

import numpy as np

from vocoloco.models.piper import network
from vocoloco.types.arrays import Floats
from vocoloco.weights.cache.layout import Layout, interleave

PART = "voice"


def describe(layout: Layout) -> None:
    _text_encoder(layout)
    _durations(layout)
    for position, index in enumerate(network.COUPLINGS):
        _coupling(layout, f"flow.flows.{index}", is_reversed=position % 2 == 0)

    layout.linear("dec.conv_pre")
    for stage in range(len(network.STRIDES)):
        layout.transposed(f"dec.ups.{stage}")
    for block in range(len(network.STRIDES) * len(network.BLOCK_DILATIONS)):
        layout.linear(f"dec.resblocks.{block}.convs.0")
        layout.linear(f"dec.resblocks.{block}.convs.1")
    layout.linear("dec.conv_post", bias=False)


def _text_encoder(layout: Layout) -> None:
    layout.matrix("embedding", "sid")  # the phoneme embedding, despite its name
    for layer in range(network.ENCODER_LAYERS):
        attention = f"enc_p.encoder.attn_layers.{layer}"
        layout.linear(f"{attention}.qkv", *(f"{attention}.conv_{part}" for part in "qkv"))
        layout.linear(f"{attention}.conv_o")
        for table in (f"{attention}.emb_rel_k", f"{attention}.emb_rel_v"):
            layout.dense(table, [table], layout.span(table).shape[1:])
        for number in (1, 2):
            layout.linear(f"enc_p.encoder.ffn_layers.{layer}.conv_{number}")
            layout.norm(f"enc_p.encoder.norm_layers_{number}.{layer}", "gamma", "beta")
    layout.linear("enc_p.proj")


def _durations(layout: Layout) -> None:
    layout.linear("dp.pre")
    flows = [f"dp.flows.{index}" for index in network.SPLINE_FLOWS]
    for flow in flows:
        # It sees only the first of the two channels.
        width = layout.span(f"{flow}.pre.weight").shape[0]
        layout.derived_matrix(f"{flow}.pre", [f"{flow}.pre.weight"], (width, 2, 1), lambda w: np.hstack([w, 0 * w]))
        layout.vector(f"{flow}.pre.bias")
    for block in ["dp", *flows]:
        layout.linear(f"{block}.proj")
        for layer in range(network.SEPARABLE_LAYERS):
            depthwise = f"{block}.convs.convs_sep.{layer}"
            channels, _, taps = layout.span(f"{depthwise}.weight").shape
            layout.dense(f"{depthwise}.weight", [f"{depthwise}.weight"], (taps, channels), np.transpose)
            layout.vector(f"{depthwise}.bias")
            layout.linear(f"{block}.convs.convs_1x1.{layer}")
            layout.norm(f"{block}.convs.norms_1.{layer}", "gamma", "beta")
            layout.norm(f"{block}.convs.norms_2.{layer}", "gamma", "beta")

    # The last flow is (z - m) * exp(-logs), of which only channel 0 is used. The exporter has negated logs.
    negated = next((key for key in layout.header if key.startswith("onnx::Exp")), "onnx::Exp")
    layout.derived_matrix("dp.affine", [negated], (1, 2, 1), lambda logs: np.pad(np.exp(logs[:1]), [(0, 0), (0, 1)]))
    layout.dense("dp.affine.bias", [negated, "dp.flows.0.m"], (1, 1), lambda logs, mean: -mean[0] * np.exp(logs[0]))


def _coupling(layout: Layout, name: str, *, is_reversed: bool) -> None:
    order = slice(None, None, -1 if is_reversed else 1)
    pre = f"{name}.pre.weight"
    width = layout.span(pre).shape[0]
    layout.derived_matrix(f"{name}.pre", [pre], layout.span(pre).shape, lambda weight: weight[:, order])
    layout.vector(f"{name}.pre.bias")
    _rearranged(layout, f"{name}.post", f"{name}.post", lambda rows: rows[order])
    for layer in range(network.WAVENET_LAYERS):
        gate, both = f"{name}.enc.in_layers.{layer}", f"{name}.enc.res_skip_layers.{layer}"
        _rearranged(layout, gate, gate, lambda rows: interleave(rows[:width], rows[width:]))
        _rearranged(layout, f"{name}.enc.skip.{layer}", both, lambda rows: rows[-width:])
        if layer < network.WAVENET_LAYERS - 1:
            _rearranged(layout, f"{name}.enc.residual.{layer}", both, lambda rows: rows[:width])


def _rearranged(layout: Layout, name: str, source: str, pick: Callable[[Floats], Floats]) -> None:
    """A layer whose outputs are picked from another's."""
    outputs, *rest = layout.span(f"{source}.weight").shape
    count = len(pick(np.empty(outputs, np.float32)))
    layout.derived_matrix(name, [f"{source}.weight"], (count, *rest), pick)
    layout.dense(f"{name}.bias", [f"{source}.bias"], (1, count), pick)
