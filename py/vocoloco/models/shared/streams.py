"""Results that come one by one from work on the GPU: several at a time, and across its faults."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from typing import TypeVar

from vocoloco.models.shared.contracts import Services

Item = TypeVar("Item")

# While the first job is slow, later ones go on until this many times the width are waiting behind it.
_MOST_AHEAD = 4


async def resumed(services: Services, start: Callable[[], AsyncGenerator[Item]]) -> AsyncGenerator[Item]:
    """After a GPU fault, `start` is called again, and must go on after the last item that was given out."""
    running: AsyncGenerator[Item] | None = None

    async def next_item() -> Item | None:
        nonlocal running
        items, running = running or start(), None
        item, running = await anext(items, None), items
        return item

    try:
        while item := await services.recovering(next_item):
            yield item
    finally:
        if running:
            await running.aclose()


async def in_order(jobs: AsyncIterator[Awaitable[Item]], width: Callable[[], int]) -> AsyncGenerator[Item]:
    """Runs `width` jobs at a time, and starts another whenever one ends."""
    started: deque[asyncio.Future[Item]] = deque()
    try:
        while True:
            running = [task for task in started if not task.done()]
            if started and started[0].done():
                yield started.popleft().result()
            elif len(running) < width() and len(started) < _MOST_AHEAD * width() and (job := await anext(jobs, None)):
                started.append(asyncio.ensure_future(job))
            elif running:
                await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            elif not started:
                return
    finally:
        for task in started:
            task.cancel()
        await asyncio.gather(*started, return_exceptions=True)


@asynccontextmanager
async def read_ahead(items: AsyncGenerator[Item]) -> AsyncIterator[AsyncGenerator[Item]]:
    """Draws the items in the background, and keeps them until they are wanted. A failure waits its turn too."""
    drawn: asyncio.Queue[Item | None] = asyncio.Queue()

    async def draw() -> None:
        async with aclosing(items):
            async for item in items:
                drawn.put_nowait(item)

    async def kept() -> AsyncGenerator[Item]:
        while item := await drawn.get():
            yield item
        await drawing

    drawing = asyncio.create_task(draw())
    drawing.add_done_callback(lambda _: drawn.put_nowait(None))
    try:
        yield kept()
    finally:
        drawing.cancel()
        await asyncio.gather(drawing, return_exceptions=True)
