"""The adapter's two ceilings, and how near the main kernels come to them."""

from functools import partial
from statistics import median

from vocoloco.bench.rig import Rig
from vocoloco.gpu import ops
from vocoloco.gpu.ops.common import WORK_PER_VALUE
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import dispatch
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.gpu.runtime.variants import Variants
from vocoloco.gpu.tuning import trials
from vocoloco.gpu.tuning.trials import Op, Pose
from vocoloco.gpu.tuning.tuner import batch_size, record_batch

GEMM_ROWS = 640
GEMMS = ((1024, 4096), (2048, 1024), (1024, 6144), (3072, 1024))
ATTENTIONS = ((390, 16, 128), (1500, 20, 64))
_BATCH_SECONDS = 0.1
_THREADS = 128
_ROUNDS, _UNROLLED = 64, 16
# More than any GPU's cache holds, counting the source and the copy.
_COPY_QUADS = 1 << 22


async def measure(rig: Rig) -> None:
    watch = rig.watch
    workgroups = 32 if rig.gpu.device.adapter.is_software else 8192
    with rig.gpu.workspace() as space:
        # A CPU has registers for few chains, and a GPU needs many to hide latency.
        tried = [await _rates(rig, space, *_multiply_add(space, chains, workgroups)) for chains in (3, 8)]
        rates = max(tried, key=median)
        watch.add("Multiply-add ceiling", "GFLOP/s", rates)
    watch.add("Copy ceiling", "GB/s", await copy_rates(rig), "read and written")
    ceiling = median(rates)

    for inputs, columns in GEMMS:
        name = f"GEMM {GEMM_ROWS} x {inputs} x {columns}"
        pose = partial(trials.product, ops.linear, (GEMM_ROWS, inputs, columns), "f16")
        operations = 2 * GEMM_ROWS * inputs * columns
        rates = await _posed_rates(rig, rig.baseline, pose, operations)
        watch.add(f"{name}, baseline", "GFLOP/s", rates, f"{median(rates) / ceiling:.0%} of the ceiling")
        for label, variants in (("tuned", rig.gpu.variants), ("subgroup matrices", rig.with_matrices)):
            if variants and variants != rig.baseline:
                watch.add(f"{name}, {label}", "GFLOP/s", await _posed_rates(rig, variants, pose, operations))

    for rows, heads, size in ATTENTIONS:
        pose = partial(trials.attention, rows, heads, size)
        rates = await _posed_rates(rig, rig.gpu.variants, pose, 4 * rows**2 * heads * size)
        watch.add(f"Attention over {rows} rows, {heads} heads of {size}", "GFLOP/s", rates)


async def copy_rates(rig: Rig) -> list[float]:
    with rig.gpu.workspace() as space:
        return await _rates(rig, space, *_copy(space))


async def _posed_rates(rig: Rig, variants: Variants, pose: Pose, operations: float) -> list[float]:
    with Workspace(rig.gpu, variants) as space:
        return await _rates(rig, space, pose(space, 0).op, operations)


async def _rates(rig: Rig, space: Workspace, op: Op, amount: float) -> list[float]:
    """Billions of `amount` a second, for each run."""
    count = await batch_size(space, op, _BATCH_SECONDS)
    plan = await record_batch(space, op, count)
    return [count * amount / seconds / 1e9 for seconds in await rig.watch.sample(plan.run)]


def _multiply_add(space: Workspace, chains: int, workgroups: int) -> tuple[Op, float]:
    output = space.empty(workgroups * _THREADS, 4)
    operations = 2 * 4 * chains * _UNROLLED * _ROUNDS * output.rows

    def op() -> Tensor:
        chosen = kernel("ceiling_multiply_add", threads=_THREADS, chains=chains, unrolled=_UNROLLED)
        dispatch(chosen, (workgroups, 1, 1), operations, output=output, rounds=_ROUNDS, factor=0.5, term=1.0)
        return output

    return op, operations


def _copy(space: Workspace) -> tuple[Op, float]:
    source, output = space.empty(_COPY_QUADS, 4), space.empty(_COPY_QUADS, 4)

    def op() -> Tensor:
        grid, work = (_COPY_QUADS // _THREADS, 1, 1), 4 * _COPY_QUADS * WORK_PER_VALUE
        dispatch(kernel("ceiling_copy", threads=_THREADS), grid, work, input=source, output=output, quads=_COPY_QUADS)
        return output

    return op, 2 * 16 * _COPY_QUADS
