"""The unmasking loop: each step scores every cell on the GPU, and fixes the most confident for good."""

from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from vocoloco.arrays import Floats, Ints
from vocoloco.gpu import ops
from vocoloco.gpu.runtime import Gpu, Workspace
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
    # Every how many steps these rows are computed again. Upstream does so on every step.
    prompt_interval: int = 1
    unconditional_interval: int = 1

    def reuse_at(self, step: int) -> network.Reuse:
        return network.Reuse(step % self.prompt_interval > 0, step % self.unconditional_interval > 0)


QUALITIES = {
    "best": Sampling(),
    "balanced": Sampling(steps=16),
    "fast": Sampling(steps=16, prompt_interval=8, unconditional_interval=3),
}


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


def new_memory(space: Workspace, config: network.Config, prompt: Prompt) -> network.Memory:
    rows, key_width = len(prompt.text) + prompt.reference.shape[1], config.key_heads * config.head_size
    layers = [space.empty(rows, 2 * key_width) for _ in range(config.layers)]
    return network.Memory(layers, space.empty(prompt.frames, prompt.text.shape[1]))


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
    reuses = [sampling.reuse_at(step) for step in range(len(counts))]

    def score(reuse: network.Reuse) -> Tensor:
        x = network.embed(w, text, codes)
        logits = network.guided_logits(w, config, x, prompt.frames, sampling.guidance_scale, memory, reuse)
        top = ceil(_SAMPLED_SHARE * config.audio_vocabulary)
        return ops.score_cells(
            logits, config.codebooks, banned=config.mask_id, temperature=sampling.class_temperature, top=top, seed=seed
        )

    with gpu.workspace() as space:
        text, seed = space.upload(prompt.text), space.empty(1, 1)
        codes = space.empty(prompt.reference.shape[1] + branches * prompt.frames, config.codebooks)
        memory = new_memory(space, config, prompt) if len(set(reuses)) > 1 else None
        plans = {reuse: await space.record(partial(score, reuse)) for reuse in dict.fromkeys(reuses)}
        for step, count in enumerate(counts):
            plan = plans[reuses[step]]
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
