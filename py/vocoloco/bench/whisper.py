"""Whisper large-v3-turbo's encoder, and its decoder's tokens."""

import numpy as np

from vocoloco.bench.rig import Rig
from vocoloco.models.whisper import decoding, network
from vocoloco.models.whisper.model import Whisper
from vocoloco.weights.catalogue import CATALOGUE

_ENCODER_OPERATIONS = CATALOGUE["whisper-large-v3-turbo"].operations
# A token's arithmetic is a tenth of this, but it is limited by memory.
_TOKEN_OPERATIONS = 3e9
_READBACKS = 5


async def measure(rig: Rig) -> None:
    model, random = rig.model(Whisper, "whisper"), np.random.default_rng(0)
    settings = await model.settings()
    config, w = settings.config, await rig.load(model, (await model.parts())[0])

    with rig.gpu.workspace(rounds=True) as space:
        mel = space.upload(random.standard_normal((2 * config.audio_positions, config.mel_bins), np.float32))
        encoder = await space.record(lambda: network.cross_attention_memory(w, config, network.encode(w, config, mel)))
        if await rig.watch.time("Turbo's encoder, a window", encoder.run, _ENCODER_OPERATIONS):
            await rig.profile("Turbo's encoder", space, encoder)
        else:
            for memory in encoder.result:
                space.write(memory, random.standard_normal((memory.rows, memory.channels), np.float32))

        state = decoding.new_state(space, config, encoder.result, [settings.rules.start])
        step = await space.record(lambda: network.step(w, config, state))

        async def decode() -> None:
            space.write(state.cursor, np.array([[0]]))
            for _ in range(_READBACKS):
                for _ in range(decoding.TOKENS_PER_READBACK):
                    await step.start()
                await space.read(state.tokens)

        count = _READBACKS * decoding.TOKENS_PER_READBACK
        if await rig.watch.time("Turbo's decoder, a token", decode, count * _TOKEN_OPERATIONS, count):
            # Without the choice of a token, whose repeats would move the cursor off the cache's end.
            logits = await space.record(lambda: network.next_logits(w, config, state))
            await rig.profile("Turbo's decoder", space, logits)
    rig.add_peak_memory()
