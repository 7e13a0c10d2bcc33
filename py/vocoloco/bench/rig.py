"""What the groups of measurements share: the tuned GPU, random models, and the measurements that recur."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any, TypeVar

from vocoloco.bench.checkpoints import Checkpoint
from vocoloco.bench.random_files import FOLDER, RandomFiles
from vocoloco.bench.stopwatch import Job, Stopwatch, seconds_of
from vocoloco.engine.async_engine import Host
from vocoloco.gpu.runtime.gpu import Gpu, Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.recording import Dispatch
from vocoloco.gpu.runtime.variants import Variants
from vocoloco.models.shared.contracts import Model, SpeechModel
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.script import Segment
from vocoloco.types.progress import ignore
from vocoloco.weights.files import Part
from vocoloco.weights.loaded import LoadedWeights, Weights

Outcome = TypeVar("Outcome")
Kind = TypeVar("Kind", bound=Model)

# Long enough that waiting for the GPU is a small part of a kernel's time.
_PROFILE_SECONDS = 0.03
_PROFILE_REPEATS = 16
_SMALLEST_SHARE = 0.02
_MANY_SEGMENTS = 30


@dataclass
class Rig:
    """`gpu` is tuned among what a stock browser exposes."""

    host: Host
    gpu: Gpu
    watch: Stopwatch
    checkpoint_of: Callable[[str], Checkpoint]
    baseline: Variants  # tuned without any optional feature
    with_matrices: Variants | None

    def __post_init__(self) -> None:
        self.loaded_weights = LoadedWeights(self.gpu)
        self.read_asset = self.host.read_asset

    async def recovering(self, attempt: Callable[[], Awaitable[Outcome]]) -> Outcome:
        """A run that met a fault is no measurement, so there is no second try."""
        return await attempt()

    async def clear(self) -> None:
        self.loaded_weights.release_memory()
        await self.host.store.remove(FOLDER)

    def model(self, kind: type[Kind], family: str) -> Kind:
        return kind(RandomFiles(self.checkpoint_of(family), self.host.store), self)

    async def load(self, model: Model, part: Part) -> Weights:
        """A first load converts and stores the weights, and a cached one reads them back."""
        for visit in ("first", "cached"):
            self.loaded_weights.unload_all()
            self.watch.add(f"Load {part.name}, {visit}", "s", [await seconds_of(partial(model.load, part))])
        return await model.load(part)

    def add_peak_memory(self, name: str = "Peak GPU memory") -> None:
        """The peak since the pool was last trimmed."""
        self.watch.add(name, "MB", [self.gpu.pool.peak_bytes / 1e6])

    async def utterance(self, name: str, model: SpeechModel, request: SpeechRequest, operations: float) -> list[float]:
        first_audio: list[float] = []
        python_shares: list[float] = []
        lengths: list[float] = []

        async def speak() -> None:
            started, waited = perf_counter(), self.gpu.device.waiting.seconds
            pieces = model.live(request, model.segments(request), ignore)
            arrivals, durations = zip(*[(perf_counter(), audio.duration) async for audio in pieces], strict=True)
            lengths.append(sum(durations))
            first_audio.append(1000 * (arrivals[0] - started))
            python_shares.append(100 * (1 - (self.gpu.device.waiting.seconds - waited) / (perf_counter() - started)))

        times = await self.watch.time(name, speak, operations)
        # Without the warm-up's.
        factors = [seconds / length for seconds, length in zip(times, lengths[1:], strict=True)]
        self.watch.add(f"{name}: real-time factor", "", factors, f"of {lengths[0]:.1f} s" if lengths else "")
        self.watch.add(f"{name}: first audio", "ms", first_audio[1:])
        self.watch.add(f"{name}: Python and bridge", "%", python_shares[1:])
        return times

    async def scaling(self, name: str, job: Callable[[int], Awaitable[object]], operations: float) -> None:
        """Compares `job(10)` with `job(1)`, which does `operations`."""
        if not self.watch.admits(f"Ten times {name}", 10 * operations):
            return
        times, peaks = [], []
        for count in (1, 10):
            self.gpu.pool.trim()
            times.append(await self.watch.sample(partial(job, count)))
            peaks.append(self.gpu.pool.peak_bytes)
        self.watch.add(f"Ten times {name}: time", "x", [seconds / median(times[0]) for seconds in times[1]])
        self.watch.add(f"Ten times {name}: GPU memory", "x", [peaks[1] / peaks[0]])

    async def scale_text(self, model: SpeechModel, request: SpeechRequest, segment: Segment, operations: float) -> None:
        # A pass for each segment, or the longer text alone would fill a batch.
        usual, self.gpu.batch_bytes = self.gpu.batch_bytes, 0
        try:
            await self.scaling("the text", partial(_speak, model, request, segment), operations)
        finally:
            self.gpu.batch_bytes = usual

    async def speak_an_hour(
        self, model: SpeechModel, request: SpeechRequest, segment: Segment, operations: float
    ) -> None:
        job, seconds = (
            partial(_speak, model, request, segment, _MANY_SEGMENTS),
            _MANY_SEGMENTS * (segment.duration or 0),
        )
        await self.add_hour("An hour of speech", job, seconds, _MANY_SEGMENTS * operations)

    async def add_hour(self, name: str, job: Job, audio_seconds: float, operations: float) -> None:
        """Scales the time of a job that is long enough to be batched."""
        times = await self.watch.sample(job) if self.watch.admits(name, operations) else []
        self.watch.add(name, "s", [3600 * seconds / audio_seconds for seconds in times], f"from {audio_seconds:g} s")

    async def profile(self, name: str, space: Workspace, plan: Plan[Any]) -> None:
        """Replays each kernel's dispatches by themselves. Timestamp queries would need a feature, and a pass each."""
        groups: dict[str, list[Dispatch]] = defaultdict(list)
        for step in plan.dispatches:
            groups[_label(step)].append(step)
        times = {}
        for label, steps in groups.items():
            times[label] = await _replay(space, steps, 1)
            if (repeats := min(int(_PROFILE_SECONDS / max(times[label], 1e-4)), _PROFILE_REPEATS)) > 1:
                times[label] = await _replay(space, steps, repeats)
        for label in sorted(times, key=times.__getitem__, reverse=True):
            if (share := times[label] / sum(times.values())) >= _SMALLEST_SHARE:
                self.watch.add(f"{name}: {label}", "%", [100 * share], f"dispatches: {len(groups[label])}")


async def _speak(model: SpeechModel, request: SpeechRequest, segment: Segment, count: int) -> None:
    async for _ in model.stream(request, count * [segment], ignore):
        pass


async def _replay(space: Workspace, steps: list[Dispatch], repeats: int) -> float:
    plan = await space.link(steps * repeats, None)
    return await seconds_of(plan.run) / repeats


def _label(step: Dispatch) -> str:
    """A product's label has its depth and columns too."""
    kernel = step.kernel
    params = dict(zip((name for name, _ in kernel.fields), kernel.layout.unpack(step.params), strict=True))
    if "depth_quads" not in params:
        return kernel.name
    return f"{kernel.name} {4 * params['depth_quads']} x {4 * params['group_quads']}"
