"""The codec, both ways."""

from functools import partial

import numpy as np

from vocoloco.bench.rig import Rig
from vocoloco.gpu import ops
from vocoloco.models.omnivoice.model import OmniVoice
from vocoloco.models.shared.higgs_codec import codec, network
from vocoloco.models.shared.higgs_codec.config import Config
from vocoloco.types.audio import Audio
from vocoloco.types.progress import ignore

# For a second of audio.
DECODER_OPERATIONS_PER_SECOND, _ENCODER_OPERATIONS_PER_SECOND = 14e9, 40e9
_FRAMES, _ENCODED_SECONDS = 168, 8
# Enough for a window with a margin on both sides, which is the largest.
_LONG_FRAMES = 3 * codec.WINDOW_FRAMES


def random_codes(config: Config, frames: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, config.codebook_size, (config.codebooks, frames))


async def measure(rig: Rig) -> None:
    model, random = rig.model(OmniVoice, "omnivoice"), np.random.default_rng(0)
    found = (await model.settings()).codec
    config, name = found.config, f"Decoder, {_FRAMES} frames"
    per_frame = DECODER_OPERATIONS_PER_SECOND / config.frame_rate

    w, codes = await rig.load(model, found.decoder), random_codes(config, _FRAMES)
    if await rig.watch.time(name, partial(found.decode, codes, ignore), _FRAMES * per_frame):
        with rig.gpu.workspace() as space:
            plan = await space.record(lambda: network.decode(w, config, ops.constant(codes.T)))
            await plan.run()
            await rig.profile(name, space, plan)
    long = random_codes(config, _LONG_FRAMES)
    await rig.scaling("the audio", lambda count: found.decode(np.tile(long, count), ignore), _LONG_FRAMES * per_frame)

    await rig.load(model, found.encoder)
    clip = Audio(0.1 * random.standard_normal(_ENCODED_SECONDS * config.sample_rate, np.float32), config.sample_rate)
    operations = _ENCODED_SECONDS * _ENCODER_OPERATIONS_PER_SECOND
    await rig.watch.time(f"Encoder, {_ENCODED_SECONDS} s", partial(found.encode, clip, ignore), operations)
