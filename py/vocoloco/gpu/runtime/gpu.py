"""Records networks into plans, and owns what they need: pipelines, buffers and programs."""

import asyncio
from array import array
from collections.abc import Callable
from typing import Self, TypeVar

import numpy as np

from vocoloco.gpu.runtime.device import PARAMS_BYTES, Device
from vocoloco.gpu.runtime.kernels import Kernel
from vocoloco.gpu.runtime.packing import pad_channels
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.pool import BufferPool
from vocoloco.gpu.runtime.queue import Queue
from vocoloco.gpu.runtime.recording import Dispatch, Recording
from vocoloco.gpu.runtime.slots import share_slots
from vocoloco.gpu.runtime.tensor import Buffer, Tensor, require
from vocoloco.gpu.runtime.variants import Variants, defaults_for
from vocoloco.types.progress import OnFraction, ignore

Result = TypeVar("Result", bound=Tensor | list[Tensor] | None)

_BATCH_BYTES = 850_000_000
# Windows resets a GPU that is busy for 2 s. A software adapter has no such watchdog.
_DISPATCH_SECONDS, _SOFTWARE_DISPATCH_SECONDS = 0.25, 5.0


class Gpu:
    """One device, and everything that outlives a job."""

    def __init__(self, device: Device, variants: Variants | None = None) -> None:
        self.device = device
        self.variants = variants or defaults_for(device.adapter)
        self.pool = BufferPool(device)
        self.queue = Queue(device)
        self.pipelines: dict[Kernel, int] = {}
        # What a job may take to do several things in one pass. It always does at least one.
        self.batch_bytes = _BATCH_BYTES

    @property
    def largest_dispatch(self) -> float:
        """The work past which a batch should not grow, since a dispatch can be neither cancelled nor divided."""
        return self.queue.work_in(_SOFTWARE_DISPATCH_SECONDS if self.device.adapter.is_software else _DISPATCH_SECONDS)

    def workspace(self, *, rounds: bool = False) -> "Workspace":
        """Arithmetic is f32, unless `rounds` allows the tuner's f16 and int8 products."""
        return Workspace(self, self.variants if rounds else self.variants.exact())

    async def evaluate(
        self, network: Callable[[], Tensor], report: OnFraction = ignore, *, rounds: bool = False
    ) -> np.ndarray:
        """Runs a network once and reads its f32 result."""
        with self.workspace(rounds=rounds) as space:
            return await space.read(await space.run(network, report))

    async def compile(self, kernels: set[Kernel]) -> None:
        async def compile_one(kernel: Kernel) -> None:
            self.pipelines[kernel] = await self.device.compile(kernel.source, kernel.access)

        await asyncio.gather(*map(compile_one, kernels - self.pipelines.keys()))


class Workspace:
    """The tensors and plans of one job. They all return to the pool together."""

    def __init__(self, gpu: Gpu, variants: Variants) -> None:
        self._gpu = gpu
        self._variants = variants
        self._buffers: list[int] = []
        self._scratch: list[int] = []
        self._programs: list[int] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for program in self._programs:
            self._gpu.device.destroy(program)
        self._gpu.pool.release(self._buffers)
        self._gpu.queue.abandon()

    def empty(self, rows: int, channels: int) -> Tensor:
        tensor = Tensor.dense(rows, channels)
        tensor.buffer.handle = self._acquire(tensor.buffer.size)
        return tensor

    def upload(self, values: np.ndarray) -> Tensor:
        """A tensor of `[rows, channels]` floats or integers."""
        tensor = self.empty(*values.shape)
        self.write(tensor, values)
        return tensor

    def write(self, tensor: Tensor, values: np.ndarray) -> None:
        """Replaces whole rows, from the tensor's first on."""
        padded = pad_channels(values.astype(np.float32 if values.dtype.kind == "f" else np.int32, copy=False))
        require(padded.shape[1] == 4 * tensor.stride and len(padded) <= tensor.rows, f"rows of shape {values.shape}")
        self._gpu.device.write(_handle(tensor.buffer), 16 * tensor.start, padded.tobytes())

    async def read(self, tensor: Tensor, dtype: type[np.generic] = np.float32) -> np.ndarray:
        await self._gpu.queue.drain()  # which raises what went wrong on the way
        end = tensor.start + (tensor.rows - 1) * tensor.stride + tensor.quads
        data = await self._gpu.device.read(_handle(tensor.buffer), 16 * end)
        shape, strides = (tensor.rows, tensor.channels), (16 * tensor.stride, 4)
        return np.ndarray(shape, dtype, data, 16 * tensor.start, strides).copy()

    async def record(self, network: Callable[[], Result]) -> Plan[Result]:
        """Calls `network` once. The tensors that it returns hold its results after each replay."""
        recording = Recording(self._variants, self.upload)
        result = recording.collect(network)
        kept = result if isinstance(result, list) else [result]
        self._place(recording.dispatches, {tensor.buffer for tensor in kept if isinstance(tensor, Tensor)})
        return await self.link(recording.dispatches, result)

    async def link(self, dispatches: list[Dispatch], result: Result) -> Plan[Result]:
        """A plan of dispatches whose buffers have been placed."""
        gpu = self._gpu
        await gpu.compile({step.kernel for step in dispatches})
        commands = array("I")
        for step in dispatches:
            commands.extend((gpu.pipelines[step.kernel], *step.grid, *map(_handle, step.buffers)))
        params = b"".join(step.params.ljust(PARAMS_BYTES, b"\0") for step in dispatches)
        program = gpu.device.create_program(commands.tobytes(), params)
        self._programs.append(program)
        return Plan(gpu.queue, program, dispatches, result)

    async def run(self, network: Callable[[], Result], report: OnFraction = ignore) -> Result:
        plan = await self.record(network)
        await plan.run(report)
        return plan.result

    def _acquire(self, size: int) -> int:
        self._buffers.append(self._gpu.pool.acquire(size))
        return self._buffers[-1]

    def _place(self, dispatches: list[Dispatch], kept: set[Buffer]) -> None:
        """Nothing but `kept` outlives a replay, so all of a workspace's plans share their other buffers."""
        for buffer in kept:
            buffer.handle = buffer.handle or self._acquire(buffer.size)
        unused = self._scratch.copy()
        for slot in share_slots([step.buffers for step in dispatches]):
            handle = self._gpu.pool.take_best_fit(unused, slot.size)
            if handle is None:
                handle = self._acquire(slot.size)
                self._scratch.append(handle)
            for buffer in slot.tenants:
                buffer.handle = handle


def _handle(buffer: Buffer) -> int:
    assert buffer.handle is not None, "no dispatch writes this tensor"
    return buffer.handle
