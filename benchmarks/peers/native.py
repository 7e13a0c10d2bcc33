"""The contests outside a browser: ours against ONNX Runtime's WebGPU provider, and against upstream PyTorch."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from . import ours, pytorch
from .adapters import shared_adapter
from .contest import ContestError, log, race, require_agreement
from .onnx_runtime import contenders as onnx_runtime
from .report import Result
from .workloads import Workload


def contests(
    workloads: Iterable[Workload], *, runtime: str, runs: int, needs_hardware: bool, torch_on_cpu: bool
) -> Iterator[Result]:
    with asyncio.Runner() as runner, ours.device_on(runtime) as device:
        adapter = device.adapter
        if needs_hardware and adapter.is_software:
            raise ContestError(f"--gpu was given, but {runtime} found only {adapter.name}.")
        name = shared_adapter(runtime)
        description = f"{name or adapter.name}, through {runtime}" + "; the peers' adapters are UNCHECKED" * (not name)
        cuda = pytorch.cuda_name()
        torch_device = "cpu" if torch_on_cpu else "cuda" if cuda and name in (cuda, None) else None
        if torch_device is None:
            log(f"PyTorch is left out: {f'its CUDA device is another, {cuda}' if cuda else 'it has no CUDA device'}.")

        engine = ours.Ours(device, runner)
        for work in workloads:
            log(work.title)
            yield _contest(work, engine, description, torch_device, runs)


def _contest(work: Workload, engine: ours.Ours, adapter: str, torch_device: str | None, runs: int) -> Result:
    expected = engine.expected(work)
    with ExitStack() as spaces:
        contenders = [engine.tuned(work, spaces), *([pytorch.start(work, torch_device)] if torch_device else [])]
        for contender in contenders:
            contender.run()
            require_agreement(contender, expected)
        contenders.insert(1, onnx_runtime.at_its_best(work, expected))
        flagged = engine.with_subgroup_matrices(work, expected, spaces)
        timings = race([*contenders, *filter(None, [flagged])], expected, runs)
    apart = timings.pop() if flagged else None
    return Result(work.title, adapter, engine.adapter.is_software, timings, apart)
