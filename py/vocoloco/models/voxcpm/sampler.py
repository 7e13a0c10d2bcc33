"""The loop that makes patch after patch on the GPU, and the rules that end it."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from math import log
from typing import Annotated, Literal

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.models.shared.options import Range
from vocoloco.models.shared.speech_request import Quality
from vocoloco.models.shared.transformer.network import Cache
from vocoloco.models.voxcpm import network
from vocoloco.models.voxcpm.config import Config
from vocoloco.types.arrays import Floats
from vocoloco.weights.loaded import Weights

Stage = Literal["prompt", "flow", "feedback"]

_SKIPPED_SHARE = 0.04


@dataclass(frozen=True)
class Sampling:
    """The defaults are upstream's."""

    steps: Annotated[int, Range(1, 256), "The steps of unmasking or flow, in place of a quality."] = 10
    guidance_scale: Annotated[float, Range(0, 100), "How strongly the text and the voice guide each step."] = 2.0


QUALITIES: dict[Quality, Sampling] = {"best": Sampling(), "balanced": Sampling(steps=8), "fast": Sampling(steps=6)}


@dataclass(frozen=True)
class Prompt:
    text: Floats  # embeddings: [tokens, width]
    reference: Floats  # latents: [frames, channels], perhaps with no frames
    # The stop head is ignored until there are the fewest patches.
    fewest_patches: int
    most_patches: int


def schedule(steps: int) -> tuple[Floats, list[float]]:
    """The time and the size of each step that moves. The first few stand still, as in CFG-Zero*.

    This is f32, as upstream's is, because the sinusoids magnify a time's rounding a thousand times.
    """
    even = np.linspace(1, 0, steps + 1).astype(np.float32)
    cosines = np.cos(np.float32(np.pi / 2) * even, dtype=np.float64).astype(np.float32)
    times = (even + (cosines - 1 + even))[max(1, int(_SKIPPED_SHARE * (steps + 1))) :]
    return times[:-1], (-np.diff(times)).tolist()


def sinusoids(times: Floats, width: int) -> Floats:
    exponents = np.arange(width // 2, dtype=np.float32) * np.float32(-log(10_000) / (width // 2 - 1))
    angles = 1000 * times[:, None] * np.exp(exponents, dtype=np.float64).astype(np.float32)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1)


class Sampler:
    """Three plans: `prompt` once, then `flow` and `feedback` for each patch, with its noise and position as data."""

    def __init__(self, space: Workspace, w: Weights, config: Config, prompt: Prompt, sampling: Sampling) -> None:
        self._space, self._w, self._config, self._prompt, self._sampling = space, w, config, prompt, sampling
        frames, width = config.patch_frames, w.matrix("lm_to_dit_proj").shape.columns
        self._first_position = len(prompt.text) + len(prompt.reference) // frames
        self._cursor, capacity = space.empty(1, 1), self._first_position + prompt.most_patches
        stacks = config.base, config.residual
        self._caches = network.Caches(*(Cache.allocate(space, stack, capacity, self._cursor) for stack in stacks))
        self._steering, self._times = space.empty(1, width), space.empty(sampling.steps, width)
        self._noise = space.empty(frames, config.vae.channels)
        # What Python reads back: the last two patches, each followed by a row with the stop logits of the next.
        self._recent = space.empty(2 * (frames + 1), config.vae.channels)
        self._latest = self._recent.last_rows(frames + 1)
        self._plans: dict[Stage, Plan[None]] = {}

    async def plan(self, stage: Stage) -> Plan[None]:
        """Recorded when first needed, which for all but the first is while the GPU is busy."""
        if stage not in self._plans:
            stages = {"prompt": self._read_prompt, "flow": self._sample_patch, "feedback": self._read_patch}
            self._plans[stage] = await self._space.record(stages[stage])
        return self._plans[stage]

    async def patches(self, random: np.random.Generator) -> AsyncIterator[Floats]:
        """One attempt's latents, as [frames, channels], two patches for each readback.

        Whether a patch is the last is known before it is made. So unless the next one is, the one after it is needed
        too: no patch is made in vain, and no noise is drawn that upstream would leave for its next attempt.
        """
        prompt, frames = self._prompt, self._config.patch_frames
        await self._start("prompt")
        made, end = 0, prompt.most_patches
        while made < end:
            count = min(2, end - made)
            for index in range(made, made + count):
                self.set_inputs(index, random)
                await self._start("flow")
                if index + 1 < end:
                    await self._start("feedback")
            recent = (await self._space.read(self._recent)).reshape(2, frames + 1, -1)[-count:]
            for length, (going_on, stopping) in enumerate(recent[:, frames, :2], start=made + 2):
                if stopping > going_on and length >= prompt.fewest_patches:
                    end = min(end, length)
            made += count
            yield np.concatenate(recent[:, :frames])

    def set_inputs(self, index: int, random: np.random.Generator) -> None:
        """A patch's position, and its noise, which upstream draws channel by channel."""
        self._space.write(self._cursor, np.array([[self._first_position + index]]))
        self._space.write(self._noise, random.standard_normal((self._noise.channels, self._noise.rows), np.float32).T)

    async def _start(self, stage: Stage) -> None:
        await (await self.plan(stage)).start()

    def _read_prompt(self) -> None:
        w, prompt = self._w, self._prompt
        reference = ops.constant(prompt.reference) if len(prompt.reference) else None
        steering = network.read_prompt(w, self._config, ops.constant(prompt.text), reference, self._caches)
        ops.copy(steering, self._steering)
        frames = self._config.patch_frames
        previous = reference or ops.constant(np.zeros((frames, self._latest.channels)))
        ops.copy(previous.last_rows(frames), self._latest.slice_rows(0, frames))
        # Every patch goes through the same times. A last row, which no step reads, is that of zero.
        times = np.append(schedule(self._sampling.steps)[0], np.float32(0))
        waves = ops.constant(sinusoids(times, self._times.channels))
        ops.copy(network.embed_times(w, waves, waves.last_rows(1)), self._times.slice_rows(0, waves.rows))

    def _sample_patch(self) -> None:
        flow = network.Flow(self._times, schedule(self._sampling.steps)[1], self._sampling.guidance_scale)
        # A dispatch cannot copy within one buffer.
        before, frames = ops.copy(self._latest), self._config.patch_frames
        ops.copy(before, self._recent.slice_rows(0, before.rows))
        previous = before.slice_rows(0, frames)
        patch = network.sample_patch(self._w, self._config, self._steering, previous, self._noise, flow)
        ops.copy(patch, self._latest.slice_rows(0, frames))

    def _read_patch(self) -> None:
        patch = self._latest.slice_rows(0, self._config.patch_frames)
        steering, stop = network.read_patch(self._w, self._config, patch, self._caches)
        ops.copy(steering, self._steering)
        ops.copy(stop, self._latest.last_rows(1).slice_channels(0, 2))
