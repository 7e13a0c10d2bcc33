"""The AudioVAE's networks: DAC's, made causal and depthwise, with continuous latents in place of codes."""

from vocoloco.gpu import ops
from vocoloco.gpu.ops.common import Activation
from vocoloco.gpu.runtime.tensor import Snake, Tensor
from vocoloco.models.voxcpm.config import VaeConfig
from vocoloco.types.arrays import ceil_div, round_up
from vocoloco.weights.loaded import Weights

UNIT_DILATIONS = (1, 3, 9)
# How many rows back a plain convolution looks, the encoder's last one, and a block's residual units together.
_REACH, _LAST_REACH = 6, 2
_UNITS_REACH = _REACH * sum(UNIT_DILATIONS)


def decode(w: Weights, config: VaeConfig, latents: Tensor, frames: int) -> Tensor:
    """The samples of the last `frames` rows of latents, as [samples, 1]. The rows before them are context.

    Each block drops the context that no later one looks back to, so little of it reaches the costly, fast rates.
    """
    w, strides = w / "decoder.model", config.up_strides
    x = ops.linear(ops.depthwise_conv(latents, *w.norm("0"), 1, is_causal=True), w.matrix("1"))
    wanted = frames
    for index, stride in enumerate(strides):
        block = w / (2 + index) / "block"
        x = x.last_rows(min(x.rows, wanted + _upsampling_reach(strides[index:])))
        x = ops.conv_transposed(_snake(block / 0, x), block.matrix("1"), stride=stride, is_causal=True)
        x, wanted = _residual_units(block, 2, x), wanted * stride
    last = 2 + len(strides)
    return _conv(w, str(last + 1), _snake(w / last, x), "tanh").last_rows(wanted)


def encode(w: Weights, config: VaeConfig, waveform: Tensor) -> Tensor:
    """[frames x frame samples, 1] to the means of the latents, [frames, channels]."""
    x = _conv(w, "encoder.block.0", waveform)
    for index, stride in enumerate(config.down_strides):
        block = w / "encoder.block" / (1 + index) / "block"
        x = _snake(block / 3, _residual_units(block, 0, x))
        x = ops.conv(x, block.matrix("4"), stride=stride, padding=(round_up(stride, 2), 0))
    return _conv(w, "encoder.fc_mu", x)


def decoder_reach(config: VaeConfig) -> int:
    """How many frames before its own a sample depends on."""
    return _REACH + _upsampling_reach(config.up_strides)


def encoder_reach(config: VaeConfig) -> int:
    """How many frames of samples before its own a latent depends on."""
    rows = _LAST_REACH
    for stride in reversed(config.down_strides):
        rows = rows * stride + round_up(stride, 2) + _UNITS_REACH
    return ceil_div(rows + _REACH, config.frame_samples)


def _upsampling_reach(strides: tuple[int, ...]) -> int:
    """In rows of the input to the first of the decoder's last blocks, which have these strides."""
    rows = _REACH
    for stride in reversed(strides):
        rows = 1 + ceil_div(rows + _UNITS_REACH, stride)
    return rows


def _conv(w: Weights, name: str, x: Tensor, activation: Activation = None) -> Tensor:
    matrix = w.matrix(name)
    return ops.conv(x, matrix, activation, padding=(matrix.shape.taps - 1, 0))


def _snake(w: Weights, x: Tensor) -> Tensor:
    return ops.activate(x, Snake(w.tensor("alpha")))


def _residual_units(block: Weights, first: int, x: Tensor) -> Tensor:
    for index, dilation in enumerate(UNIT_DILATIONS, start=first):
        unit = block / index / "block"
        snake = Snake(unit.tensor("2.alpha"))
        y = ops.depthwise_conv(_snake(unit / 0, x), *unit.norm("1"), dilation, snake, is_causal=True)
        x = ops.linear(y, unit.matrix("3"), residual=x)
    return x
