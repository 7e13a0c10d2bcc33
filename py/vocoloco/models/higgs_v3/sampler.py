"""The decoding loop. The GPU draws each row of codes and feeds it back, and Python only looks for the end."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.higgs_v3 import delay, network
from vocoloco.models.shared.options import Range
from vocoloco.models.shared.transformer.network import Cache
from vocoloco.types.arrays import Floats, Ints
from vocoloco.weights.loaded import Weights

# A readback idles the GPU, and rows queued past the end are wasted. Six rows follow an end, so few of these are.
ROWS_PER_READBACK = 14


@dataclass(frozen=True)
class Sampling:
    """The defaults are upstream's for speech."""

    temperature: Annotated[float, Range(0, 100), "Noise in the drawing of codes; 0 takes the likeliest."] = 0.8
    top_k: Annotated[int, Range(1, 65536), "Draws from this many of the likeliest codes."] = 30
    top_p: Annotated[float, Range(0.01, 1), "Draws from the likeliest codes that have this share of the odds."] = 0.8


@dataclass(frozen=True)
class Prompt:
    """The embeddings of the text on each side of the reference."""

    before: Floats
    reference: Ints  # delayed rows of [rows, codebooks], perhaps none
    after: Floats

    @property
    def length(self) -> int:
        return len(self.before) + len(self.reference) + len(self.after)


class RowSampler:
    """One utterance of up to `limit` rows. Nothing here waits for the GPU but `draw_rows`."""

    def __init__(
        self, space: Workspace, w: Weights, config: network.Config, prompt: Prompt, limit: int, draw: ops.RowControls
    ) -> None:
        self._space, self._w, self._config, self._prompt = space, w, config, prompt
        capacity = prompt.length + limit
        self._cache = Cache.allocate(space, config.stack, capacity, space.empty(1, 1))
        # By position, like the cache, so that one cursor serves both. The prompt's rows stay unused.
        self._rows = space.empty(capacity, config.codebooks)
        self._controls = space.upload(draw.row())

    async def record_prompt(self) -> Plan[Tensor]:
        """Reads the prompt, and draws row 0. Like a step, it gives the logits that it drew from."""
        w, prompt = self._w, self._prompt

        def read() -> Tensor:
            reference = [network.embed_audio(w, ops.constant(prompt.reference))] if len(prompt.reference) else []
            x = ops.concat([ops.constant(prompt.before), *reference, ops.constant(prompt.after)], axis=0)
            return self._draw(network.first_logits(w, self._config, x, self._cache))

        return await self._space.record(read)

    async def record_step(self) -> Plan[Tensor]:
        return await self._space.record(
            lambda: self._draw(network.next_logits(self._w, self._config, self._rows, self._cache))
        )

    async def start(self, plan: Plan[Tensor], row: int) -> None:
        """Queues the drawing of a row."""
        self._space.write(self._cache.cursor, np.array([[self._prompt.length + row - 1]]))
        await plan.start()

    async def draw_rows(self, plan: Plan[Tensor], rows: range) -> Ints:
        """Queues them together, and reads back all the rows so far."""
        for row in rows:
            await self.start(plan, row)
        first = self._prompt.length
        return await self._space.read(self._rows.slice_rows(first, first + rows.stop), np.int32)

    def _draw(self, logits: Tensor) -> Tensor:
        ops.append_row(logits, self._controls, self._rows, self._cache.cursor, filler=self._config.begin_id)
        return logits


async def generate(
    space: Workspace,
    w: Weights,
    config: network.Config,
    prompt: Prompt,
    limit: int,
    sampling: Sampling,
    random: np.random.Generator,
) -> AsyncGenerator[tuple[Ints, bool]]:
    """Again and again, all the codes so far, as [codebooks, frames], and whether they are the last."""
    draw = ops.RowControls(prompt.length, int(random.integers(1 << 31)), **vars(sampling))
    sampler = RowSampler(space, w, config, prompt, limit, draw)
    await sampler.start(await sampler.record_prompt(), 0)
    step, drawn = await sampler.record_step(), 1
    while drawn < limit:
        rows = await sampler.draw_rows(step, range(drawn, min(drawn + ROWS_PER_READBACK, limit)))
        drawn = len(rows)
        limit = min(limit, delay.final_length(rows, config) or limit)
        yield delay.whole_frames(rows[:limit], config), drawn >= limit
