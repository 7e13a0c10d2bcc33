"""Models, storage and the GPU."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

import vocoloco_bridge as bridge

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once, beside_other_tabs
from vocoloco.hosts.browser.host import BrowserHost, picked_origin
from vocoloco.hosts.browser.job import Job, records_reply
from vocoloco.hosts.browser.listing import describe
from vocoloco.hosts.browser.store import erase_everything
from vocoloco.hosts.browser.wheels import save_number_rules
from vocoloco.text.languages.codes import broader_language, language_names, training_hours
from vocoloco.text.normalise.numbers import reads_numbers
from vocoloco.types.errors import CheckpointError, GpuError


class DeviceCalls:
    def __init__(self, host: BrowserHost, engine: AsyncEngine) -> None:
        self._host = host
        self._engine = engine

    @at_once
    async def languages(self, _job: Job) -> object:
        """For each code, its hours of training, whether numbers are spelled out, and its code for checking."""
        return records_reply(
            {code: [training_hours(code), reads_numbers(code), broader_language(code)] for code in language_names()}
        )

    @beside_other_tabs
    async def models(self, _job: Job) -> object:
        await self._host.refresh()
        described, sizes = [], await self._host.store.sizes()
        for name in self._host.model_names():
            with suppress(CheckpointError):  # a folder that holds something else
                stored_bytes = sum(sizes[folder] for folder in _folders_of(name, sizes))
                model = self._engine.model(await self._host.locate(name))
                described.append(await describe(model, stored_bytes, self._host))
        if any(model["speaks"] and model["isStored"] for model in described):
            save_number_rules()
        return records_reply(described)

    async def download(self, job: Job, model: str, cloning: bool = False) -> None:
        await self._engine.download(model, job.report, cloning=cloning)

    async def import_folder(self, job: Job, model: str) -> None:
        origin = await picked_origin(
            model, {file.webkitRelativePath.partition("/")[2]: file for file in job.attachment}
        )
        await self._engine.store_whole(origin, job.report)

    async def remove(self, _job: Job, model: str) -> None:
        self._engine.forget_models()
        for folder in _folders_of(model, await self._host.store.sizes()):
            await self._host.store.remove(folder)

    async def erase(self, _job: Job) -> None:
        self._engine.forget_models()
        await erase_everything()

    @beside_other_tabs
    async def status(self, _job: Job) -> object:
        """A missing GPU and missing storage are each reported, since a browser may lack both."""
        status = {"storageProblem": await self._host.store.probe(), "heapBytes": bridge.heapBytes()}
        try:
            gpu = await self._engine.gpu_session.open()
        except GpuError as error:
            return status | {"gpuProblem": str(error)}
        adapter = gpu.device.adapter
        return status | {
            "adapter": adapter.name,
            "isSoftware": adapter.is_software,
            "peakGpuBytes": gpu.pool.peak_bytes,
        }

    @beside_other_tabs
    async def speed(self, _job: Job) -> float:
        """Checks the kernels, and gives the operations a second that they reach."""
        return (await self._engine.gpu_session.tuning()).operations_per_second

    async def doctor(self, job: Job, model: str | None = None) -> object:
        return [vars(check) for check in await self._engine.doctor(model, job.report)]

    @at_once
    async def bench_groups(self, _job: Job) -> object:
        """Each group's name and title, in the order in which they run."""
        from vocoloco.bench.run import GROUPS  # noqa: PLC0415 (not on every start-up)

        return [[name, group.title] for name, group in GROUPS.items()]

    async def bench(self, job: Job, only: Sequence[str] = ()) -> object:
        from vocoloco.bench.run import benchmark  # noqa: PLC0415 (not on every start-up)

        return asdict(await benchmark(self._engine, only, on_progress=job.report))


def _folders_of(model: str, sizes: dict[str, int]) -> list[str]:
    """Every copy of a model, wherever it came from and however far it got."""
    return [folder for folder in sizes if folder == model or folder.startswith(f"{model}@")]
