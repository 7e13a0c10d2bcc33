"""Maps the tensors of a transformers Whisper checkpoint to those that network.py uses."""

from functools import partial

from vocoloco.gpu.runtime.packing import Precision
from vocoloco.models.whisper.network import Config
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.files import Part

PART = "model"
# The smaller sizes were trained in f16, so f16 holds them exactly. The large ones must fit in 1 GB.
_INT8_FROM_WIDTH = 1280


def part(config: Config) -> Part:
    precision: Precision = "int8" if config.width >= _INT8_FROM_WIDTH else "f16"
    return Part(PART, "model.safetensors", precision, partial(_describe, config))


def _describe(config: Config, layout: Layout) -> None:
    layout.linear("model.encoder.conv1", precision="f16")
    layout.linear("model.encoder.conv2", precision="f16")
    layout.linear("model.decoder.embed_tokens", bias=False)
    for side, layers in (("model.encoder", config.encoder_layers), ("model.decoder", config.decoder_layers)):
        positions = f"{side}.embed_positions.weight"
        layout.dense(positions, [positions], layout.span(positions).shape)
        layout.norm(f"{side}.layer_norm")
        for layer in (f"{side}.layers.{index}" for index in range(layers)):
            layout.linear(f"{layer}.self_attn.qkv", *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
            for name in ("self_attn.out_proj", "fc1", "fc2"):
                layout.linear(f"{layer}.{name}")
            layout.norm(f"{layer}.self_attn_layer_norm")
            layout.norm(f"{layer}.final_layer_norm")

    for cross in (f"model.decoder.layers.{index}.encoder_attn" for index in range(config.decoder_layers)):
        layout.linear(f"{cross}.q_proj")
        layout.linear(f"{cross}.kv", f"{cross}.k_proj", f"{cross}.v_proj")
        layout.linear(f"{cross}.out_proj")
        layout.norm(f"{cross}_layer_norm")
