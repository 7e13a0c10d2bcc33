"""iSTFTNet with a harmonic source: the decoder's features and a pitch curve become a spectrum, then sound."""

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import Snake, Tensor
from vocoloco.models.kokoro.network import styled
from vocoloco.weights.loaded import Weights

PREFIX = "decoder.decoder.generator"
SAMPLE_RATE = 24_000
STRIDES = (10, 6)
BLOCKS_PER_STAGE = 3
DILATIONS = (1, 3, 5)
FFT_SIZE, HOP = 20, 5
# Between segments. The farthest reach is 25 rows, where a frame has 20.
FRAME_GAP = 2
# A spectrum has 11 bins. Each half of its row is padded to whole quads.
BINS, PADDED_BINS = 11, 12

SOURCE = ops.HarmonicSource(
    SAMPLE_RATE, step_samples=300, lowest_pitch=10, voiced_noise=0.003, unvoiced_noise=0.1 / 3, margin=FFT_SIZE // 2
)


def excite(w: Weights, pitch: Tensor, noise: Tensor) -> Tensor:
    """A pitch curve of [steps, ...] to the spectrum of its harmonics and noise: [60 x steps + 1, magnitude | angle]."""
    w = w / PREFIX
    signal = ops.harmonics(pitch, w.tensor("m_source.mix"), noise, SOURCE)
    return ops.to_polar(ops.conv(signal, w.matrix("stft"), stride=HOP, padding=0))


def generate(w: Weights, x: Tensor, excitation: Tensor, timbre: Tensor) -> Tensor:
    """[steps, 512] to [60 x steps, 5]: the waveform, five samples to a row."""
    w = w / PREFIX
    for stage, stride in enumerate(STRIDES):
        is_last = stage == len(STRIDES) - 1
        step = 1 if is_last else STRIDES[-1]
        source = ops.conv(excitation, w.matrix(f"noise_convs.{stage}"), stride=step, padding=step // 2)
        source = _snake_block(w / "noise_res" / stage, source, timbre)
        x = ops.conv_transposed(x, w.matrix(f"ups.{stage}"), stride=stride, leak=0.1)
        x = ops.add(_reflected(x) if is_last else x, source)
        blocks = [w / "resblocks" / (BLOCKS_PER_STAGE * stage + block) for block in range(BLOCKS_PER_STAGE)]
        two = ops.add(_snake_block(blocks[0], x, timbre), _snake_block(blocks[1], x, timbre))
        x = ops.add(two, _snake_block(blocks[2], x, timbre), (1 / 3, 1 / 3))
    spectrum = ops.from_log_polar(ops.conv(x, w.matrix("conv_post"), leak=0.01))
    return ops.conv(spectrum, w.matrix("istft"), padding=1)


def _reflected(x: Tensor) -> Tensor:
    """A centred spectrum has one frame more, so the second row is repeated before the first."""
    sources = x.sequences.sources([np.r_[1, :rows] for _, rows in x.sequences.spans])
    return ops.take_rows(x, ops.constants(sources, x.sequences.upsampled(1, extra=1)))


def _snake_block(w: Weights, x: Tensor, style: Tensor) -> Tensor:
    def activated(x: Tensor, place: str) -> Tensor:
        weight, bias = styled(w / f"adain{place}", style, x.channels)
        return ops.time_norm(x, weight, bias, Snake(w.tensor(f"alpha{place}")), feeds_product=True)

    for index, dilation in enumerate(DILATIONS):
        y = ops.conv(activated(x, f"1.{index}"), w.matrix(f"convs1.{index}"), dilation=dilation)
        x = ops.conv(activated(y, f"2.{index}"), w.matrix(f"convs2.{index}"), residual=x)
    return x
