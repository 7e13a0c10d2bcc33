"""Higgs Audio v3 stage by stage, and a whole utterance."""

from functools import partial
from statistics import median

import numpy as np

from vocoloco.bench.codec import DECODER_OPERATIONS_PER_SECOND, random_codes
from vocoloco.bench.kernels import copy_rates
from vocoloco.bench.rig import Rig
from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.models.higgs_v3.model import HiggsV3
from vocoloco.models.higgs_v3.network import AUDIO_MATRIX, Config
from vocoloco.models.higgs_v3.sampler import ROWS_PER_READBACK, Prompt, RowSampler, Sampling
from vocoloco.models.shared.higgs_codec.codec import MARGIN_FRAMES
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.types.audio import Audio
from vocoloco.types.errors import GpuMemoryError, StorageError
from vocoloco.types.progress import ignore
from vocoloco.types.voice import Voice
from vocoloco.weights.loaded import Weights

FAMILY = "higgs_multimodal_qwen3"
# About what a 4 s reference, its transcript and the text of 10 s come to.
PROMPT_ROWS = 170
# Random weights seldom end their speech, and this text's bound is 10 s.
_REFERENCE, _TEXT = "A reference.", "The bound on the length of this speech is ten seconds."
_FRAME_RATE, _REFERENCE_FRAMES, _SPEECH_FRAMES, _PIECE_FRAMES = 25, 100, 250, 50
_OPERATIONS_PER_ROW = 7.3e9


async def measure(rig: Rig) -> None:
    if rig.host.is_small:
        rig.watch.skip("Higgs Audio v3", "it needs 4 GB of GPU memory")
        return
    try:
        await _measure(rig)
    except (GpuMemoryError, StorageError) as error:
        rig.watch.skip("Higgs Audio v3", f"it needs 4 GB of GPU memory and 4.5 GB of storage ({error})")


async def _measure(rig: Rig) -> None:
    model = rig.model(HiggsV3, FAMILY)
    settings = await model.settings()
    config, codec = settings.config, settings.codec

    await rig.load(model, codec.decoder)
    codes = random_codes(codec.config, _PIECE_FRAMES + 2 * MARGIN_FRAMES)
    decode = partial(codec.decode, codes, ignore, range(MARGIN_FRAMES, MARGIN_FRAMES + _PIECE_FRAMES))
    name, operations = f"Codec, {_PIECE_FRAMES} frames", codes.shape[1] / _FRAME_RATE * DECODER_OPERATIONS_PER_SECOND
    rig.watch.add_pace(name, await rig.watch.time(name, decode, operations), _PIECE_FRAMES / _FRAME_RATE)

    w = await rig.load(model, settings.backbone)
    for stage in (_time_prompt, _time_step):
        with rig.gpu.workspace() as space:
            await stage(rig, space, w, config)

    rig.gpu.pool.trim()
    reference = random_codes(codec.config, _REFERENCE_FRAMES)
    clip = Audio(np.zeros(8000 * _REFERENCE_FRAMES // _FRAME_RATE, np.float32), 8000)
    request = SpeechRequest(_TEXT, voice=Voice(_REFERENCE, clip, codes={await model.codec_name(): reference}), seed=0)
    if await rig.utterance("10 s cloned", model, request, (PROMPT_ROWS + _SPEECH_FRAMES) * _OPERATIONS_PER_ROW):
        rig.add_peak_memory("Peak GPU memory, speaking 10 s")


async def _time_prompt(rig: Rig, space: Workspace, w: Weights, config: Config) -> None:
    sampler = _sampler(space, w, config, PROMPT_ROWS)
    read = partial(sampler.draw_rows, await sampler.record_prompt(), range(1))
    await rig.watch.time(f"Prompt of {PROMPT_ROWS} rows", read, PROMPT_ROWS * _OPERATIONS_PER_ROW)


async def _time_step(rig: Rig, space: Workspace, w: Weights, config: Config) -> None:
    """As speech has it: with the drawing of the codes, and one readback for a batch of rows."""
    watch, name = rig.watch, "Decoding, a row"
    # The cache must be filled first, which on a slow adapter only a short prompt can do in time.
    length = PROMPT_ROWS if watch.fits(PROMPT_ROWS * _OPERATIONS_PER_ROW) else 2
    count = ROWS_PER_READBACK if watch.fits(ROWS_PER_READBACK * _OPERATIONS_PER_ROW) else 1
    if not watch.admits(name, count * _OPERATIONS_PER_ROW):
        return
    sampler = _sampler(space, w, config, length)
    await sampler.draw_rows(await sampler.record_prompt(), range(1))
    step = await sampler.record_step()
    times = await watch.time(name, partial(sampler.draw_rows, step, range(1, 1 + count)), 0, count)
    watch.add_pace(name, times, 1 / _FRAME_RATE)

    rates = [w.size / seconds / 1e9 for seconds in times]
    ceiling = median(await copy_rates(rig))
    watch.add(f"{name}: weights read", "GB/s", rates, f"{len(step.dispatches)} dispatches, after {length} rows")
    shares = [100 * rate / ceiling for rate in rates]
    watch.add(f"{name}: share of the copy ceiling", "%", shares, f"of {ceiling:.4g} GB/s, read and written")
    await rig.profile(name, space, step)


def _sampler(space: Workspace, w: Weights, config: Config, length: int) -> RowSampler:
    text = np.random.default_rng(0).standard_normal((length, w.matrix(AUDIO_MATRIX).shape.inputs), np.float32)
    prompt = Prompt(text[:1], np.empty((0, config.codebooks), np.int32), text[1:])
    return RowSampler(space, w, config, prompt, _SPEECH_FRAMES, ops.RowControls(length, 0, **vars(Sampling())))
