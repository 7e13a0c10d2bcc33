"""Weights that are on the GPU, and the budget that decides how many stay there."""

from collections.abc import Callable
from dataclasses import dataclass

from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.gpu.runtime.packing import MatrixShape
from vocoloco.gpu.runtime.tensor import Buffer, Matrix, Tensor
from vocoloco.storage.store import StoredFile
from vocoloco.weights.cache.pack import DenseShape, Index, TableShape

# OmniVoice and its decoder fit, and leave room under 1.3 GB for a job's scratch buffers.
_BUDGET_BYTES = 1_100_000_000
# iOS kills a page at about 1.5 GB, of which Python takes 250 MB. OmniVoice in int8 and its decoder fit these.
_FRUGAL_BUDGET_BYTES, _FRUGAL_POOL_BYTES, _FRUGAL_BATCH_BYTES = 600_000_000, 750_000_000, 120_000_000
# A pack that is over the budget by itself still needs its codec, and perhaps a transcriber. They get this much.
_BESIDE_BYTES, _FRUGAL_BESIDE_BYTES = 600_000_000, 200_000_000
# Browsers stage uploads in memory of their own, until the GPU has taken them.
_UPLOAD_BYTES_IN_FLIGHT = 32 << 20

Key = tuple[str, str]  # a model, and one of its parts


@dataclass(frozen=True)
class Weights:
    """Tensors by name. `weights / "layers" / 3` is a view of those under `layers.3.`."""

    index: Index
    buffers: dict[str, Buffer]
    prefix: str = ""

    def __truediv__(self, name: str | int) -> "Weights":
        return Weights(self.index, self.buffers, f"{self.prefix}{name}.")

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.buffers

    def tensor(self, name: str) -> Tensor:
        shape = self.index.shapes[self.prefix + name]
        assert isinstance(shape, DenseShape)
        return Tensor.dense(shape.rows, shape.channels, self.buffers[self.prefix + name].handle)

    def matrix(self, name: str) -> Matrix:
        shape = self.index.shapes[self.prefix + name]
        assert isinstance(shape, MatrixShape)
        bias = self.tensor(f"{name}.bias") if f"{name}.bias" in self else None
        return Matrix(self.buffers[self.prefix + name], shape, bias)

    def norm(self, name: str) -> tuple[Tensor, Tensor]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    @property
    def size(self) -> int:
        return sum(buffer.size for buffer in self.buffers.values())


class LoadedWeights:
    """Loading a pack unloads the least recently used others, so a job holds only the two that it asked for last.

    Those must fit the budget together, or else be one pack that is over it and one that fits beside such a pack.
    """

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._loaded: dict[Key, Weights] = {}
        self._is_frugal = False
        self._pool_bytes = gpu.pool.target_bytes

    def be_frugal(self) -> None:
        """For a phone: one model at a time, in about 1 GB with everything else."""
        self._is_frugal = True
        self.gpu.pool.target_bytes = self._pool_bytes = _FRUGAL_POOL_BYTES
        self.gpu.batch_bytes = _FRUGAL_BATCH_BYTES

    def find(self, key: Key) -> Weights | None:
        if key in self._loaded:
            self._loaded[key] = self._loaded.pop(key)
        return self._loaded.get(key)

    async def load(
        self, key: Key, index: Index, file: StoredFile, report: Callable[[int, int], None], *, is_guest: bool = False
    ) -> Weights:
        buffers = {
            name: Buffer(shape.size) for name, shape in index.shapes.items() if not isinstance(shape, TableShape)
        }
        weights = Weights(index, buffers)
        if not is_guest:
            self._make_room(key[0], weights.size)
        try:
            await self._upload(weights, file, report)
        except BaseException:
            self._free(weights)
            raise
        self._loaded[key] = weights
        return weights

    def unload_all(self) -> None:
        while self._loaded:
            self._free(self._loaded.popitem()[1])

    def release_memory(self) -> None:
        """Frees the idle scratch buffers too."""
        self.unload_all()
        self.gpu.pool.trim()

    def _make_room(self, model: str, size: int) -> None:
        budget, beside = _BUDGET_BYTES, _BESIDE_BYTES
        if self._is_frugal:
            budget, beside = _FRUGAL_BUDGET_BYTES, _FRUGAL_BESIDE_BYTES
        for key, loaded in list(self._loaded.items()):
            if (self._is_frugal and key[0] != model) or (loaded.size > budget and size > beside):
                self._free(self._loaded.pop(key))

        def sizes() -> list[int]:
            return [size, *(loaded.size for loaded in self._loaded.values())]

        outsize = max(sizes()) if max(sizes()) > budget else 0
        for key in [key for key, loaded in self._loaded.items() if loaded.size <= budget]:
            if sum(sizes()) > (outsize + beside if outsize else budget):
                self._free(self._loaded.pop(key))
        # Or every new scratch buffer would destroy all the idle ones.
        self.gpu.pool.target_bytes = self._pool_bytes + (0 if self._is_frugal else outsize)

    async def _upload(self, weights: Weights, file: StoredFile, report: Callable[[int, int], None]) -> None:
        device = self.gpu.device
        done = landed = 0
        report(0, weights.size)  # the page notes this, in case loading kills it
        for block in weights.index.blocks:
            buffer = weights.buffers.get(block.tensor)
            if buffer is None:
                continue
            if buffer.handle is None:
                buffer.handle = self.gpu.pool.create(buffer.size)
            device.write(buffer.handle, block.offset, weights.index.read(file, block))
            done += block.size
            if done - landed > _UPLOAD_BYTES_IN_FLIGHT:
                await device.wait(leave=0)
                landed = done
                report(done, weights.size)
        await device.wait(leave=0)
        report(done, done)

    def _free(self, weights: Weights) -> None:
        for buffer in weights.buffers.values():
            if buffer.handle is not None:
                self.gpu.pool.destroy(buffer.handle)
