"""Keeps a working GPU: opens it, checks and tunes it, and replaces it or makes room on it after a fault."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from vocoloco.engine.stored_tuning import Tuning, apply_tuning
from vocoloco.gpu.runtime.device import Device
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.storage.store import Store
from vocoloco.types.errors import DeviceLostError, GpuError, GpuMemoryError
from vocoloco.weights.loaded import LoadedWeights

Result = TypeVar("Result")

# A driver that has just been reset may need a moment. Browsers stop giving devices to a page that keeps losing them.
_PAUSES_AFTER_LOSS_SECONDS = (0.1, 1.0)


class GpuSession:
    def __init__(self, open_device: Callable[[], Awaitable[Device]], store: Store, *, is_frugal: bool) -> None:
        self._open_device = open_device
        self._store = store
        self._is_frugal = is_frugal
        self._loaded_weights: LoadedWeights | None = None
        self._tuning: Tuning | None = None

    @property
    def loaded_weights(self) -> LoadedWeights:
        assert self._loaded_weights is not None, "a job opens the GPU before it needs it"
        return self._loaded_weights

    async def open(self) -> Gpu:
        if self._loaded_weights is None:
            self._loaded_weights = LoadedWeights(Gpu(await self._open_device()))
            if self._is_frugal:
                self._loaded_weights.be_frugal()
        return self._loaded_weights.gpu

    async def tuning(self) -> Tuning:
        """Raises GpuError if no kernel gives the known answers."""
        await self.recovering(self.open)
        assert self._tuning is not None
        return self._tuning

    def release_memory(self) -> None:
        if self._loaded_weights:
            self._loaded_weights.release_memory()

    async def recovering(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
        """Runs `attempt` again after a fault, so it must load its weights itself and change nothing until it ends."""
        pauses, has_made_room = list(_PAUSES_AFTER_LOSS_SECONDS), False
        while True:
            try:
                gpu = await self.open()
                self._tuning = self._tuning or await apply_tuning(gpu, self._store)
                return await attempt()
            except DeviceLostError as error:
                self._loaded_weights = self._tuning = None
                if not pauses:
                    raise GpuError(
                        f"The GPU keeps resetting ({error}). Close other programs that use it, update its driver, "
                        "or try a smaller model."
                    ) from error
                await asyncio.sleep(pauses.pop(0))
            except GpuMemoryError:
                self.release_memory()  # which also drops the buffers that failed to be made
                if has_made_room:
                    raise
                has_made_room = True
                if self._loaded_weights:
                    self._loaded_weights.gpu.batch_bytes = 0
