"""Decides which intermediate results can take turns in one buffer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from vocoloco.gpu.runtime.tensor import Buffer


@dataclass(eq=False)
class BufferSlot:
    size: int = 0
    tenants: list[Buffer] = field(default_factory=list)


def share_slots(uses: Sequence[Sequence[Buffer]]) -> list[BufferSlot]:
    """Takes the buffers of each dispatch, and houses those without a handle. The largest slot comes first.

    A slot is free once its tenant's last reader has passed. It grows for a larger tenant, so an
    upsampling network needs no more slots than it has results alive at one time.
    """
    last_use = {buffer: index for index, buffers in enumerate(uses) for buffer in buffers if buffer.handle is None}
    slot_of: dict[Buffer, BufferSlot] = {}
    free: list[BufferSlot] = []
    for index, buffers in enumerate(uses):
        for buffer in buffers:
            if buffer in last_use and buffer not in slot_of:
                free.sort(key=lambda slot: slot.size)
                fitting = next((place for place, slot in enumerate(free) if slot.size >= buffer.size), -1)
                slot = slot_of[buffer] = free.pop(fitting) if free else BufferSlot()
                slot.size = max(slot.size, buffer.size)
                slot.tenants.append(buffer)
        free += [slot_of[buffer] for buffer in dict.fromkeys(buffers) if last_use.get(buffer) == index]
    return sorted(dict.fromkeys(slot_of.values()), key=lambda slot: -slot.size)
