"""What a host's WebGPU must offer. Only integer handles and bytes cross this boundary."""

from dataclasses import dataclass
from time import perf_counter
from typing import Any, Literal, Protocol

from vocoloco.types.arrays import Bytes

# WebGPU's default limits. Hosts ask for no more, so what runs here runs on any adapter.
MAX_BINDING_BYTES = 128 << 20
MAX_WORKGROUPS = 65535
PARAMS_BYTES = 256
NEEDED_LIMITS = {
    "max-storage-buffer-binding-size": MAX_BINDING_BYTES,
    "max-compute-workgroup-storage-size": 16 << 10,
    "max-compute-invocations-per-workgroup": 256,
}

# What a kernel variant may need, by its name in WebGPU or WGSL. The baseline needs none of them.
Feature = Literal["shader-f16", "subgroups", "packed_4x8_integer_dot_product", "chromium-experimental-subgroup-matrix"]


@dataclass(frozen=True)
class MatrixUnit:
    """A subgroup's product of [rows, depth] by [depth, columns] `component`s, summed in f32."""

    component: str
    rows: int
    columns: int
    depth: int


@dataclass(frozen=True)
class Adapter:
    name: str
    is_software: bool
    features: frozenset[str] = frozenset()
    subgroup_sizes: tuple[int, int] = (4, 128)  # the least and the most
    matrix_units: tuple[MatrixUnit, ...] = ()
    limits: tuple[int, ...] = tuple(NEEDED_LIMITS.values())  # its own, in that order

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Adapter":
        """From what web/worker/gpu-bridge.js reports."""
        return Adapter(
            fields["name"],
            fields["isSoftware"],
            frozenset(fields["features"]),
            tuple(fields["subgroupSizes"]),
            tuple(MatrixUnit(*unit) for unit in fields["matrixUnits"]),
            tuple(fields["limits"]),
        )


class WaitClock:
    """Adds up the time spent inside its `with` blocks."""

    seconds = 0.0

    def __enter__(self) -> None:
        self._entered = perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += perf_counter() - self._entered


class Device(Protocol):
    """Failures raise GpuError, as DeviceLostError, GpuMemoryError or KernelError where that is the cause."""

    adapter: Adapter
    waiting: WaitClock  # for the GPU; the rest of a job's time is Python's and the bridge's

    def create_buffer(self, size: int) -> int: ...

    def destroy(self, handle: int) -> None:
        """Frees a buffer or a program, once the work already submitted is done with it."""

    def write(self, buffer: int, offset: int, data: Bytes) -> None: ...

    async def read(self, buffer: int, size: int) -> Bytes:
        """The start of a buffer, after all submitted work."""

    async def compile(self, source: str, access: str) -> int:
        """A pipeline. `access` has a letter per binding: (u)niform, (r)ead or (w)rite."""

    def create_program(self, commands: Bytes, params: Bytes) -> int:
        """A list of dispatches, with its bind groups built.

        `commands` is u32s. For each dispatch: the pipeline, the grid's x, y and z, and then a buffer
        for every binding after the first. The first is the dispatch's PARAMS_BYTES of `params`.
        """

    def submit(self, program: int, start: int, stop: int) -> None:
        """Queues a range of a program's dispatches as one compute pass."""

    async def wait(self, leave: int) -> None:
        """Returns once at most `leave` submits are unfinished. With 0, writes have landed too."""
