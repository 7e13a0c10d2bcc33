"""Prepares the next segment's text while the GPU speaks this one."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, Self, TypeVar

Prepared = TypeVar("Prepared")


class Lookahead(Generic[Prepared]):
    """Taking an item starts `prepare` on the next, which runs when the caller first waits for the GPU."""

    def __init__(self, prepare: Callable[[int], Awaitable[Prepared]], count: int) -> None:
        self._prepare = prepare
        self._count = count
        self._index = 0

    def __enter__(self) -> Self:
        self._next = asyncio.ensure_future(self._prepare(0))
        return self

    def __exit__(self, *_: object) -> None:
        if not self._next.cancel() and not self._next.cancelled():
            self._next.exception()  # nobody is left to hear of a failure

    async def take(self) -> Prepared:
        prepared = await self._next
        self._index += 1
        if self._index < self._count:
            self._next = asyncio.ensure_future(self._prepare(self._index))
        return prepared
