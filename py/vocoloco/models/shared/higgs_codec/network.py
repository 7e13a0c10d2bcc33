"""The codec's networks: waveform to codes, and codes to waveform."""

from math import ceil

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import Snake, Tensor
from vocoloco.models.shared.higgs_codec.config import UNIT_DILATIONS, Config
from vocoloco.weights.loaded import Weights


def decode(w: Weights, config: Config, codes: Tensor) -> Tensor:
    """[frames, codebooks] to [frames x frame samples, 1]."""
    latent = None
    for index in range(config.codebooks):
        quantizer = w / "quantizer.quantizers" / index
        entries = ops.embed(codes, quantizer.matrix("codebook"), column=index)
        latent = ops.linear(entries, quantizer.matrix("project_out"), residual=latent)
    assert latent is not None

    x = ops.linear(latent, w.matrix("fc2"))
    w = w / "acoustic_decoder"
    x = ops.conv(x, w.matrix("conv1"))
    for index, stride in enumerate(config.up_strides):
        block = w / "block" / index
        x = _residual_units(block, ops.conv_transposed(_snake(block, x), block.matrix("conv_t1"), stride=stride))
    return ops.conv(_snake(w, x), w.matrix("conv2"))


def encode(w: Weights, config: Config, waveform: Tensor, semantic_waveform: Tensor) -> list[Tensor]:
    """The same audio at both sample rates, to ids of [frames, 1] for each codebook."""
    acoustic = _acoustic_encoder(w / "acoustic_encoder", config, waveform)
    states = _hubert(w / "semantic_model", config, semantic_waveform)
    thinned = states.slice_rows(0, states.rows, states.rows // acoustic.rows)
    semantic = _semantic_encoder(w / "encoder_semantic", config, thinned)
    residual = ops.linear(ops.concat([acoustic, semantic], axis=1), w.matrix("fc"))

    codes = []
    for index in range(config.codebooks):
        quantizer = w / "quantizer.quantizers" / index
        # The codebook's bias is -|entry|^2 / 2, so the largest output marks the nearest entry.
        codebook = quantizer.matrix("codebook")
        codes.append(ops.argmax(ops.linear(ops.linear(residual, quantizer.matrix("project_in")), codebook)))
        entries = ops.embed(codes[-1], codebook)
        residual = ops.linear(entries, quantizer.matrix("project_out"), residual=residual, gain=-1)
    return codes


def _snake(w: Weights, x: Tensor) -> Tensor:
    return ops.activate(x, Snake(w.tensor("snake1.alpha")))


def _residual_units(block: Weights, x: Tensor) -> Tensor:
    for number, dilation in enumerate(UNIT_DILATIONS, start=1):
        unit = block / f"res_unit{number}"
        y = ops.conv(_snake(unit, x), unit.matrix("conv1"), Snake(unit.tensor("snake2.alpha")), dilation=dilation)
        x = ops.linear(y, unit.matrix("conv2"), residual=x)
    return x


def _acoustic_encoder(w: Weights, config: Config, waveform: Tensor) -> Tensor:
    x = ops.conv(waveform, w.matrix("conv1"))
    for index, stride in enumerate(config.down_strides):
        block = w / "block" / index
        x = _snake(block, _residual_units(block, x))
        x = ops.conv(x, block.matrix("conv1"), stride=stride, padding=ceil(stride / 2))
    return ops.conv(_snake(w, x), w.matrix("conv2"))


def _hubert(w: Weights, config: Config, waveform: Tensor) -> Tensor:
    """The mean of the first layer's input and of every layer's output."""
    front, epsilon = w / "feature_extractor.conv_layers", config.semantic_epsilon
    x = ops.conv(waveform, front.matrix("0.conv"), stride=config.semantic_strides[0], padding=0)
    x = ops.time_norm(x, *front.norm("0.layer_norm"), "gelu")
    for index, stride in enumerate(config.semantic_strides[1:], start=1):
        x = ops.conv(x, front.matrix(f"{index}.conv"), "gelu", stride=stride, padding=0)
    x = ops.layer_norm(x, *w.norm("feature_projection.layer_norm"), epsilon=epsilon)
    x = ops.linear(x, w.matrix("feature_projection.projection"))

    w = w / "encoder"
    x = ops.conv(x, w.matrix("pos_conv_embed.conv"), "gelu", groups=config.position_groups, residual=x)
    mean = x = ops.layer_norm(x, *w.norm("layer_norm"), epsilon=epsilon)
    for index in range(config.semantic_layers):
        layer = w / "layers" / index
        q, k, v = ops.linear(x, layer.matrix("attention.qkv")).chunk(3)
        x = ops.linear(ops.attend(q, k, v, config.semantic_head_size), layer.matrix("attention.out_proj"), residual=x)
        x = ops.layer_norm(x, *layer.norm("layer_norm"), epsilon=epsilon)
        y = ops.linear(x, layer.matrix("feed_forward.intermediate_dense"), "gelu")
        x = ops.linear(y, layer.matrix("feed_forward.output_dense"), residual=x)
        x = ops.layer_norm(x, *layer.norm("final_layer_norm"), epsilon=epsilon)
        mean = ops.add(mean, x, ((index + 1) / (index + 2), 1 / (index + 2)))
    return mean


def _semantic_encoder(w: Weights, config: Config, x: Tensor) -> Tensor:
    x = ops.conv(x, w.matrix("conv"))
    for block in (w / "conv_blocks" / index for index in range(config.semantic_blocks)):
        for index, dilation in enumerate(config.semantic_dilations):
            unit = block / "res_units" / index
            y = ops.conv(ops.activate(x, "elu"), unit.matrix("conv1"), "elu", dilation=dilation)
            x = ops.linear(y, unit.matrix("conv2"), residual=x)
        x = ops.conv(x, block.matrix("conv"))
    return x
