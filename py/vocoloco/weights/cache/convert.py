"""Fetches and converts the blocks that a pack lacks. Each is stored as soon as its values have arrived."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator

from vocoloco.storage.store import StoredFile
from vocoloco.types.arrays import Bytes, Floats
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.cache.pack import Index
from vocoloco.weights.origin import OnBytes, counting
from vocoloco.weights.readers.header import Span

# `Source.read` for one file.
ReadRange = Callable[[int, int, OnBytes, int], Awaitable[Bytes]]

# The hub limits requests, not bytes, so a request runs on across a gap this small.
_MAX_GAP_BYTES = 64 << 10
# Reading a local file never waits, so without a pause nothing could cancel a conversion.
_BYTES_BETWEEN_PAUSES = 1 << 20


def index_of(layout: Layout) -> Index:
    """Blocks are stored in the order in which the checkpoint completes them."""
    return Index(layout.shapes, [piece.block for piece in sorted(layout.pieces, key=lambda piece: max(piece.spans))])


async def convert(
    layout: Layout, index: Index, read: ReadRange, file: StoredFile, report: Callable[[int, int], None]
) -> None:
    """`report` hears how many of the checkpoint's bytes have been read, and of how many."""
    pieces = {piece.block: piece for piece in layout.pieces}
    missing = [pieces[block] for block in index.blocks if not index.holds(file, block)]
    reader = _SpanReader([span for piece in missing for span in piece.spans], read, report)
    unbroken = 0
    for piece in missing:
        index.write(file, piece.block, piece.convert(*[await reader.take(span) for span in piece.spans]))
        unbroken += piece.block.size
        if unbroken > _BYTES_BETWEEN_PAUSES:
            unbroken = 0
            await asyncio.sleep(0)


class _SpanReader:
    """Reads spans in file order, and forgets each once it has been taken."""

    def __init__(self, spans: list[Span], read: ReadRange, report: Callable[[int, int], None]) -> None:
        self._read = read
        self._uses = Counter(spans)
        self._arrived: dict[Span, Bytes] = {}
        reads = [
            (overlapping, run_stop)
            for run, run_stop in _runs(sorted(self._uses), _MAX_GAP_BYTES)
            for overlapping in _runs(run, -1)
        ]
        self._count = counting(report, sum(stop - group[0].start for (group, stop), _ in reads))
        self._waiting = iter(reads)

    async def take(self, span: Span) -> Floats:
        while span not in self._arrived:
            (group, stop), run_stop = next(self._waiting)
            start = group[0].start
            data = memoryview(await self._read(start, stop, self._count, run_stop))
            self._arrived |= {found: data[found.start - start : found.stop - start] for found in group}
        self._uses[span] -= 1
        return span.decode(self._arrived[span] if self._uses[span] else self._arrived.pop(span))


def _runs(spans: list[Span], max_gap: int) -> Iterator[tuple[list[Span], int]]:
    """Sorted spans in groups whose gaps are at most `max_gap`, each with where it stops."""
    run: list[Span] = []
    stop = 0
    for span in spans:
        if run and span.start - stop > max_gap:
            yield run, stop
            run = []
        run.append(span)
        stop = max(stop, span.stop)
    if run:
        yield run, stop
