"""Models, storage and the GPU."""

from contextlib import suppress
from typing import Annotated, NotRequired, TypedDict

import vocoloco_bridge as bridge

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls import at_once, beside_other_tabs
from vocoloco.hosts.browser.host import BrowserHost, picked_origin
from vocoloco.hosts.browser.job import Attachment, Job
from vocoloco.hosts.browser.listing import ModelInfo, describe
from vocoloco.hosts.browser.store import erase_everything
from vocoloco.hosts.browser.wheels import save_number_rules
from vocoloco.models.shared.contracts import Diagnosis
from vocoloco.text.languages.codes import OTHER_NAMES, broader_language, language_names, training_hours
from vocoloco.text.normalise.numbers import reads_numbers
from vocoloco.types.errors import CheckpointError, GpuError


class Status(TypedDict):
    """A missing GPU and missing storage are each reported, since a browser may lack both."""

    storageProblem: str
    heapBytes: int
    gpuProblem: NotRequired[str]
    adapter: NotRequired[str]
    isSoftware: NotRequired[bool]
    peakGpuBytes: NotRequired[int]


class DeviceCalls:
    def __init__(self, host: BrowserHost, engine: AsyncEngine) -> None:
        self._host = host
        self._engine = engine

    @at_once
    async def languages(self, _job: Job) -> dict[str, tuple[float | None, bool, str | None]]:
        """For each code, its hours of training, whether numbers are spelled out, and its code for checking."""
        return {code: (training_hours(code), reads_numbers(code), broader_language(code)) for code in language_names()}

    @at_once
    async def other_language_names(self, _job: Job) -> dict[str, str]:
        """Codes, by the names that no model lists them under."""
        return OTHER_NAMES

    @beside_other_tabs
    async def models(self, _job: Job) -> list[ModelInfo]:
        await self._host.refresh()
        described, sizes = [], await self._host.store.sizes()
        for name in self._host.model_names():
            with suppress(CheckpointError):  # a folder that holds something else
                stored_bytes = sum(sizes[folder] for folder in _folders_of(name, sizes))
                model = self._engine.model(await self._host.locate(name))
                described.append(await describe(model, stored_bytes, self._host))
        if any(model["speaks"] and model["isStored"] for model in described):
            save_number_rules()
        return described

    async def download(self, job: Job, model: str, cloning: bool = False) -> None:
        await self._engine.download(model, job.report, cloning=cloning)

    async def import_folder(self, job: Annotated[Job, Attachment("File[]")], model: str) -> None:
        files = {file.webkitRelativePath.partition("/")[2]: file for file in job.attachment}
        await self._engine.store_whole(await picked_origin(model, files), job.report)

    async def remove(self, _job: Job, model: str) -> None:
        self._engine.forget_models()
        for folder in _folders_of(model, await self._host.store.sizes()):
            await self._host.store.remove(folder)

    async def erase(self, _job: Job) -> list[str]:
        """Gives the folders that are left."""
        self._engine.forget_models()
        return await erase_everything()

    @beside_other_tabs
    async def status(self, _job: Job) -> Status:
        status = Status(storageProblem=await self._host.store.probe() or "", heapBytes=bridge.heapBytes())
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

    async def doctor(self, job: Job, model: str | None = None) -> list[Diagnosis]:
        return await self._engine.doctor(model, job.report)


def _folders_of(model: str, sizes: dict[str, int]) -> list[str]:
    """Every copy of a model, wherever it came from and however far it got."""
    return [folder for folder in sizes if folder == model or folder.startswith(f"{model}@")]
