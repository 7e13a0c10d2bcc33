"""VITS at inference: text encoder, stochastic durations, flow and HiFi-GAN decoder."""

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.weights.loaded import Weights

# Piper's "medium" quality. Its config file does not record the architecture.
ENCODER_LAYERS = 6
SEPARABLE_LAYERS = 3
SPLINE_FLOWS = (7, 5, 3)
COUPLINGS = (6, 4, 2, 0)
WAVENET_LAYERS = 4
STRIDES = (8, 8, 4)
BLOCK_DILATIONS = ((1, 2), (2, 6), (3, 12))
# Between segments: as far as any convolution reaches. In the decoder that is 36 rows, where a frame has 8.
SYMBOL_GAP, FRAME_GAP = 9, 5


def encode_text(w: Weights, ids: Tensor) -> Tensor:
    """[phonemes, 1] to [phonemes, width]."""
    table = w.matrix("embedding")
    x = ops.embed(ids, table, gain=table.shape.inputs**0.5)
    w = w / "enc_p.encoder"
    for layer in range(ENCODER_LAYERS):
        attention, feed_forward = w / "attn_layers" / layer, w / "ffn_layers" / layer
        q, k, v = ops.linear(x, attention.matrix("qkv")).chunk(3)
        y = ops.attend_relative(q, k, v, attention.tensor("emb_rel_k"), attention.tensor("emb_rel_v"))
        x = ops.layer_norm(ops.linear(y, attention.matrix("conv_o"), residual=x), *w.norm(f"norm_layers_1.{layer}"))
        y = ops.conv(x, feed_forward.matrix("conv_1"), "relu")
        x = ops.layer_norm(ops.conv(y, feed_forward.matrix("conv_2"), residual=x), *w.norm(f"norm_layers_2.{layer}"))
    return x


def prior(w: Weights, text: Tensor) -> Tensor:
    """Each phoneme's means and log deviations, side by side."""
    return ops.linear(text, w.matrix("enc_p.proj"))


def log_durations(w: Weights, text: Tensor, noise: Tensor) -> Tensor:
    """Turns noise of [phonemes, 2] into the logarithm of each phoneme's frames, [phonemes, 1]."""
    w = w / "dp"
    context = ops.linear(_separable_stack(w / "convs", ops.linear(text, w.matrix("pre"))), w.matrix("proj"))
    z = noise
    for index in SPLINE_FLOWS:
        flow = w / "flows" / index
        hidden = _separable_stack(flow / "convs", ops.linear(z, flow.matrix("pre"), residual=context))
        z = ops.inverse_spline(z, ops.linear(hidden, flow.matrix("proj")), bound=5.0, logit_scale=hidden.channels**-0.5)
    return ops.linear(z, w.matrix("affine"))


def _separable_stack(w: Weights, x: Tensor) -> Tensor:
    for layer in range(SEPARABLE_LAYERS):
        y = ops.depthwise_conv(x, *w.norm(f"convs_sep.{layer}"), dilation=3**layer)
        y = ops.layer_norm(y, *w.norm(f"norms_1.{layer}"), "gelu")
        y = ops.layer_norm(ops.linear(y, w.matrix(f"convs_1x1.{layer}")), *w.norm(f"norms_2.{layer}"), "gelu")
        x = ops.add(x, y)
    return x


def reverse_flow(w: Weights, z: Tensor) -> Tensor:
    """Each coupling shifts one half of the channels by a function of the other.

    VITS reverses the channels between couplings. checkpoint.py folds that into the weights, so
    here the halves only swap roles.
    """
    shifted, fixed = z.chunk(2)
    for index in COUPLINGS:
        coupling = w / "flow.flows" / index
        hidden = _wavenet(coupling / "enc", ops.linear(fixed, coupling.matrix("pre")))
        shifted, fixed = fixed, ops.linear(hidden, coupling.matrix("post"), residual=shifted, gain=-1.0)
    return ops.concat([shifted, fixed], axis=1)


def _wavenet(w: Weights, x: Tensor) -> Tensor:
    skips = None
    for layer in range(WAVENET_LAYERS):
        gated = ops.conv(x, w.matrix(f"in_layers.{layer}"), "wavenet")
        skips = ops.linear(gated, w.matrix(f"skip.{layer}"), residual=skips)
        if layer < WAVENET_LAYERS - 1:
            x = ops.linear(gated, w.matrix(f"residual.{layer}"), residual=x)
    assert skips is not None
    return skips


def decode(w: Weights, z: Tensor) -> Tensor:
    """[frames, width] to [256 x frames, 1]."""
    w = w / "dec"
    x = ops.conv(z, w.matrix("conv_pre"))
    for stage, stride in enumerate(STRIDES):
        x = ops.conv_transposed(x, w.matrix(f"ups.{stage}"), stride=stride, leak=0.1)
        a, b, c = (
            _residual_block(w / "resblocks" / (3 * stage + block), x, dilations)
            for block, dilations in enumerate(BLOCK_DILATIONS)
        )
        x = ops.add(ops.add(a, b), c, (1 / 3, 1 / 3))
    return ops.conv(x, w.matrix("conv_post"), "tanh", leak=0.01)


def _residual_block(w: Weights, x: Tensor, dilations: tuple[int, int]) -> Tensor:
    for index, dilation in enumerate(dilations):
        x = ops.conv(x, w.matrix(f"convs.{index}"), dilation=dilation, leak=0.1, residual=x)
    return x
