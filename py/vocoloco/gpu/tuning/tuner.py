"""Picks this device's kernels: checks each candidate against a known answer, then races it against the default."""

import asyncio
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import reduce
from math import inf
from time import perf_counter

from vocoloco.gpu.runtime.gpu import Gpu, Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.gpu.runtime.variants import Variants, defaults_for
from vocoloco.gpu.tuning.candidates import Candidate
from vocoloco.gpu.tuning.trials import Op, Trial, trials_for
from vocoloco.types.errors import GpuError, KernelError

# Ops are timed in batches, since browsers round their clocks, and waiting for the GPU takes a millisecond.
_BATCH_SECONDS = 0.02
_MAX_BATCH = 256
_HEATS = 3
# A timing is then good to 4%, which is half of the margin.
_TICKS, _LONGEST_TICK_SECONDS = 25, 0.017
# One that takes this many times the leader's time runs no more heats.
_HOPELESS = 1.5
# A candidate must be this many times as fast as the default, so that noise does not choose.
_MARGIN = 1.08


def with_choices(gpu: Gpu, choices: Sequence[Candidate]) -> Variants:
    return reduce(lambda variants, choice: choice.applied_to(variants), choices, defaults_for(gpu.device.adapter))


async def tune(gpu: Gpu, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates that won. Each trial starts from the winners of those before it."""
    choices: list[Candidate] = []
    for field, trial in trials_for(gpu).items():
        so_far = with_choices(gpu, choices)
        challengers = {candidate.applied_to(so_far): candidate for candidate in candidates if candidate.field == field}
        if not challengers and trial.rounds:
            continue
        correct = await _correct(gpu, trial, [so_far, *challengers])
        if not correct:
            raise GpuError(f"This GPU gives wrong results ({field} fails a known answer). Update its driver.")
        seconds = await race(gpu, trial, correct) if len(correct) > 1 else {correct[0]: 0.0}
        if so_far in seconds:
            seconds[so_far] /= _MARGIN
        if winner := challengers.get(min(seconds, key=seconds.__getitem__)):
            choices.append(winner)
    return choices


async def failed_trials(gpu: Gpu) -> list[str]:
    """The fields of the GPU's own variants whose kernels miss their known answers."""
    in_use = {field: trial for field, trial in trials_for(gpu).items() if getattr(gpu.variants, field)}
    return [field for field, trial in in_use.items() if not await _correct(gpu, trial, [gpu.variants])]


async def product_rate(gpu: Gpu) -> float:
    """Operations a second."""
    trial = trials_for(gpu)["wide_gemm"]
    with gpu.workspace(rounds=True) as space:
        op = trial.large(space, 0).op
        count = await batch_size(space, op, 2 * _BATCH_SECONDS)
        plan = await record_batch(space, op, count)
        return count * trial.operations / min([await _seconds(plan) for _ in range(_HEATS)])


async def _correct(gpu: Gpu, trial: Trial, entrants: list[Variants]) -> list[Variants]:
    """Those that compile and give the known answer."""

    async def compile_ahead(variants: Variants) -> None:
        with trial.workspace(gpu, variants) as space, suppress(KernelError):
            await space.record(trial.small(space, 0).op)

    if len(entrants) > 1:
        await asyncio.gather(*map(compile_ahead, entrants))  # browsers compile side by side
    correct = []
    for variants in entrants:
        with suppress(KernelError):
            correct += [variants] if await trial.passes(gpu, variants) else []
    return correct


async def race(gpu: Gpu, trial: Trial, entrants: list[Variants]) -> dict[Variants, float]:
    """Each one's best time for a batch. They take turns, so that a GPU that is still waking favours none."""
    with ExitStack() as stack:
        spaces = {variants: stack.enter_context(trial.workspace(gpu, variants)) for variants in entrants}
        op = trial.large(spaces[entrants[0]], 0).op
        count = await batch_size(spaces[entrants[0]], op, _BATCH_SECONDS)
        plans = {variants: await record_batch(space, op, count) for variants, space in spaces.items()}
        best = dict.fromkeys(entrants, inf)
        for _ in range(_HEATS):
            for variants in [variants for variants in best if best[variants] <= _HOPELESS * min(best.values())]:
                best[variants] = min(best[variants], await _seconds(plans[variants]))
    return best


async def batch_size(space: Workspace, op: Op, seconds: float) -> int:
    """How many repeats take about `seconds`."""
    count = 1
    while True:  # the first estimates are mostly latency
        plan = await record_batch(space, op, count)
        count, tried = max(1, min(round(count * seconds / await _seconds(plan)), _MAX_BATCH)), count
        if count < 2 * tried:
            return count


async def record_batch(space: Workspace, op: Op, count: int) -> Plan[Tensor]:
    return await space.record(lambda: [op() for _ in range(count)][-1])


async def _seconds(plan: Plan[Tensor]) -> float:
    """Of one run. On a coarse clock, that is the mean of as many as it takes to fill enough of its ticks."""
    least, started, runs = _TICKS * _tick_seconds(), perf_counter(), 0
    while not runs or perf_counter() - started < least:
        await plan.run()
        runs += 1
    return (perf_counter() - started) / runs


def _tick_seconds() -> float:
    """Firefox's clock moves by 1 ms, or by 16.7 ms where it resists fingerprinting. This returns just as it moves."""
    readings = [perf_counter()]
    while len(readings) < 3:
        if (now := perf_counter()) != readings[-1]:
            readings.append(now)
    return min(readings[2] - readings[1], _LONGEST_TICK_SECONDS)
