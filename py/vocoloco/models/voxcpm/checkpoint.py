"""Maps the tensors of VoxCPM's two files to those that its networks use, as three parts.

The AudioVAE stays f32. Its weights are products with a norm, which f16 would round, and rounding a reference's latents
could change what the language model quantizes.
"""

from functools import partial

import numpy as np

from vocoloco.models.shared.transformer import checkpoint as transformer
from vocoloco.models.voxcpm.config import Config, VaeConfig
from vocoloco.models.voxcpm.vae_network import UNIT_DILATIONS
from vocoloco.types.arrays import Floats
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.files import Part

BACKBONE, DECODER, ENCODER = "backbone", "vae-decoder", "vae-encoder"
TEXT_EMBEDDING = "base_lm.embed_tokens.weight"
_VAE_PATH = "audiovae.pth"
_ESTIMATOR = "feat_decoder.estimator"
# These are small, and some make decisions, so they are f16 even beside int8 layers.
_PROJECTIONS = (
    *"enc_to_lm_proj lm_to_dit_proj res_to_dit_proj stop_proj".split(),
    *"feat_encoder.in_proj fsq_layer.in_proj fsq_layer.out_proj".split(),
    *(f"{_ESTIMATOR}.{name}_proj" for name in ("in", "cond", "out")),
    *(f"{_ESTIMATOR}.{name}_mlp.linear_{number}" for name in ("time", "delta_time") for number in (1, 2)),
)


def parts(config: Config, *, is_int8: bool) -> list[Part]:
    return [
        Part(BACKBONE, "model.safetensors", "int8" if is_int8 else "f16", partial(_describe_backbone, config)),
        Part(DECODER, _VAE_PATH, "f32", partial(_describe_decoder, config.vae)),
        Part(ENCODER, _VAE_PATH, "f32", partial(_describe_encoder, config.vae)),
    ]


def _describe_backbone(config: Config, layout: Layout) -> None:
    transformer.require_rows(layout, TEXT_EMBEDDING, config.vocabulary)
    layout.table(TEXT_EMBEDDING)
    transformer.describe(layout, "base_lm", config.base)
    transformer.describe(layout, "residual_lm", config.residual)
    transformer.describe(layout, "feat_encoder.encoder", config.encoder)
    transformer.describe(layout, f"{_ESTIMATOR}.decoder", config.estimator)
    for name in _PROJECTIONS:
        layout.linear(name, precision="f16")
    layout.linear("stop_head", bias=False, precision="f16")
    layout.vector("feat_encoder.special_token")


def _describe_decoder(config: VaeConfig, layout: Layout) -> None:
    last = 2 + len(config.up_strides)
    _depthwise(layout, "decoder.model.0")
    _conv(layout, "decoder.model.1")
    for block in (f"decoder.model.{index}.block" for index in range(2, last)):
        layout.vector(f"{block}.0.alpha")
        _transposed(layout, f"{block}.1")
        _residual_units(layout, block, 2)
    layout.vector(f"decoder.model.{last}.alpha")
    _conv(layout, f"decoder.model.{last + 1}")


def _describe_encoder(config: VaeConfig, layout: Layout) -> None:
    _conv(layout, "encoder.block.0")
    for block in (f"encoder.block.{1 + index}.block" for index in range(len(config.down_strides))):
        _residual_units(layout, block, 0)
        layout.vector(f"{block}.3.alpha")
        _conv(layout, f"{block}.4")
    _conv(layout, "encoder.fc_mu")


def _residual_units(layout: Layout, block: str, first: int) -> None:
    for unit in (f"{block}.{first + index}.block" for index in range(len(UNIT_DILATIONS))):
        layout.vector(f"{unit}.0.alpha", f"{unit}.2.alpha")
        _depthwise(layout, f"{unit}.1")
        _conv(layout, f"{unit}.3")


def _conv(layout: Layout, name: str) -> None:
    layout.rowwise_matrix(name, _weight_norm_keys(name), _folded)
    layout.vector(f"{name}.bias")


def _depthwise(layout: Layout, name: str) -> None:
    keys = _weight_norm_keys(name)
    channels, _, taps = layout.span(keys[0]).shape
    layout.dense(f"{name}.weight", keys, (taps, channels), lambda *values: _folded(*values)[:, 0].T)
    layout.vector(f"{name}.bias")


def _transposed(layout: Layout, name: str) -> None:
    """The layout of `packing.transposed_as_two_taps`, a run of columns at a time, since the largest has 117 MB."""
    keys = _weight_norm_keys(name)
    inputs, outputs, kernel = layout.span(keys[0]).shape
    stride, factors = kernel // 2, None

    def columns(run: range, direction: Floats, gain: Floats) -> Floats:
        nonlocal factors
        factors = _factors(direction, gain) if factors is None else factors
        phase, output = np.divmod(np.array(run)[:, None], outputs)
        return np.asarray(direction[:, output, phase + np.array([stride, 0])] * factors).transpose(1, 0, 2)

    layout.matrix_in_runs(name, keys, (stride * outputs, inputs, 2), columns)
    layout.vector(f"{name}.bias")


def _weight_norm_keys(name: str) -> list[str]:
    return [f"{name}.weight_v", f"{name}.weight_g"]


def _folded(direction: Floats, gain: Floats) -> Floats:
    return np.asarray(direction * _factors(direction, gain))


def _factors(direction: Floats, gain: Floats) -> Floats:
    """One for each index of the first axis, which in a transposed convolution is the input's."""
    norms = np.sqrt([np.square(row).sum() for row in direction])
    return (gain.reshape(norms.shape) / norms).astype(np.float32)[:, None, None]
