"""Runs the groups of measurements. docs/develop/benchmarks.md explains them."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from time import perf_counter

from vocoloco.bench import codec, higgs_v3, kernels, omnivoice, phonemic, voxcpm, whisper
from vocoloco.bench.checkpoints import Checkpoint, official
from vocoloco.bench.rig import Rig
from vocoloco.bench.stopwatch import Result, Stopwatch
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.gpu.tuning.candidates import SUBGROUP_MATRICES, candidates_for, stock_candidates_for
from vocoloco.gpu.tuning.tuner import product_rate, tune, with_choices
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress, Progress, ignore


@dataclass(frozen=True)
class Group:
    title: str
    measure: Callable[[Rig], Awaitable[None]]


GROUPS = {
    "kernels": Group("Kernels", kernels.measure),
    "starter": Group("Starter voice", phonemic.measure_starter),
    "kokoro": Group("Kokoro", phonemic.measure_kokoro),
    "codec": Group("Codec", codec.measure),
    "omnivoice": Group("OmniVoice", omnivoice.measure),
    "voxcpm": Group("VoxCPM", voxcpm.measure),
    "higgs": Group("Higgs Audio v3", higgs_v3.measure),
    "whisper": Group("Whisper", whisper.measure),
}
DEFAULT_LIMIT_SECONDS = 30


@dataclass(frozen=True)
class Report:
    adapter: str
    is_software: bool
    tuned: list[str]
    results: list[Result]


async def benchmark(
    engine: AsyncEngine,
    only: Sequence[str] = (),
    limit: float = DEFAULT_LIMIT_SECONDS,
    on_progress: OnProgress = ignore,
    checkpoint_of: Callable[[str], Checkpoint] = official,
) -> Report:
    """`limit` is the seconds that one measurement's timed runs may take. It leaves nothing stored or loaded."""
    if unknown := set(only) - GROUPS.keys():
        raise InputError(f"There is no benchmark group {min(unknown)!r}. Choose from: {', '.join(GROUPS)}.")
    if not limit > 0:
        raise InputError(f"The limit is {limit}. Give a number of seconds above 0.")
    groups, done = [group for group in GROUPS if group in only or not only], 0
    watch = Stopwatch(limit, lambda: on_progress(Progress("compute", "the benchmark", done / len(groups), 1)))

    async with engine.whole_gpu() as gpu:
        rig, tuned = await _tuned_rig(engine, gpu, watch, checkpoint_of)
        try:
            for group in groups:
                await rig.clear()
                watch.group = group
                await GROUPS[group].measure(rig)
                done += 1
        finally:
            await rig.clear()
    return Report(gpu.device.adapter.name, gpu.device.adapter.is_software, tuned, watch.results)


async def _tuned_rig(
    engine: AsyncEngine, gpu: Gpu, watch: Stopwatch, checkpoint_of: Callable[[str], Checkpoint]
) -> tuple[Rig, list[str]]:
    """Tunes afresh, since the engine's own choice may use a feature that browsers keep behind a flag."""
    offered = candidates_for(gpu.device.adapter)
    stock = stock_candidates_for(gpu.device.adapter)
    started = perf_counter()
    choices = await tune(gpu, stock)
    watch.group = "kernels"
    watch.add("Tuning", "s", [perf_counter() - started], f"{len(stock)} candidates")
    gpu.variants = with_choices(gpu, choices)

    baseline = with_choices(gpu, await tune(gpu, [candidate for candidate in offered if candidate.needs is None]))
    with_matrices = None
    if stock != offered:
        flagged = await tune(gpu, offered)
        if any(choice.needs == SUBGROUP_MATRICES for choice in flagged):
            with_matrices = with_choices(gpu, flagged)
    watch.operations_per_second = await product_rate(gpu)
    return Rig(engine.host, gpu, watch, checkpoint_of, baseline, with_matrices), list(map(str, choices))
