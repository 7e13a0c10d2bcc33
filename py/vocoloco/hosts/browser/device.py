"""The Device protocol on web/worker/gpu-bridge.js."""

import json
from typing import Any

import vocoloco_bridge as bridge

from vocoloco.gpu.runtime.device import Adapter, WaitClock
from vocoloco.hosts.browser.interop import translated
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import DeviceLostError, GpuError, GpuMemoryError, KernelError

_NO_ADAPTER = (
    "This browser has no WebGPU, or has it turned off. Use a current Chrome, Edge or Safari with graphics "
    "acceleration on. On Linux, also enable chrome://flags/#enable-unsafe-webgpu and #enable-vulkan."
)


def _failure(error: Any) -> GpuError:
    cause = " ".join(str(error.message).split())
    if error.name == "DeviceLost":
        return DeviceLostError(cause)
    kind = {"OutOfMemory": GpuMemoryError, "BadKernel": KernelError}.get(error.name, GpuError)
    return kind(f"The GPU failed ({cause}). Close other tabs that use it, then reload, or try a smaller model.")


class BrowserDevice:
    def __init__(self, gpu: Any) -> None:
        self._gpu = gpu
        self.adapter = Adapter.parse(json.loads(gpu.describe()))
        self.waiting = WaitClock()

    @staticmethod
    async def open() -> "BrowserDevice":
        with translated(_failure):
            gpu = await bridge.openDevice()
        if gpu is None:
            raise GpuError(_NO_ADAPTER)
        return BrowserDevice(gpu)

    def create_buffer(self, size: int) -> int:
        return int(self._gpu.createBuffer(size))

    def destroy(self, handle: int) -> None:
        self._gpu.destroy(handle)

    def write(self, buffer: int, offset: int, data: Bytes) -> None:
        self._gpu.write(buffer, offset, data)

    async def read(self, buffer: int, size: int) -> Bytes:
        with translated(_failure), self.waiting:
            return bytes((await self._gpu.read(buffer, size)).to_bytes())

    async def compile(self, source: str, access: str) -> int:
        with translated(_failure):
            return int(await self._gpu.compile(source, access))

    def create_program(self, commands: Bytes, params: Bytes) -> int:
        return int(self._gpu.createProgram(commands, params))

    def submit(self, program: int, start: int, stop: int) -> None:
        self._gpu.submit(program, start, stop)

    async def wait(self, leave: int) -> None:
        with translated(_failure), self.waiting:
            await self._gpu.wait(leave)
