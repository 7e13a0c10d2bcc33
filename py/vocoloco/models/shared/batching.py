"""Speaks several segments in one pass, as many as the device's memory and speed allow."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from vocoloco.models.shared.contracts import Speech, SpeechModel
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.script import Segment
from vocoloco.types.progress import OnFraction, boundaries, portion

Prepared = TypeVar("Prepared")


class Batches(Generic[Prepared]):
    """`prepare` turns a segment's text into what the network reads, and does so while the GPU speaks earlier ones."""

    def __init__(
        self,
        model: SpeechModel,
        request: SpeechRequest,
        segments: list[Segment],
        prepare: Callable[[int], Awaitable[Prepared]],
    ) -> None:
        self._model, self._request, self._segments, self._prepare = model, request, segments, prepare
        self._prepared: dict[int, Prepared] = {}
        self._ahead: asyncio.Future[None] | None = None

    async def spoken(
        self,
        speak: Callable[[range, Sequence[Prepared], OnFraction], Awaitable[list[Speech]]],
        report: OnFraction,
        alone: int,
    ) -> AsyncIterator[Speech]:
        """The first `alone` segments go by themselves, so that sound starts at once. Batches then double."""
        segments, first = self._segments, 0
        shares = boundaries(len(segment.spoken) or 1 for segment in segments)

        async def speak_next() -> list[Speech]:
            """The batch is chosen afresh after a fault, which may have been a lack of memory."""
            allowed = max(1, first - alone + 1) if alone else len(segments)
            indices = range(first, first + self._model.batch_length(self._request, segments[first : first + allowed]))
            prepared = await self._take(indices)
            return await speak(indices, prepared, portion(report, shares[indices.start], shares[indices.stop]))

        try:
            while first < len(segments):
                for speech in await self._model.services.recovering(speak_next):
                    del self._prepared[first]
                    first += 1
                    yield speech
        finally:
            if self._ahead and not self._ahead.cancel() and not self._ahead.cancelled():
                self._ahead.exception()  # nobody is left to hear of a failure

    async def _take(self, indices: range) -> list[Prepared]:
        if self._ahead:
            await self._ahead
        await self._fill(indices)
        # This runs when the caller first waits for the GPU.
        following = range(indices.stop, min(indices.stop + 2 * len(indices), len(self._segments)))
        self._ahead = asyncio.ensure_future(self._fill(following))
        return [self._prepared[index] for index in indices]

    async def _fill(self, indices: range) -> None:
        for index in indices:
            if index not in self._prepared:
                self._prepared[index] = await self._prepare(index)
