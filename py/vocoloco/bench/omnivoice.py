"""OmniVoice's steps and whole utterances."""

from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np

from vocoloco.bench.codec import DECODER_OPERATIONS_PER_SECOND
from vocoloco.bench.rig import Rig
from vocoloco.bench.stopwatch import seconds_of
from vocoloco.gpu.runtime.gpu import Result, Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.recording import Dispatch
from vocoloco.gpu.runtime.variants import Variants
from vocoloco.models.omnivoice.model import OmniVoice
from vocoloco.models.omnivoice.network import Config
from vocoloco.models.omnivoice.sampler import QUALITIES, Prompt, Sampling, Unmasking
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.script import Segment
from vocoloco.types.audio import Audio
from vocoloco.types.voice import Voice
from vocoloco.weights.loaded import Weights

# (L, T): the conditional branch's rows, and how many of them are the target's frames.
SIZES = ((140, 100), (390, 250), (1000, 500))
_TYPICAL = SIZES[1]
_OPERATIONS_PER_ROW = 1e9
# With a token a byte, this prompt has 40 tokens. Its 4 s reference and 10 s of speech then make the typical size.
_REFERENCE, _TEXT = "A reference.", "Ten seconds."
_SPEECH_SECONDS, _SEGMENT_SECONDS = 10, 11


class _Idle(Workspace):
    """Its plans cross the bridge and are submitted like any other, but with empty grids."""

    async def link(self, dispatches: list[Dispatch], result: Result) -> Plan[Result]:
        return await super().link([step._replace(grid=(0, 0, 0), work=1) for step in dispatches], result)


async def measure(rig: Rig) -> None:
    model = rig.model(OmniVoice, "omnivoice")
    settings = await model.settings()
    steps = _Steps(rig, await rig.load(model, settings.backbone), settings.config)
    await steps.time_python()
    await steps.time_recording()

    profiled = _TYPICAL if rig.watch.fits(sum(_TYPICAL) * _OPERATIONS_PER_ROW) else SIZES[0]
    for size in SIZES:
        await steps.time(f"Step at {size}", size, rig.gpu.variants, profiles=size == profiled)
    if rig.with_matrices:
        await steps.time(f"Step at {_TYPICAL}, subgroup matrices", _TYPICAL, rig.with_matrices, profiles=False)

    rig.gpu.pool.trim()
    codes = {await model.codec_name(): np.arange(800, dtype=np.int32).reshape(8, 100)}
    voice = Voice(_REFERENCE, Audio(np.zeros(4 * 8000, np.float32), 8000), codes=codes)
    cloned = SpeechRequest(_TEXT, voice=voice, duration=_SPEECH_SECONDS, seed=0)
    times = {}
    for quality in QUALITIES:
        request = replace(cloned, quality=quality)
        times[quality] = await rig.utterance(f"10 s cloned, {quality}", model, request, _operations(QUALITIES[quality]))
    if times["best"]:
        rig.watch.add("Time of fast over best", "x", [fast / np.median(times["best"]) for fast in times["fast"]])
    if times["fast"]:
        rig.add_peak_memory("Peak GPU memory, speaking 10 s")

    segment = Segment(_TEXT, _TEXT, 0, duration=_SEGMENT_SECONDS)
    await rig.scale_text(model, replace(cloned, model_options={"steps": 2}), segment, _operations(Sampling(steps=2)))
    await rig.speak_an_hour(model, cloned, segment, _operations(QUALITIES[cloned.quality]))


def _operations(sampling: Sampling) -> float:
    length, frames = _TYPICAL
    steps = [sampling.rows_at(step, frames) for step in range(sampling.steps)]
    rows = sum((length if step.prompt else frames) + step.unconditional for step in steps)
    return rows * _OPERATIONS_PER_ROW + 10 * DECODER_OPERATIONS_PER_SECOND


class _Steps:
    """Measures step 1 of `best`, which is like all but the first."""

    def __init__(self, rig: Rig, w: Weights, config: Config) -> None:
        self._rig, self._w, self._config = rig, w, config
        self._random = np.random.default_rng(0)

    def _unmasking(self, space: Workspace, size: tuple[int, int]) -> Unmasking:
        length, frames = size
        text = self._random.standard_normal((length - frames, self._w.matrix("audio_heads").shape.inputs), np.float32)
        return Unmasking(
            space, self._w, self._config, [Prompt(text, frames, self._random)], np.empty((8, 0), np.int32), Sampling()
        )

    async def _run(self, unmasking: Unmasking, count: int) -> None:
        for _ in range(count):
            await unmasking.start(1)
        await self._rig.gpu.queue.drain()

    async def time(self, name: str, size: tuple[int, int], variants: Variants, *, profiles: bool) -> None:
        watch, operations = self._rig.watch, sum(size) * _OPERATIONS_PER_ROW
        count = 8 if operations < watch.operations_per_second / 4 else 1  # queued, as in an utterance
        with Workspace(self._rig.gpu, variants) as space:
            unmasking = self._unmasking(space, size)
            if await watch.time(name, partial(self._run, unmasking, count), count * operations, count) and profiles:
                await self._rig.profile(name, space, await unmasking.plan(1))

    async def time_python(self) -> None:
        gpu, watch = self._rig.gpu, self._rig.watch
        with _Idle(gpu, gpu.variants) as space:
            unmasking, count, busy = self._unmasking(space, _TYPICAL), 30, []
            dispatches = len((await unmasking.plan(1)).dispatches)

            async def run() -> None:
                waited, started = gpu.device.waiting.seconds, perf_counter()
                await self._run(unmasking, count)
                busy.append(1000 * (perf_counter() - started - (gpu.device.waiting.seconds - waited)) / count)

            await watch.sample(run)
            watch.add("Python and bridge, a step", "ms", busy[1:], f"{dispatches} dispatches in one submit")

    async def time_recording(self) -> None:
        gpu, watch = self._rig.gpu, self._rig.watch
        compiled, times = len(gpu.pipelines), []
        for frames in (7, 100, 251, 333, 500):
            with gpu.workspace(rounds=True) as space:
                times.append(1000 * await seconds_of(partial(self._unmasking(space, (140 + frames, frames)).plan, 1)))
        watch.add("Recording a step of a new length", "ms", times, f"{len(gpu.pipelines) - compiled} kernels compiled")
