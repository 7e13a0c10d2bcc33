"""Decodes many windows in one pass. Each has a slot in the caches, and a task of its own that asks for steps.

The tasks take turns on the GPU. Whichever has the turn runs the steps of all that are waiting.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vocoloco.audio import mel
from vocoloco.gpu import ops
from vocoloco.gpu.runtime.device import MAX_BINDING_BYTES
from vocoloco.gpu.runtime.gpu import Gpu, Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.whisper import network
from vocoloco.models.whisper.settings import Settings
from vocoloco.types.arrays import Floats, Ints
from vocoloco.types.errors import GpuError
from vocoloco.types.progress import OnFraction
from vocoloco.weights.loaded import Weights

UNDECIDED = -1
# Each readback costs a round trip, and each step past a window's end is wasted, though less so beside other windows.
STEPS_PER_READBACK, _STEPS_PER_SHARED_READBACK = 4, 8
# No text appears, and none is saved, until a batch has been encoded. That may take this long.
_PATIENCE_SECONDS = 120


@dataclass(eq=False)
class Stepping:
    """A slot's request for steps, and then their outcome."""

    slot: int
    position: int
    controls: ops.TokenControls
    # The frames that it does not listen to, at the start and at the end.
    left_out: tuple[int, int] = (0, 0)
    # The slot's rows: see ops.append_token.
    tokens: Ints | None = None
    # Those of the special tokens, from `Batch.first_special` on, if it asked for one step only.
    logits: Floats | None = None

    @property
    def is_single(self) -> bool:
        return self.position == self.controls.last_position


def slots_that_fit(gpu: Gpu, config: network.Config) -> int:
    audio_bytes, text_bytes = 8 * config.width * config.audio_positions, 16 * config.width * config.text_positions
    fitting = gpu.batch_bytes // (config.decoder_layers * (audio_bytes + text_bytes))
    return max(1, min(fitting, MAX_BINDING_BYTES // audio_bytes))


class Batch:
    def __init__(self, gpu: Gpu, space: Workspace, w: Weights, settings: Settings, slots: int) -> None:
        self._gpu, self._space, self._w, self.settings = gpu, space, w, settings
        config = self._config = settings.config
        self.state = network.DecoderState.allocate(space, config, slots, settings.token_flags())
        self.first_special = settings.rules.end // 4 * 4
        self._mel = space.empty(2 * config.audio_positions, config.mel_bins)
        self._encoders: dict[int, Plan[list[Tensor]]] = {}
        self._steps: dict[int, Plan[Tensor]] = {}
        self._specials: Plan[Tensor] | None = None
        self._waiting: list[Stepping] = []
        self._lock = asyncio.Lock()
        self._failure: GpuError | None = None

    @property
    def width(self) -> int:
        """How many windows to hear at once, going by the GPU's speed so far."""
        work = next((plan.work for plan in self._encoders.values()), None)
        return max(1, min(int(self._gpu.queue.work_in(_PATIENCE_SECONDS) / work) if work else 1, self.state.slots))

    async def encode(self, slot: int, samples: Floats, report: OnFraction) -> None:
        """Takes up to 30 s at 16 kHz."""
        spectrogram = mel.log_mel(samples, self._mel.rows, self._config.mel_bins)
        async with self.turn():
            if slot not in self._encoders:
                self._encoders[slot] = await self._space.record(partial(self._encoder, slot))
            self._space.write(self._mel, spectrogram)
            await self._encoders[slot].start(report)

    def put_tokens(self, slot: int, ids: list[int]) -> None:
        rows = np.full((self._config.text_positions, 3), UNDECIDED)
        rows[: len(ids), 0] = ids
        self._space.write(self.state.rows_of(slot, self.state.tokens), rows)

    async def step(self, asked: Stepping) -> Ints:
        """Runs a few steps, moves its position on, and gives the slot's tokens."""
        self._waiting.append(asked)
        async with self.turn():
            if asked in self._waiting:
                served, self._waiting = self._waiting, []
                await self._run_steps(served)
        assert asked.tokens is not None
        return asked.tokens

    async def read_prompt(self, slot: int, length: int) -> None:
        """Fills the caches for the slot's first tokens at once."""
        async with self._aside() as space:
            cursors = space.upload(self._cursors(slot, list(range(length))))
            await space.run(lambda: network.read_tokens(self._w, self._config, replace(self.state, cursors=cursors)))

    async def score(self, slot: int, asked: dict[int, int]) -> Ints:
        """Scores, at each of some positions that have been read, another id. Gives the slot's tokens."""
        rows = [ops.TokenControls(end=self.settings.rules.end, asked=token).row() for token in asked.values()]
        async with self._aside() as space:
            cursors = space.upload(self._cursors(slot, [position - 1 for position in asked]))
            logits, controls = space.empty(len(asked), self._config.vocabulary), space.upload(np.concatenate(rows))
            state = replace(self.state, cursors=cursors, controls=controls, logits=logits)
            await space.run(lambda: network.step(self._w, self._config, state))
            return await space.read(state.rows_of(slot, state.tokens), np.int32)

    async def evaluate(self, function: Callable[[], Tensor]) -> Floats:
        async with self._aside() as space:
            return await space.read(await space.run(function))

    def _encoder(self, slot: int) -> list[Tensor]:
        memory = [self.state.rows_of(slot, layer) for layer in self.state.audio]
        return network.cross_attention_memory(self._w, network.encode(self._w, self._config, self._mel), memory)

    def _cursors(self, slot: int, positions: list[int], left_out: tuple[int, int] = (0, 0)) -> Ints:
        return np.array([[slot * self._config.text_positions + position, *left_out] for position in positions])

    async def _run_steps(self, served: list[Stepping]) -> None:
        space, state = self._space, self.state.first_rows(len(served))
        if len(served) not in self._steps:
            self._steps[len(served)] = await space.record(lambda: network.step(self._w, self._config, state))
        space.write(state.cursors, np.vstack([self._cursors(row.slot, [row.position], row.left_out) for row in served]))
        space.write(state.controls, np.concatenate([row.controls.row() for row in served]))
        usual = STEPS_PER_READBACK if len(served) == 1 else _STEPS_PER_SHARED_READBACK
        count = min(usual, max(row.controls.last_position + 1 - row.position for row in served))
        for _ in range(count):
            await self._steps[len(served)].start()

        logits = await self._special_logits() if any(row.is_single for row in served) else None
        tokens = np.split(await space.read(state.tokens, np.int32), state.slots)
        for index, row in enumerate(served):
            row.tokens, row.logits = tokens[row.slot], None if logits is None else logits[index]
            row.position = min(row.position + count, row.controls.last_position)

    async def _special_logits(self) -> Floats:
        special = self.state.logits.slice_channels(self.first_special, self.settings.rules.first_timestamp)
        self._specials = self._specials or await self._space.record(lambda: ops.copy(special))
        await self._specials.start()
        return await self._space.read(self._specials.result)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """A fault is reported to one task, but spoils the work of all."""
        async with self._lock:
            if self._failure:
                raise self._failure
            try:
                yield
            except GpuError as error:
                self._failure = error
                raise

    @asynccontextmanager
    async def _aside(self) -> AsyncIterator[Workspace]:
        """For a plan that runs once, whose buffers would otherwise pile up."""
        async with self.turn():
            with self._gpu.workspace() as space:
                yield space
