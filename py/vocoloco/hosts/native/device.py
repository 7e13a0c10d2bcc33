"""The Device protocol on wgpu. web/worker/gpu-bridge.js is its twin in the browser."""

import asyncio
import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from typing import Any

import wgpu

from vocoloco.gpu.runtime.device import MAX_WORKGROUPS, NEEDED_LIMITS, PARAMS_BYTES, Adapter, Feature, WaitClock
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import DeviceLostError, GpuError, GpuMemoryError, KernelError, require_unforked

# wgpu would grant the adapter's own limits, and hide a kernel that a browser must refuse.
_DEFAULT_LIMITS: dict[str, int | None] = {
    **NEEDED_LIMITS,
    "max-storage-buffers-per-shader-stage": 8,
    "max-compute-workgroups-per-dimension": MAX_WORKGROUPS,
}
_FEATURES: dict[str, Feature] = {"shader-f16": "shader-f16", "subgroup": "subgroups"}
_BINDING_TYPES = {"u": "uniform", "r": "read-only-storage", "w": "storage"}
_NO_ADAPTER = (
    "No WebGPU adapter was found. Install or update your GPU's driver (Vulkan on Linux), "
    "or a software one such as Debian's mesa-vulkan-drivers."
)


@dataclass(frozen=True)
class _Pipeline:
    pipeline: wgpu.GPUComputePipeline
    layout: wgpu.GPUBindGroupLayout
    buffer_count: int


@dataclass(frozen=True)
class _Program:
    params: wgpu.GPUBuffer
    steps: list[tuple[wgpu.GPUComputePipeline, wgpu.GPUBindGroup, tuple[int, ...]]]


@cache
def _first_process() -> int:
    return os.getpid()


class WgpuDevice:
    def __init__(self) -> None:
        require_unforked(_first_process())
        try:
            adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
            offered = sorted(_FEATURES.keys() & adapter.features)
            self._device = adapter.request_device_sync(required_features=offered, required_limits=_DEFAULT_LIMITS)
        except RuntimeError as error:
            raise GpuError(_NO_ADAPTER) from error
        info = adapter.info
        # wgpu emulates packed dot products where the driver lacks them.
        features = frozenset(["packed_4x8_integer_dot_product", *(_FEATURES[name] for name in offered)])
        self.adapter = Adapter(
            f"{info['device']} on {info['backend_type']}",
            info["adapter_type"] == "CPU",
            features,
            limits=tuple(adapter.limits[name] for name in NEEDED_LIMITS),
        )
        self.waiting = WaitClock()
        self._handles = count(1)
        self._buffers: dict[int, wgpu.GPUBuffer] = {}
        self._pipelines: dict[int, _Pipeline] = {}
        self._programs: dict[int, _Program] = {}
        self._unfinished: deque[wgpu.GPUPromise[None]] = deque()

    def create_buffer(self, size: int) -> int:
        handle = next(self._handles)
        with _explained():
            self._buffers[handle] = self._device.create_buffer(size=size, usage="STORAGE|COPY_SRC|COPY_DST")
        return handle

    def destroy(self, handle: int) -> None:
        # Dropping the last reference frees a buffer as soon as queued work is done with it.
        self._programs.pop(handle, None)
        self._buffers.pop(handle, None)

    def write(self, buffer: int, offset: int, data: Bytes) -> None:
        with _explained():
            self._device.queue.write_buffer(self._buffers[buffer], offset, data)

    async def read(self, buffer: int, size: int) -> Bytes:
        with _explained(), self.waiting:
            return memoryview(self._device.queue.read_buffer(self._buffers[buffer], 0, size))

    async def compile(self, source: str, access: str) -> int:
        device = self._device
        source = source.replace("enable subgroups;", "")  # Tint demands this, and naga rejects it (gfx-rs/wgpu#8202)
        entries: list[Any] = [
            {"binding": number, "visibility": wgpu.ShaderStage.COMPUTE, "buffer": {"type": _BINDING_TYPES[letter]}}
            for number, letter in enumerate(access)
        ]
        with _explained(KernelError):
            layout = device.create_bind_group_layout(entries=entries)
            pipeline = device.create_compute_pipeline(
                layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
                compute={"module": device.create_shader_module(code=source), "entry_point": "main"},
            )
        handle = next(self._handles)
        self._pipelines[handle] = _Pipeline(pipeline, layout, len(access) - 1)
        return handle

    def create_program(self, commands: Bytes, params: Bytes) -> int:
        with _explained():
            program = _Program(self._device.create_buffer_with_data(data=params, usage="UNIFORM"), [])
            words = iter(memoryview(commands).cast("I"))
            for index, word in enumerate(words):
                kernel = self._pipelines[word]
                grid = tuple(islice(words, 3))
                uniform: Any = {"buffer": program.params, "offset": index * PARAMS_BYTES, "size": PARAMS_BYTES}
                resources = [uniform, *(self._buffers[buffer] for buffer in islice(words, kernel.buffer_count))]
                entries: list[Any] = [{"binding": number, "resource": item} for number, item in enumerate(resources)]
                group = self._device.create_bind_group(layout=kernel.layout, entries=entries)
                program.steps.append((kernel.pipeline, group, grid))
        handle = next(self._handles)
        self._programs[handle] = program
        return handle

    def submit(self, program: int, start: int, stop: int) -> None:
        with _explained():
            encoder = self._device.create_command_encoder()
            compute = encoder.begin_compute_pass()
            for pipeline, group, grid in self._programs[program].steps[start:stop]:
                compute.set_pipeline(pipeline)
                compute.set_bind_group(0, group)
                compute.dispatch_workgroups(*grid)
            compute.end()
            self._queue(encoder)

    async def wait(self, leave: int) -> None:
        with _explained():
            if leave == 0 and not self._unfinished:
                self._queue(self._device.create_command_encoder())  # wgpu holds writes back until the next submit
            self._finish(leave)
            try:
                await asyncio.sleep(0)
            except asyncio.CancelledError:
                self._finish(0)  # or wgpu might call back into an event loop that has closed
                raise

    def _finish(self, leave: int) -> None:
        with self.waiting:
            while len(self._unfinished) > leave:
                self._unfinished.popleft().sync_wait()

    def _queue(self, encoder: wgpu.GPUCommandEncoder) -> None:
        # A submit on a lost device aborts the process (gfx-rs/wgpu-native#588), but an encoder raises an error first.
        commands = [encoder.finish()]
        with self.waiting:  # wgpu can block here until the previous submit is done
            self._device.queue.submit(commands)
        self._unfinished.append(self._device.queue.on_submitted_work_done_async())


@contextmanager
def _explained(kind: type[GpuError] = GpuError) -> Iterator[None]:
    try:
        yield
    except wgpu.GPUError as error:
        cause = " ".join(str(error).split())
        if "device is lost" in cause.lower():
            raise DeviceLostError(cause) from error
        if isinstance(error, wgpu.GPUOutOfMemoryError) or "not enough memory" in cause.lower():
            kind = GpuMemoryError
        raise kind(f"The GPU failed ({cause}). Close other GPU programs, or try a smaller model.") from error
