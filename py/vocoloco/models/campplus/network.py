"""CAM++ (Wang et al., 2023), on a batch of windows of one length. A batch norm after a layer is folded into it."""

from functools import partial

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.segments import Segments
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.campplus.features import BINS
from vocoloco.weights.loaded import Weights

# Each residual block of the head, and its stride in frequency.
HEAD_BLOCKS = {"layer1.0": 2, "layer1.1": 1, "layer2.0": 2, "layer2.1": 1}
# Each dense block's layers, and their dilation.
DENSE_BLOCKS = ((12, 1), (24, 2), (16, 2))
GROWTH_CHANNELS = 32


def embed(w: Weights, features: Tensor, frames: int) -> Tensor:
    """[windows x frames x bins, 1] to [windows, 192]."""
    x, w = _head(w / "head", features, frames), w / "xvector"
    x = ops.conv_2d(x, w.matrix("tdnn.linear"), "relu", size=(1, frames), stride=2)
    windows = Segments.of([steps := frames // 2] * (x.rows // steps))
    for number, (layers, dilation) in enumerate(DENSE_BLOCKS, 1):
        grown = ops.empty(x.rows, x.channels + layers * GROWTH_CHANNELS)
        ops.copy(x, grown.slice_channels(0, x.channels))
        for layer, filled in enumerate(range(x.channels, grown.channels, GROWTH_CHANNELS), 1):
            so_far, new = grown.slice_channels(0, filled + GROWTH_CHANNELS).split(filled, GROWTH_CHANNELS)
            _dense_layer(w / f"block{number}.tdnnd{layer}", so_far, windows, dilation, new)
        transit, is_last = w / f"transit{number}", number == len(DENSE_BLOCKS)
        x = ops.linear(_norm_relu(transit / "nonlinear", grown), transit.matrix("linear"), "relu" if is_last else None)

    mean, variance = ops.moments(x.holding(windows))
    of_means, unbiasing = ops.linear(mean, w.matrix("dense.means")), (steps / (steps - 1)) ** 0.5
    return ops.linear(ops.activate(variance, "sqrt"), w.matrix("dense.deviations"), residual=of_means, gain=unbiasing)


def _head(w: Weights, x: Tensor, frames: int) -> Tensor:
    """A small ResNet over each window as an image, with a line for each frame. Gives [windows x frames, 320]."""
    bins, conv = BINS, partial(ops.conv_2d, taps_down=3)
    x = conv(x, w.matrix("conv1"), "relu", size=(frames, bins))
    for name, stride in HEAD_BLOCKS.items():
        block = w / name
        y = conv(x, block.matrix("conv1"), "relu", size=(frames, bins), stride=stride)
        skip = x if stride == 1 else ops.linear(x.slice_rows(0, x.rows, stride), block.matrix("shortcut.0"))
        bins //= stride
        x = ops.activate(conv(y, block.matrix("conv2"), size=(frames, bins), residual=skip), "relu")
    return conv(x, w.matrix("conv2"), "relu", size=(frames, bins), stride=2).join_rows(bins // 2)


def _dense_layer(w: Weights, x: Tensor, windows: Segments, dilation: int, out: Tensor) -> None:
    """A time-delay layer, masked by what the whole window is like."""
    h, w = ops.linear(_norm_relu(w / "nonlinear1", x), w.matrix("linear1"), "relu"), w / "cam_layer"
    local = ops.conv_2d(h, w.matrix("linear_local"), size=(1, windows.longest), dilation=dilation)
    context, _ = ops.moments(h.holding(windows))
    mask = ops.linear(ops.linear(context, w.matrix("linear1"), "relu"), w.matrix("linear2"), "sigmoid")
    ops.scale_runs(local, mask, out=out)


def _norm_relu(w: Weights, x: Tensor) -> Tensor:
    return ops.depthwise_conv(x, *w.norm("batchnorm"), dilation=1, activation="relu")
