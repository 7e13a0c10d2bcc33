"""Whisper's encoder, and one step of its decoder, as ONNX graphs."""

from dataclasses import dataclass

import numpy as np
from onnx import TensorProto

from ..workloads import WhisperEncoder, WhisperToken
from .graph import CONTRIB, Graph

_EPSILON = 1e-5


@dataclass(frozen=True)
class DecoderStep:
    """The names of the graph's outputs. Its input "position" changes with each token."""

    logits: str
    best: str
    caches: dict[str, str]  # the input whose buffer each one shares


def encoder(g: Graph, work: WhisperEncoder) -> list[str]:
    """The keys and then the values of each decoder layer."""
    config = g.checkpoint.config
    width, heads = config["d_model"], config["encoder_attention_heads"]
    x = g.input("mel", work.mel.T[None])
    for name, stride in (("model.encoder.conv1", 1), ("model.encoder.conv2", 2)):
        x = g.op("Conv", x, g.weight(f"{name}.weight"), g.weight(f"{name}.bias"), strides=[stride], pads=[1, 1])
        x = g.op("Gelu", x)
    x = g.op("Transpose", x, perm=(0, 2, 1))
    update = g.constant(g.checkpoint.tensor("model.encoder.embed_positions.weight")[None])

    for layer in (f"model.encoder.layers.{index}" for index in range(config["encoder_layers"])):
        x, y = _add_and_norm(g, x, update, f"{layer}.self_attn_layer_norm")
        q, k, v = (_project(g, y, f"{layer}.self_attn", part) for part in "qkv")
        update = g.linear(g.attend(q, k, v, heads, width // heads), f"{layer}.self_attn.out_proj")
        x, update = _feed_forward(g, x, update, layer)
    _, encoded = _add_and_norm(g, x, update, "model.encoder.layer_norm")

    # In three dimensions, a fused bias would leave a last Reshape, which a captured graph copies too early.
    shape = (config["max_source_positions"], width)
    encoded = g.reshape(encoded, *shape)
    return [
        g.output(_project(g, encoded, f"model.decoder.layers.{index}.encoder_attn", part), shape)
        for index in range(config["decoder_layers"])
        for part in "kv"
    ]


def decoder_step(g: Graph, work: WhisperToken) -> DecoderStep:
    """Every shape is fixed, and the caches are updated in place, so that the graph can be captured."""
    config, table = g.checkpoint.config, g.checkpoint.tensor("model.decoder.embed_tokens.weight")
    width, heads = config["d_model"], config["decoder_attention_heads"]
    cache_shape = (1, heads, config["max_target_positions"], width // heads)
    position = g.input("position", np.zeros(1, np.int32))
    # Required, but in a captured graph the attention kernels take the length from the position.
    length = g.input("length", np.array([config["max_target_positions"]], np.int32))

    # Only the rows in use, which spares int8 a second copy of the table and is no slower.
    x = g.op("Gather", g.constant(table[work.tokens][None]), position, axis=1)
    positions = g.checkpoint.tensor("model.decoder.embed_positions.weight")[None]
    update = g.op("Gather", g.constant(positions), position, axis=1)
    caches: dict[str, str] = {}
    for layer in (f"model.decoder.layers.{index}" for index in range(config["decoder_layers"])):
        x, y = _add_and_norm(g, x, update, f"{layer}.self_attn_layer_norm")
        q, k, v = (_project(g, y, f"{layer}.self_attn", part) for part in "qkv")
        past = [g.input(f"{layer}.past_{part}", np.zeros(cache_shape)) for part in "kv"]
        counts = {"num_heads": heads, "kv_num_heads": heads}
        mixed, *present = g.op_with_outputs(
            3, "GroupQueryAttention", q, k, v, *past, position, length, **counts, domain=CONTRIB
        )
        caches |= {g.output(output, cache_shape): shared for output, shared in zip(present, past, strict=True)}

        update = g.linear(mixed, f"{layer}.self_attn.out_proj")
        x, y = _add_and_norm(g, x, update, f"{layer}.encoder_attn_layer_norm")
        x, update = _feed_forward(g, x, _cross_attention(g, work, y, f"{layer}.encoder_attn"), layer)

    logits = g.product(_add_and_norm(g, x, update, "model.decoder.layer_norm")[1], table)
    best = g.op("Cast", g.op("ArgMax", logits, axis=2, keepdims=0), to=TensorProto.INT32)
    return DecoderStep(g.output(logits, (1, 1, len(table))), g.output(best, (1, 1), np.int32), caches)


def _cross_attention(g: Graph, work: WhisperToken, y: str, name: str) -> str:
    """The audio's keys and values are inputs, already laid out by head, so that no step copies them."""
    tensor, heads = g.checkpoint.tensor, g.checkpoint.config["decoder_attention_heads"]
    keys = work.encoded @ tensor(f"{name}.k_proj.weight").T
    values = work.encoded @ tensor(f"{name}.v_proj.weight").T + tensor(f"{name}.v_proj.bias")
    keys, values = (x.reshape(1, len(x), heads, -1).transpose(0, 2, 1, 3) for x in (keys, values))
    q, v = _project(g, y, name, "q"), g.input(f"{name}.values", values)
    if g.settings.attention == "fused attention":
        mixed = g.op("MultiHeadAttention", q, g.input(f"{name}.keys", keys), v, num_heads=heads, domain=CONTRIB)
    else:
        k = g.input(f"{name}.keys", keys.transpose(0, 1, 3, 2) / keys.shape[-1] ** 0.5)
        shares = g.op("Softmax", g.op("MatMul", g.reshape(q, 1, heads, 1, -1), k))
        mixed = g.reshape(g.op("MatMul", shares, v), 1, 1, -1)
    return g.linear(mixed, f"{name}.out_proj")


def _project(g: Graph, y: str, attention: str, part: str) -> str:
    return g.linear(y, f"{attention}.{part}_proj", bias=part != "k")


def _add_and_norm(g: Graph, x: str, update: str, norm: str) -> tuple[str, str]:
    weights = g.weight(f"{norm}.weight"), g.weight(f"{norm}.bias")
    return g.add_and_norm("SkipLayerNormalization", x, update, *weights, epsilon=_EPSILON)


def _feed_forward(g: Graph, x: str, update: str, layer: str) -> tuple[str, str]:
    x, y = _add_and_norm(g, x, update, f"{layer}.final_layer_norm")
    y = g.op("BiasGelu", g.linear(y, f"{layer}.fc1", bias=False), g.weight(f"{layer}.fc1.bias"), domain=CONTRIB)
    return x, g.linear(y, f"{layer}.fc2")
