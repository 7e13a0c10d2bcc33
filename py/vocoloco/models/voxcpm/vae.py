"""Runs the AudioVAE in windows, each with all the context that it depends on, so that they join exactly."""

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Gpu, Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.voxcpm import vae_network
from vocoloco.models.voxcpm.config import VaeConfig
from vocoloco.types.arrays import Floats
from vocoloco.types.progress import OnFraction, ignore, portion
from vocoloco.weights.loaded import Weights

# Four seconds, whose widest activation takes 45 MB.
WINDOW_FRAMES = 100


async def encode(gpu: Gpu, w: Weights, config: VaeConfig, samples: Floats, report: OnFraction) -> Floats:
    """A whole number of frames' samples, to [frames, channels]."""
    by_frame, reach = samples.reshape(-1, config.frame_samples), vae_network.encoder_reach(config)
    frames, pieces = len(by_frame), []
    for start in range(0, frames, WINDOW_FRAMES):
        stop = min(start + WINDOW_FRAMES, frames)

        def window(start: int = start, stop: int = stop) -> Tensor:
            waveform = ops.constant(by_frame[max(0, start - reach) : stop].reshape(-1, 1))
            return vae_network.encode(w, config, waveform).last_rows(stop - start)

        pieces.append(await gpu.evaluate(window, portion(report, start / frames, stop / frames)))
    return np.concatenate(pieces)


class Decoder:
    """Decodes latents as they come. `context` is those before the first, which are not heard."""

    def __init__(self, space: Workspace, w: Weights, config: VaeConfig, context: Floats) -> None:
        self._space, self._w, self._config, self._context = space, w, config, context
        self._reach = vae_network.decoder_reach(config)
        self._input = space.empty(self._reach + WINDOW_FRAMES, config.channels)
        self._plans: dict[tuple[int, int], Plan[Tensor]] = {}

    async def plan(self, rows: int, frames: int) -> Plan[Tensor]:
        """For the last `frames` of `rows` latents. Once the context is full, equal windows replay one plan."""
        if (rows, frames) not in self._plans:
            latents = self._input.slice_rows(0, rows)
            plan = await self._space.record(lambda: vae_network.decode(self._w, self._config, latents, frames))
            self._plans[rows, frames] = plan
        return self._plans[rows, frames]

    async def decode(self, latents: Floats, report: OnFraction = ignore) -> Floats:
        """The samples of the next [frames, channels]."""
        frames, pieces = len(latents), []
        for start in range(0, frames, WINDOW_FRAMES):
            window = latents[start : start + WINDOW_FRAMES]
            self._context = np.concatenate([self._context[-self._reach :], window])
            self._space.write(self._input, self._context)
            plan = await self.plan(len(self._context), len(window))
            await plan.run(portion(report, start / frames, (start + len(window)) / frames))
            pieces.append(await self._space.read(plan.result))
        return np.concatenate(pieces)[:, 0]
