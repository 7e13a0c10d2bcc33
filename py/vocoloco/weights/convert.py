"""Fetches and converts the blocks that a pack lacks, a few megabytes at a time."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable

from vocoloco.arrays import Bytes, Floats
from vocoloco.weights.header import Span
from vocoloco.weights.layout import Layout
from vocoloco.weights.origin import OnBytes
from vocoloco.weights.pack import Index
from vocoloco.weights.store import StoredFile

ReadRange = Callable[[int, int, OnBytes], Awaitable[Bytes]]

# The hub limits requests, not bytes, so neighbouring tensors travel together.
_BATCH_BYTES = 16 << 20
_MAX_GAP_BYTES = 64 << 10


async def convert(layout: Layout, read: ReadRange, file: StoredFile, report: Callable[[int, int], None]) -> Index:
    """`report` hears how many of the checkpoint's bytes have been read, and of how many."""
    pieces = sorted(layout.pieces, key=lambda piece: max(piece.spans))
    index = Index(layout.shapes, [piece.block for piece in pieces])
    missing = [piece for piece in pieces if not index.holds(file, piece.block)]

    reader = _BatchReader([span for piece in missing for span in piece.spans], read, report)
    try:
        for piece in missing:
            index.write(file, piece.block, piece.convert(*[await reader.take(span) for span in piece.spans]))
    finally:
        reader.close()
    return index


class _BatchReader:
    """Reads spans in file order, one batch ahead, and forgets each span once it has been taken."""

    def __init__(self, spans: list[Span], read: ReadRange, report: Callable[[int, int], None]) -> None:
        self._read = read
        self._report = report
        self._uses = Counter(spans)
        self._arrived: dict[Span, bytes] = {}
        batches = _batches(sorted(self._uses))
        self._done, self._total = 0, sum(batch[-1].stop - batch[0].start for batch in batches)
        self._waiting = iter(batches)
        self._ahead = asyncio.ensure_future(self._read_next())

    async def take(self, span: Span) -> Floats:
        while span not in self._arrived:
            self._arrived |= await self._ahead
            self._ahead = asyncio.ensure_future(self._read_next())
            await asyncio.sleep(0)  # sends the next request before converting begins
        self._uses[span] -= 1
        return span.decode(self._arrived[span] if self._uses[span] else self._arrived.pop(span))

    def close(self) -> None:
        if not self._ahead.cancel() and not self._ahead.cancelled():
            self._ahead.exception()  # nobody is left to hear of a failed read-ahead

    async def _read_next(self) -> dict[Span, bytes]:
        batch = next(self._waiting, None)
        if batch is None:
            return {}
        start = batch[0].start
        data = memoryview(await self._read(start, max(span.stop for span in batch), self._count))
        return {span: bytes(data[span.start - start : span.stop - start]) for span in batch}

    def _count(self, byte_count: int) -> None:
        self._done += byte_count
        self._report(self._done, self._total)


def _batches(spans: list[Span]) -> list[list[Span]]:
    batches: list[list[Span]] = []
    for span in spans:
        last = batches[-1] if batches else None
        if last and span.start - last[-1].stop <= _MAX_GAP_BYTES and span.stop - last[0].start <= _BATCH_BYTES:
            last.append(span)
        else:
            batches.append([span])
    return batches
