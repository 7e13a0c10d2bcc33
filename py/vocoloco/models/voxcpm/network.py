"""VoxCPM's backbone, from text to the latents of speech. A patch is a few frames of those.

text, patches so far ─► base LM ─► quantizer ─┬─► residual LM ─► steering ─► flow from noise ─► next patch
                                              └─► stop head
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.shared.transformer import network as transformer
from vocoloco.models.voxcpm.config import Config
from vocoloco.weights.loaded import Weights


class Caches(NamedTuple):
    base: transformer.Cache
    residual: transformer.Cache


@dataclass(frozen=True)
class Flow:
    """The Euler steps from noise to a patch."""

    times: Tensor  # [steps, width], from `embed_times`
    step_sizes: list[float]
    guidance: float


def read_prompt(w: Weights, config: Config, text: Tensor, reference: Tensor | None, caches: Caches) -> Tensor:
    """Text embeddings, and perhaps the latents of speech to go on from, to the first patch's steering."""
    patches = reference and _embed_patches(w, config, reference, ops)
    x = ops.concat([text, patches], axis=0) if patches else text
    x = transformer.prefill(w / "base_lm", config.base, x, caches.base, x.rows)
    hidden = x
    if patches:
        hidden = _quantize(w, config, x.last_rows(patches.rows), ops)
        ops.add(hidden, patches, out=x.last_rows(patches.rows))
    detail = transformer.prefill(w / "residual_lm", config.residual, x, caches.residual, 1)
    return _steering(w, hidden.last_rows(1), detail)


def read_patch(w: Weights, config: Config, latents: Tensor, caches: Caches) -> tuple[Tensor, Tensor]:
    """One more patch, to the next one's steering and its logits for (going on, being the last)."""
    patch = _embed_patches(w, config, latents, ops.few_rows)
    hidden = _quantize(w, config, transformer.step(w / "base_lm", config.base, patch, caches.base), ops.few_rows)
    detail = transformer.step(w / "residual_lm", config.residual, ops.add(hidden, patch), caches.residual)
    stop = ops.matvec(ops.matvec(hidden, w.matrix("stop_proj"), "silu"), w.matrix("stop_head"))
    return _steering(w, hidden, detail), stop


def embed_times(w: Weights, sinusoids: Tensor, sinusoid_of_zero: Tensor) -> Tensor:
    """The second network is for a step's length, which VoxCPM 1.5 always gives as zero."""
    w = w / "feat_decoder.estimator"

    def mlp(name: str, x: Tensor) -> Tensor:
        return ops.linear(ops.linear(x, w.matrix(f"{name}.linear_1"), "silu"), w.matrix(f"{name}.linear_2"))

    return ops.add(mlp("time_mlp", sinusoids), mlp("delta_time_mlp", sinusoid_of_zero).repeat_row(sinusoids.rows))


def sample_patch(w: Weights, config: Config, steering: Tensor, previous: Tensor, noise: Tensor, flow: Flow) -> Tensor:
    """Both guidance branches run as one pass over packed rows. At a guidance of 1 the second cancels out.

    steering + time, previous patch, x | time, previous patch, x
    ---------- conditional ------------|----- unconditional ----
    """
    w, frames = w / "feat_decoder.estimator", config.patch_frames
    length = 1 + 2 * frames
    starts = range(0, length if flow.guidance == 1 else 2 * length, length)
    rows = ops.empty(len(starts) * length, steering.channels)
    for start in starts:
        ops.few_rows.linear(previous, w.matrix("cond_proj"), out=rows.slice_rows(start + 1, start + 1 + frames))

    def moving(of: Tensor) -> list[Tensor]:
        return [of.slice_rows(start + length - frames, start + length) for start in starts]

    steerings = ops.constant(np.zeros((len(starts), steering.channels)))
    ops.copy(steering, steerings.slice_rows(0, 1))
    x = noise
    for step, size in enumerate(flow.step_sizes):
        time = flow.times.slice_rows(step, step + 1).repeat_row(len(starts))
        ops.add(steerings, time, out=rows.slice_rows(0, rows.rows, length))
        for place in moving(rows):
            ops.few_rows.linear(x, w.matrix("in_proj"), out=place)
        segments = len(starts) * [length]
        _, y = transformer.transform(w / "decoder", config.estimator, rows, segments, rows.rows, products=ops.few_rows)
        velocities = moving(ops.few_rows.linear(y, w.matrix("out_proj")))
        x = ops.guided_step(x, velocities[0], velocities[-1], guidance=flow.guidance, size=size)
    return x


def _embed_patches(w: Weights, config: Config, latents: Tensor, products: transformer.Products) -> Tensor:
    """[patches x frames, channels] to [patches, width]: what a learnt first row makes of each patch's frames."""
    encoder, frames = w / "feat_encoder", config.patch_frames
    first, count = encoder.tensor("special_token"), latents.rows // frames
    rows = ops.empty(count * (1 + frames), first.channels)
    ops.copy(first.repeat_row(count), rows.slice_rows(0, rows.rows, 1 + frames))
    for frame in range(frames):
        place = rows.slice_rows(1 + frame, rows.rows, 1 + frames)
        products.linear(latents.slice_rows(frame, latents.rows, frames), encoder.matrix("in_proj"), out=place)
    segments = count * [1 + frames]
    _, y = transformer.transform(encoder / "encoder", config.encoder, rows, segments, rows.rows, products=products)
    return products.linear(y.slice_rows(0, y.rows, 1 + frames), w.matrix("enc_to_lm_proj"))


def _quantize(w: Weights, config: Config, hidden: Tensor, products: transformer.Products) -> Tensor:
    """Finite scalar quantization: a bottleneck that keeps the content, and leaves the detail to the residual LM."""
    bounded = products.linear(hidden, w.matrix("fsq_layer.in_proj"), "tanh")
    return products.linear(ops.round_to(bounded, config.quantizer_scale), w.matrix("fsq_layer.out_proj"))


def _steering(w: Weights, hidden: Tensor, detail: Tensor) -> Tensor:
    return ops.matvec(detail, w.matrix("res_to_dit_proj"), residual=ops.matvec(hidden, w.matrix("lm_to_dit_proj")))
