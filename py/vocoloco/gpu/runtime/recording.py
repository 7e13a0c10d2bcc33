"""Collects the dispatches that ops ask for while a network function runs."""

from collections.abc import Callable, Hashable
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from vocoloco.gpu.runtime.device import MAX_WORKGROUPS
from vocoloco.gpu.runtime.kernels import Kernel
from vocoloco.gpu.runtime.tensor import Buffer, Tensor
from vocoloco.gpu.runtime.variants import Variants
from vocoloco.types.arrays import ceil_div

Result = TypeVar("Result")
Grid = tuple[int, int, int]
Argument = Tensor | Buffer | int | float | None


class Dispatch(NamedTuple):
    kernel: Kernel
    grid: Grid
    buffers: list[Buffer]
    params: bytes
    work: float  # roughly in arithmetic operations, to cut the plan into submits


@dataclass
class Recording:
    variants: Variants
    upload: Callable[[np.ndarray], Tensor]
    dispatches: list[Dispatch] = field(default_factory=list)
    tables: dict[Hashable, Tensor] = field(default_factory=dict)

    def collect(self, network: Callable[[], Result]) -> Result:
        context = copy_context()
        context.run(_CURRENT.set, self)
        return context.run(network)


_CURRENT: ContextVar[Recording] = ContextVar("recording")
current = _CURRENT.get


def dispatch(kernel: Kernel, grid: Grid, work: float, /, **arguments: Argument) -> None:
    """Matches arguments to the kernel's bindings and parameters by name.

    A tensor `x` also supplies the parameters `x_start` and `x_stride`.
    """
    given: dict[str, Any] = arguments
    buffers = [value.buffer if type(value := given[name]) is Tensor else value for name in kernel.buffers]
    numbers = [getattr(given[name], part) if part else given[name] for name, part in kernel.fields]
    current().dispatches.append(Dispatch(kernel, grid, buffers, kernel.layout.pack(*numbers), work))


def folded(count: int, across: int = 1) -> Grid:
    """A grid with `count` workgroups spread over y and z, since one axis holds only 65,535."""
    layers = ceil_div(count, MAX_WORKGROUPS)
    return across, ceil_div(count, layers), layers
