"""The lines of `vocoloco doctor` that are about the GPU."""

from vocoloco.engine.stored_tuning import Tuning
from vocoloco.gpu.runtime.device import NEEDED_LIMITS
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.gpu.tuning.tuner import failed_trials
from vocoloco.models import defaults
from vocoloco.models.shared.contracts import Diagnosis
from vocoloco.weights.catalogue import CATALOGUE


async def check_gpu(gpu: Gpu, tuning: Tuning) -> list[Diagnosis]:
    adapter, rate = gpu.device.adapter, tuning.operations_per_second
    caveat = ", a software adapter: correct, but slow" if adapter.is_software else ""
    binding, workgroup_memory, threads = adapter.limits

    wrong = await failed_trials(gpu)
    verdict = f"wrong answers from {', '.join(wrong)}. Update the GPU's driver." if wrong else "known answers hold"
    tuned = f"tuned to {'; '.join(map(str, tuning.choices))}" if tuning.choices else "the defaults are the fastest"
    estimates = (
        f"{CATALOGUE[name].operations / rate:,.1f} s with {name}"
        for name in (defaults.SPEECH, defaults.CLONING, defaults.TRANSCRIPTION)
    )
    return [
        Diagnosis("GPU", True, adapter.name + caveat),
        Diagnosis(
            "Limits",
            all(own >= needed for own, needed in zip(adapter.limits, NEEDED_LIMITS.values(), strict=True)),
            f"buffers of {binding >> 20} MiB; workgroups of {threads} threads and {workgroup_memory >> 10} KiB",
        ),
        Diagnosis("Kernels", not wrong, f"{verdict} ({tuned})"),
        Diagnosis("Speed", True, f"{rate / 1e9:,.0f} GFLOP/s, so 10 s of speech takes roughly {', '.join(estimates)}"),
    ]
