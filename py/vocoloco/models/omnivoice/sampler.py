"""The unmasking loop: each step scores every cell on the GPU, and fixes the most confident for good."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Annotated

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.segments import Segments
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
    frames: int
    noise: "np.random.Generator"


def schedule(cells: int, steps: int) -> list[int]:
    """How many cells each step reveals. The times are f32, as upstream's are: f64 changes some counts."""
    even = np.arange(steps + 1, dtype=np.float32) / np.float32(steps)
    times = (np.float32(_TIME_SHIFT) * even / (1 + np.float32(_TIME_SHIFT - 1) * even)).tolist()
    counts: list[int] = []
    for step in range(steps - 1):
        counts.append(min(cells - sum(counts), ceil(cells * (times[step + 1] - times[step]))))
    return [*counts, cells - sum(counts)]


def new_memory(space: Workspace, config: network.Config, rows: int, frames: int, width: int) -> network.Memory:
    layers = [space.empty(rows, 2 * config.stack.key_width) for _ in range(config.stack.layers)]
    return network.Memory(layers, space.empty(frames, width))


class Unmasking:
    """The steps of utterances that share a reference, which is [codebooks, frames], perhaps with no frames.

    The codes stay on the GPU until the end, so no step waits for the one before it.
    """

    def __init__(
        self,
        space: Workspace,
        w: Weights,
        config: network.Config,
        prompts: Sequence[Prompt],
        reference: Ints,
        sampling: Sampling,
    ) -> None:
        self._space, self._w, self._config, self._prompts, self._sampling = space, w, config, prompts, sampling
        self._frames = Segments.of(prompt.frames for prompt in prompts)
        self._lengths = [(len(prompt.text) + reference.shape[1], prompt.frames) for prompt in prompts]
        texts = Segments.of(len(prompt.text) for prompt in prompts)
        self._texts = space.upload(texts.join([prompt.text for prompt in prompts]))
        self._reference = space.upload(reference.T) if reference.size else None
        # Each prompt's rows among all the texts and, after those, the reference.
        heard = texts.rows + np.arange(reference.shape[1])
        rows = np.concatenate([part for text in texts.split(np.arange(texts.rows)) for part in (text, heard)])
        self._prompt_rows = space.upload(rows[:, None])

        frames = self._frames.rows
        self._codes = space.upload(np.full((frames, config.codebooks), config.mask_id))
        self._bias = space.empty(frames, config.codebooks)
        self._counts, self._seeds = space.empty(len(prompts), 1), space.empty(len(prompts), 1)
        self._memory = new_memory(space, config, len(rows), frames, self._texts.channels) if sampling.reuses else None
        self._plans: dict[network.Rows, Plan[Tensor]] = {}
        schedules = np.array([schedule(prompt.frames * config.codebooks, sampling.steps) for prompt in prompts])
        # [steps, utterances]. A short one may be finished before the last step.
        self.counts = schedules.T[schedules.any(axis=0)]

    async def plan(self, step: int) -> Plan[Tensor]:
        """Recorded when first needed, which for all but the first is while the GPU is busy."""
        rows = self._sampling.rows_at(step, self._frames.rows)
        if rows not in self._plans:
            self._plans[rows] = await self._space.record(partial(self._network, rows))
        return self._plans[rows]

    async def start(self, step: int, report: OnFraction = ignore) -> None:
        plan, space, sampling, codebooks = await self.plan(step), self._space, self._sampling, self._config.codebooks
        if sampling.class_temperature:
            space.write(
                self._seeds, np.array([[prompt.noise.integers(1 << 31, dtype=np.int64)] for prompt in self._prompts])
            )
        # Upstream ranks by (confidence - penalty) / temperature + noise, which gives the same order.
        noise = np.concatenate([prompt.noise.gumbel(size=(prompt.frames, codebooks)) for prompt in self._prompts])
        space.write(self._bias, sampling.position_temperature * noise - _CODEBOOK_PENALTY * np.arange(codebooks))
        space.write(self._counts, self.counts[step][:, None])
        await plan.start(report)

    async def codes(self) -> list[Ints]:
        """Each one's [codebooks, frames], after the steps started so far."""
        codes = await self._space.read(self._codes, np.int32)
        return [np.ascontiguousarray(own.T) for own in self._frames.split(codes)]

    async def run(self, report: OnFraction) -> list[Ints]:
        steps = len(self.counts)
        for step in range(steps):
            await self.start(step, portion(report, step / steps, (step + 1) / steps))
        return await self.codes()

    def _network(self, rows: network.Rows) -> Tensor:
        w, config, sampling, codes = self._w, self._config, self._sampling, self._codes
        prompts = self._texts
        if self._reference:
            prompts = ops.take_rows(network.embed_prompt(w, self._texts, self._reference), self._prompt_rows)
        target, guidance = network.embed_audio(w, codes), sampling.guidance_scale
        logits = network.guided_logits(w, config, prompts, target, guidance, rows, self._memory, self._lengths, codes)
        top, temperature = ceil(_SAMPLED_SHARE * config.audio_vocabulary), sampling.class_temperature
        scores = ops.score_cells(
            logits, codes, self._frames, mask_id=config.mask_id, temperature=temperature, top=top, seeds=self._seeds
        )
        return ops.reveal(codes, self._frames, scores, self._bias, self._counts, mask_id=config.mask_id)
