"""Owns GPU buffers: counts their bytes, and keeps scratch buffers for reuse.

Whole buffers are pooled, not ranges of an arena, because one dispatch may not bind a buffer as both
read-only and writable, even at different offsets.
"""

from vocoloco.gpu.runtime.device import MAX_BINDING_BYTES, Device
from vocoloco.types.arrays import round_up
from vocoloco.types.errors import GpuError

_MAX_IDLE_BYTES = 320 << 20
# Short jobs cannot use a long one's buffers. Both kinds are kept only up to this, or the most that was needed at once.
_SCRATCH_BYTES = 256 << 20


class BufferPool:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._sizes: dict[int, int] = {}
        self._idle: list[int] = []
        self._lent_bytes = self._most_lent_bytes = 0
        self.target_bytes = 1_250_000_000  # idle buffers make way before the total passes this
        self.bytes_held = 0
        self.peak_bytes = 0

    def create(self, size: int) -> int:
        if size > MAX_BINDING_BYTES:
            raise GpuError(
                f"This job needs a GPU buffer of {size >> 20} MiB, and WebGPU guarantees "
                f"{MAX_BINDING_BYTES >> 20}. Use a shorter text or recording."
            )
        self._shed(self.bytes_held + size - self.target_bytes)
        handle = self._device.create_buffer(size)
        self._sizes[handle] = size
        self.bytes_held += size
        self.peak_bytes = max(self.peak_bytes, self.bytes_held)
        return handle

    def destroy(self, handle: int) -> None:
        self.bytes_held -= self._sizes.pop(handle)
        self._device.destroy(handle)

    def acquire(self, size: int) -> int:
        """A scratch buffer with stale contents."""
        handle = self.take_best_fit(self._idle, size, largest=2 * size + 256)
        if handle is None:
            handle = self._create_scratch(size)
        self._lent_bytes += self._sizes[handle]
        self._most_lent_bytes = max(self._most_lent_bytes, self._lent_bytes)
        return handle

    def release(self, handles: list[int]) -> None:
        self._idle += handles
        self._lent_bytes -= self._total(handles)
        self._shed(self._total(self._idle) - _MAX_IDLE_BYTES)

    def trim(self) -> None:
        """Destroys every idle buffer, and counts the peak afresh."""
        self._shed(self.bytes_held)
        self.peak_bytes, self._most_lent_bytes = self.bytes_held, self._lent_bytes

    def take_best_fit(self, handles: list[int], size: int, largest: int = MAX_BINDING_BYTES) -> int | None:
        """Removes and returns the smallest of `handles` that holds `size` bytes."""
        fitting = [handle for handle in handles if size <= self._sizes[handle] <= largest]
        best = min(fitting, key=self._sizes.__getitem__, default=None)
        if best is not None:
            handles.remove(best)
        return best

    def _create_scratch(self, size: int) -> int:
        # The new buffer replaces one that was a little short, or segments of varying length would pile them up.
        outgrown = [handle for handle in self._idle if size < 2 * self._sizes[handle] < 2 * size]
        if outgrown:
            self._idle.remove(replaced := max(outgrown, key=self._sizes.__getitem__))
            self.destroy(replaced)
        # Sizes step by an eighth, so that a slightly longer text finds its buffers ready.
        size = round_up(size, max(256, 1 << (size.bit_length() - 4)))
        self._shed(self._lent_bytes + self._total(self._idle) + size - max(_SCRATCH_BYTES, self._most_lent_bytes))
        return self.create(size)

    def _total(self, handles: list[int]) -> int:
        return sum(self._sizes[handle] for handle in handles)

    def _shed(self, excess: int) -> None:
        """Destroys the buffers that have been idle longest."""
        while excess > 0 and self._idle:
            excess -= self._sizes[self._idle[0]]
            self.destroy(self._idle.pop(0))
