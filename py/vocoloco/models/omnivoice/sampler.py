"""The unmasking loop: each step scores every cell on the GPU, and fixes the most confident for good."""

from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Annotated

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.omnivoice import network
from vocoloco.models.shared.options import Range
from vocoloco.models.shared.speech_request import Quality
from vocoloco.types.arrays import Floats, Ints
from vocoloco.types.progress import OnFraction, ignore, portion
from vocoloco.weights.loaded import Weights

_TIME_SHIFT = 0.1
_CODEBOOK_PENALTY = 5.0
_SAMPLED_SHARE = 0.1


@dataclass(frozen=True)
class Sampling:
    """The defaults are upstream's."""

    steps: Annotated[int, Range(1, 256), "The steps of unmasking or flow, in place of a quality."] = 32
    guidance_scale: Annotated[float, Range(0, 100), "How strongly the text and the voice guide each step."] = 2.0
    position_temperature: Annotated[float, Range(0, 100), "Noise in the order of unmasking."] = 5.0
    class_temperature: Annotated[float, Range(0, 100), "Noise in the choice of tokens."] = 0.0
    # Every how many steps these rows are computed again. Upstream does so on every step.
    prompt_interval: int = 1
    unconditional_interval: int = 1

    @property
    def reuses(self) -> bool:
        return self.prompt_interval > 1 or self.unconditional_interval > 1

    def rows_at(self, step: int, frames: int) -> network.Rows:
        is_guided = self.guidance_scale > 0 and step % self.unconditional_interval == 0
        return network.Rows(step % self.prompt_interval == 0, (frames if step else 1) if is_guided else 0)


QUALITIES: dict[Quality, Sampling] = {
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
    rows = len(prompt.text) + prompt.reference.shape[1]
    layers = [space.empty(rows, 2 * config.stack.key_width) for _ in range(config.stack.layers)]
    return network.Memory(layers, space.empty(prompt.frames, prompt.text.shape[1]))


class Unmasking:
    """One segment's steps. The codes stay on the GPU until the end, so no step waits for the one before it."""

    def __init__(
        self, space: Workspace, w: Weights, config: network.Config, prompt: Prompt, sampling: Sampling
    ) -> None:
        self._space, self._w, self._config, self._sampling = space, w, config, sampling
        self._frames = prompt.frames
        self._text = space.upload(prompt.text)
        self._reference = space.upload(prompt.reference.T) if prompt.reference.size else None
        self._codes = space.upload(np.full((prompt.frames, config.codebooks), config.mask_id))
        self._bias = space.empty(prompt.frames, config.codebooks)
        self._count, self._seed = space.empty(1, 1), space.empty(1, 1)
        self._memory = new_memory(space, config, prompt) if sampling.reuses else None
        self._plans: dict[network.Rows, Plan[Tensor]] = {}
        self.counts = [count for count in schedule(prompt.frames * config.codebooks, sampling.steps) if count]

    async def plan(self, step: int) -> Plan[Tensor]:
        """Recorded when first needed, which for all but the first is while the GPU is busy."""
        rows = self._sampling.rows_at(step, self._frames)
        if rows not in self._plans:
            self._plans[rows] = await self._space.record(partial(self._network, rows))
        return self._plans[rows]

    async def start(self, step: int, random: np.random.Generator, report: OnFraction = ignore) -> None:
        plan, space, sampling = await self.plan(step), self._space, self._sampling
        if sampling.class_temperature:
            space.write(self._seed, random.integers(1 << 31, size=(1, 1), dtype=np.int64))
        # Upstream ranks by (confidence - penalty) / temperature + noise, which gives the same order.
        noise = sampling.position_temperature * random.gumbel(size=(self._frames, self._config.codebooks))
        space.write(self._bias, noise - _CODEBOOK_PENALTY * np.arange(self._config.codebooks))
        space.write(self._count, np.array([[self.counts[step]]]))
        await plan.start(report)

    async def codes(self) -> Ints:
        """[codebooks, frames], after the steps started so far."""
        return np.ascontiguousarray((await self._space.read(self._codes, np.int32)).T)

    def _network(self, rows: network.Rows) -> Tensor:
        w, config, sampling = self._w, self._config, self._sampling
        prompt = network.embed_prompt(w, self._text, self._reference) if self._reference else self._text
        target = network.embed_audio(w, self._codes)
        logits = network.guided_logits(w, config, prompt, target, sampling.guidance_scale, rows, self._memory)
        top, temperature = ceil(_SAMPLED_SHARE * config.audio_vocabulary), sampling.class_temperature
        scores = ops.score_cells(
            logits, config.codebooks, banned=config.mask_id, temperature=temperature, top=top, seed=self._seed
        )
        return ops.reveal(self._codes, scores, self._bias, self._count, mask_id=config.mask_id)


async def unmask(
    space: Workspace,
    w: Weights,
    config: network.Config,
    prompt: Prompt,
    sampling: Sampling,
    random: np.random.Generator,
    report: OnFraction,
) -> Ints:
    """Codes of [codebooks, frames]."""
    unmasking = Unmasking(space, w, config, prompt, sampling)
    steps = len(unmasking.counts)
    for step in range(steps):
        await unmasking.start(step, random, portion(report, step / steps, (step + 1) / steps))
    return await unmasking.codes()
