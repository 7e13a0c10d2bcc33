"""VoxCPM stage by stage, and whole utterances."""

from contextlib import aclosing
from dataclasses import replace
from functools import partial

import numpy as np

from vocoloco.bench.rig import Rig
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.models.shared.speech_request import Quality, SpeechRequest
from vocoloco.models.shared.streaming import Utterance
from vocoloco.models.voxcpm import vae, vae_network
from vocoloco.models.voxcpm.config import Config
from vocoloco.models.voxcpm.model import VoxCpm
from vocoloco.models.voxcpm.sampler import QUALITIES, Prompt, Sampler, Sampling, Stage, schedule
from vocoloco.types.audio import Audio
from vocoloco.types.progress import ignore
from vocoloco.types.voice import Voice
from vocoloco.weights.loaded import Weights

# A 4 s reference and 10 s of speech. With a token a byte, the prompt is about as long as theirs would be.
_REFERENCE_PATCHES, _SPEECH_PATCHES = 25, 63
_REFERENCE, _TEXT = "The reference.", "These words take ten seconds."
_PASS_OPERATIONS, _FEEDBACK_OPERATIONS, _PROMPT_OPERATIONS = 4.3e9, 2.2e9, 100e9
# For the AudioVAE, either way.
_PATCH_OPERATIONS = 3.4e9


class _Unstopped(VoxCpm):
    """A random stop head would end the speech at once. It is only streamed, so never tried again."""

    async def prompt(self, utterance: Utterance) -> tuple[Prompt, int]:
        prompt, runaway = await super().prompt(utterance)
        return replace(prompt, fewest_patches=_SPEECH_PATCHES, most_patches=_SPEECH_PATCHES), runaway


async def measure(rig: Rig) -> None:
    model, random = rig.model(_Unstopped, "voxcpm"), np.random.default_rng(0)
    settings = await model.settings()
    config, rate = settings.config, settings.config.vae.sample_rate
    patch_seconds = config.patch_samples / rate

    clip = Audio(0.1 * random.standard_normal(_REFERENCE_PATCHES * config.patch_samples, np.float32), rate)
    encode = partial(vae.encode, rig.gpu, await rig.load(model, settings.encoder), config.vae, clip.samples, ignore)
    await rig.watch.time(f"Encoder, {clip.duration:g} s", encode, _REFERENCE_PATCHES * _PATCH_OPERATIONS)
    await _time_decoder(rig, config, await rig.load(model, settings.decoder), patch_seconds)

    latents = random.standard_normal((config.vae.channels, _REFERENCE_PATCHES * config.patch_frames), np.float32)
    voice = Voice(_REFERENCE, clip, codes={await model.codec_name(): latents})
    request = SpeechRequest(_TEXT, voice=voice, seed=0)
    await _time_stages(rig, model, request, patch_seconds)
    rig.gpu.pool.trim()
    await _time_speech(rig, model, request, _SPEECH_PATCHES * patch_seconds)


async def _time_decoder(rig: Rig, config: Config, w: Weights, patch_seconds: float) -> None:
    reach, random = vae_network.decoder_reach(config.vae), np.random.default_rng(0)
    for patches in (2, vae.WINDOW_FRAMES // config.patch_frames):
        name, frames = f"Decoder, {patches} patches", patches * config.patch_frames
        latents = random.standard_normal((reach + frames, config.vae.channels), np.float32)
        with rig.gpu.workspace() as space:
            decode = partial(vae.Decoder(space, w, config.vae, latents[:reach]).decode, latents[reach:])
            times = await rig.watch.time(name, decode, patches * _PATCH_OPERATIONS)
        rig.watch.add_pace(name, times, patches * patch_seconds)


async def _time_stages(rig: Rig, model: VoxCpm, request: SpeechRequest, patch_seconds: float) -> None:
    settings, random = await model.settings(), np.random.default_rng(0)
    config = settings.config
    w = await rig.load(model, settings.backbone)
    prompt, _ = await model.prompt(Utterance(request, _TEXT, request.voice, random, is_live=False))
    stages: dict[Stage, tuple[str, float]] = {
        "prompt": ("Prompt", _PROMPT_OPERATIONS),
        "flow": ("Flow, a patch", _flow_operations(Sampling())),
        "feedback": ("Language models, a patch", _FEEDBACK_OPERATIONS),
    }

    async def record() -> None:
        with rig.gpu.workspace(rounds=True) as space:
            sampler = Sampler(space, w, config, prompt, Sampling())
            for stage in stages:
                await sampler.plan(stage)

    await rig.watch.time("Recording a segment's plans", record, 0)
    with rig.gpu.workspace(rounds=True) as space:
        sampler = Sampler(space, w, config, prompt, Sampling())
        sampler.set_inputs(0, random)
        for stage, (name, operations) in stages.items():
            plan = await sampler.plan(stage)
            if times := await _time_plan(rig, name, plan, operations):
                await rig.profile(name, space, plan)
            if stage != "prompt":
                rig.watch.add_pace(name, times, patch_seconds)


async def _time_plan(rig: Rig, name: str, plan: Plan[None], operations: float) -> list[float]:
    count = 4 if operations < rig.watch.operations_per_second / 10 else 1  # queued, so that waiting counts for little

    async def replay() -> None:
        for _ in range(count):
            await plan.start()
        await rig.gpu.queue.drain()

    return await rig.watch.time(name, replay, count * operations, count)


async def _time_speech(rig: Rig, model: VoxCpm, request: SpeechRequest, seconds: float) -> None:
    def operations(quality: Quality, patches: int) -> float:
        each = _flow_operations(QUALITIES[quality]) + _FEEDBACK_OPERATIONS + _PATCH_OPERATIONS
        return _PROMPT_OPERATIONS + patches * each

    async def first_piece() -> None:
        async with aclosing(model.live(request, model.segments(request), ignore)) as pieces:
            await anext(pieces)

    for quality in QUALITIES:
        name, work = f"{seconds:.0f} s cloned, {quality}", operations(quality, _SPEECH_PATCHES)
        await rig.utterance(name, model, replace(request, quality=quality), work)
    # By itself too, for a device on which a whole utterance would pass the limit.
    if await rig.watch.time("First audio", first_piece, operations(request.quality, 2)):
        rig.add_peak_memory()


def _flow_operations(sampling: Sampling) -> float:
    return len(schedule(sampling.steps)[1]) * _PASS_OPERATIONS
