"""Whisper large-v3-turbo's encoder, and its decoder's tokens."""

import asyncio
from functools import partial

import numpy as np

from vocoloco.audio.pcm_file import SAMPLE_RATE
from vocoloco.bench.rig import Rig
from vocoloco.gpu import ops
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.whisper import network
from vocoloco.models.whisper.batch import STEPS_PER_READBACK, Batch, Stepping, slots_that_fit
from vocoloco.models.whisper.model import Whisper
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import CATALOGUE

_ENCODER_OPERATIONS = CATALOGUE["whisper-large-v3-turbo"].operations
# A token's arithmetic is a tenth of this, but it is limited by memory.
_TOKEN_OPERATIONS = 3e9
_READBACKS = 5
_WINDOW_SECONDS, _WINDOW_TOKENS = 25, 100


async def measure(rig: Rig) -> None:
    model, random = rig.model(Whisper, "whisper"), np.random.default_rng(0)
    settings = await model.settings()
    config, w = settings.config, await rig.load(model, (await model.parts())[0])
    steps = _READBACKS * STEPS_PER_READBACK

    with rig.gpu.workspace(rounds=True) as space:
        whole = network.DecoderState.allocate(space, config, slots_that_fit(rig.gpu, config), settings.token_flags())
        for layer in whole.audio:
            values = random.standard_normal((config.audio_positions, layer.channels), np.float32)
            for slot in range(whole.slots):
                space.write(whole.rows_of(slot, layer), values)
        space.write(whole.tokens, np.zeros((whole.tokens.rows, 3), np.int32))
        space.write(whole.controls, ops.TokenControls(last_position=steps).row().repeat(whole.slots, axis=0))

        mel = space.upload(random.standard_normal((2 * config.audio_positions, config.mel_bins), np.float32))
        memory = [whole.rows_of(0, layer) for layer in whole.audio]
        encoder = await space.record(lambda: network.cross_attention_memory(w, network.encode(w, config, mel), memory))
        if await rig.watch.time("Turbo's encoder, a window", encoder.run, _ENCODER_OPERATIONS):
            await rig.profile("Turbo's encoder", space, encoder)

        async def decode(step: Plan[Tensor]) -> None:
            space.write(whole.cursors, config.text_positions * np.arange(whole.slots)[:, None])
            for _ in range(_READBACKS):
                for _ in range(STEPS_PER_READBACK):
                    await step.start()
                await space.read(whole.tokens)

        for count in sorted({1, whole.slots}):
            name = "Turbo's decoder" + f", {count} windows" * (count > 1)
            step = await space.record(partial(network.step, w, config, whole.first_rows(count)))
            if await rig.watch.time(
                f"{name}, a token", partial(decode, step), steps * _TOKEN_OPERATIONS, steps * count
            ):
                await rig.profile(name, space, step)
    with rig.gpu.workspace(rounds=True) as space:
        await _hear_an_hour(rig, Batch(rig.gpu, space, w, settings, whole.slots))
    rig.add_peak_memory()


async def _hear_an_hour(rig: Rig, batch: Batch) -> None:
    """Random weights never end a window, so each gets as many tokens as dense speech has."""
    samples, slots = (
        np.random.default_rng(0).standard_normal(_WINDOW_SECONDS * SAMPLE_RATE, np.float32),
        batch.state.slots,
    )
    tokens = min(_WINDOW_TOKENS, batch.settings.config.text_positions - 2)

    async def hear(slot: int) -> None:
        await batch.encode(slot, samples, ignore)
        batch.put_tokens(slot, [batch.settings.rules.start])
        stepping = Stepping(slot, 0, ops.TokenControls(last_position=tokens))
        while stepping.position < tokens:
            await batch.step(stepping)

    operations = slots * (_ENCODER_OPERATIONS + tokens * _TOKEN_OPERATIONS / 10)
    await rig.add_hour(
        "An hour, by turbo", lambda: asyncio.gather(*map(hear, range(slots))), slots * _WINDOW_SECONDS, operations
    )
