"""Maps the codec's tensors to those that network.py uses, as two parts that are fetched separately.

Convolutions are f16. The quantizer and the layers beside it stay f32, since rounding them changes codes.
"""

import numpy as np

from vocoloco.models.shared.higgs_codec.config import UNIT_DILATIONS, Config
from vocoloco.types.arrays import Floats
from vocoloco.weights.cache.layout import Layout


def describe_decoder(config: Config, layout: Layout) -> None:
    _quantizers(config, layout, "project_out")
    layout.linear("fc2", precision="f32")
    for block in _dac(layout, "acoustic_decoder", len(config.up_strides)):
        layout.transposed(f"{block}.conv_t1")


def describe_encoder(config: Config, layout: Layout) -> None:
    _quantizers(config, layout, "project_in", "project_out")
    layout.linear("fc", precision="f32")
    for block in _dac(layout, "acoustic_encoder", len(config.down_strides)):
        layout.linear(f"{block}.conv1")
    _hubert(config, layout)

    layout.linear("encoder_semantic.conv", bias=False)
    for block in (f"encoder_semantic.conv_blocks.{index}" for index in range(config.semantic_blocks)):
        layout.linear(f"{block}.conv")
        for unit in range(len(config.semantic_dilations)):
            layout.linear(f"{block}.res_units.{unit}.conv1", bias=False)
            layout.linear(f"{block}.res_units.{unit}.conv2", bias=False)


def _quantizers(config: Config, layout: Layout, *projections: str) -> None:
    for quantizer in (f"quantizer.quantizers.{index}" for index in range(config.codebooks)):
        entries = f"{quantizer}.codebook.embed"
        layout.matrix(f"{quantizer}.codebook", entries, precision="f32")
        layout.dense(
            f"{quantizer}.codebook.bias", [entries], (1, config.codebook_size), lambda e: -(e * e).sum(axis=1) / 2
        )
        for projection in projections:
            layout.linear(f"{quantizer}.{projection}", precision="f32")


def _dac(layout: Layout, name: str, block_count: int) -> list[str]:
    """What DAC's encoder and decoder have in common. Returns the names of the blocks."""
    blocks = [f"{name}.block.{index}" for index in range(block_count)]
    units = [f"{block}.res_unit{number + 1}" for block in blocks for number in range(len(UNIT_DILATIONS))]
    for module in [name, *units]:
        layout.linear(f"{module}.conv1")
        layout.linear(f"{module}.conv2")
    layout.vector(*(f"{module}.snake1.alpha" for module in [name, *blocks, *units]))
    layout.vector(*(f"{unit}.snake2.alpha" for unit in units))
    return blocks


def _hubert(config: Config, layout: Layout) -> None:
    for index in range(len(config.semantic_strides)):
        layout.linear(f"semantic_model.feature_extractor.conv_layers.{index}.conv", bias=False)
    for module in ("feature_extractor.conv_layers.0", "feature_projection", "encoder"):
        layout.norm(f"semantic_model.{module}.layer_norm")
    layout.linear("semantic_model.feature_projection.projection")
    _position_conv(layout, "semantic_model.encoder.pos_conv_embed.conv")
    for layer in (f"semantic_model.encoder.layers.{index}" for index in range(config.semantic_layers)):
        layout.linear(f"{layer}.attention.qkv", *(f"{layer}.attention.{part}_proj" for part in "qkv"))
        for name in ("attention.out_proj", "feed_forward.intermediate_dense", "feed_forward.output_dense"):
            layout.linear(f"{layer}.{name}")
        layout.norm(f"{layer}.layer_norm")
        layout.norm(f"{layer}.final_layer_norm")


def _position_conv(layout: Layout, name: str) -> None:
    """The one layer stored with its weight norm. Copies that were saved again spell that in other ways."""
    if f"{name}.weight" in layout.header:
        layout.linear(name, precision="f32")
        return
    is_legacy = f"{name}.weight_g" in layout.header
    suffixes = ("weight_g", "weight_v") if is_legacy else [f"parametrizations.weight.original{n}" for n in (0, 1)]
    keys = [f"{name}.{suffix}" for suffix in suffixes]
    layout.derived_matrix(name, keys, layout.span(keys[1]).shape, _fold_weight_norm, "f32")
    layout.vector(f"{name}.bias")


def _fold_weight_norm(gain: Floats, direction: Floats) -> Floats:
    norms = np.sqrt(np.square(direction).sum(axis=(0, 1), dtype=np.float64))
    return np.asarray(direction * (gain / norms).astype(np.float32))
