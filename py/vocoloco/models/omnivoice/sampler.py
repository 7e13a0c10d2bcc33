"""The unmasking loop: each step scores every cell on the GPU, and fixes the most confident for good."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from vocoloco.arrays import Floats, Ints
from vocoloco.gpu import ops
from vocoloco.gpu.runtime import Gpu
from vocoloco.gpu.tensor import Tensor
from vocoloco.models.omnivoice import network
from vocoloco.progress import OnFraction, portion
from vocoloco.weights.resident import Weights

_TIME_SHIFT = 0.1
_CODEBOOK_PENALTY = 5.0
_SAMPLED_SHARE = 0.1


@dataclass(frozen=True)
class Sampling:
    """The defaults are upstream's."""

    steps: int = 32
    guidance_scale: float = 2.0
    position_temperature: float = 5.0
    class_temperature: float = 0.0


@dataclass(frozen=True)
class Prompt:
    text: Floats  # embeddings: [tokens, width]
    reference: Ints  # [codebooks, frames], perhaps with no frames
    frames: int


def schedule(cells: int, steps: int) -> list[int]:
    """How many cells each step reveals. The times are f32, as upstream's are: f64 changes some counts."""
    even = np.arange(steps + 1, dtype=np.float32) / np.float32(steps)
    times = (np.float32(_TIME_SHIFT) * even / (1 + np.float32(_TIME_SHIFT - 1) * even)).tolist()
    counts: list[int] = []
    for step in range(steps - 1):
        counts.append(min(cells - sum(counts), ceil(cells * (times[step + 1] - times[step]))))
    return [*counts, cells - sum(counts)]


async def unmask(
    gpu: Gpu,
    w: Weights,
    config: network.Config,
    prompt: Prompt,
    sampling: Sampling,
    random: np.random.Generator,
    report: OnFraction,
) -> Ints:
    """Codes of [codebooks, frames]."""
    grid = np.full((config.codebooks, prompt.frames), config.mask_id, np.int32)
    branches = 2 if sampling.guidance_scale else 1
    counts = [count for count in schedule(grid.size, sampling.steps) if count]

    def score() -> Tensor:
        logits = network.guided_logits(
            w, config, ops.constant(prompt.text), codes, prompt.frames, sampling.guidance_scale
        )
        top = ceil(_SAMPLED_SHARE * config.audio_vocabulary)
        return ops.score_cells(
            logits, config.codebooks, banned=config.mask_id, temperature=sampling.class_temperature, top=top, seed=seed
        )

    with gpu.workspace() as space:
        codes = space.empty(prompt.reference.shape[1] + branches * prompt.frames, config.codebooks)
        seed = space.empty(1, 1)
        plan = await space.record(score)
        for step, count in enumerate(counts):
            space.write(codes, np.hstack([prompt.reference, *[grid] * branches]).T)
            if sampling.class_temperature:
                space.write(seed, random.integers(1 << 31, size=(1, 1), dtype=np.int64))
            await plan.run(portion(report, step / len(counts), (step + 1) / len(counts)))
            tokens, confidence = (await space.read(plan.result)).reshape(prompt.frames, -1, 2).T

            priority = confidence - _CODEBOOK_PENALTY * np.arange(config.codebooks, dtype=np.float32)[:, None]
            if sampling.position_temperature:
                priority = priority / sampling.position_temperature + random.gumbel(size=grid.shape)
            masked = np.flatnonzero(grid == config.mask_id)
            chosen = masked[np.argsort(-priority.ravel()[masked], kind="stable")[:count]]
            grid.flat[chosen] = tokens.ravel()[chosen]
    return grid
