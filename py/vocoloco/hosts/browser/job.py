"""One call from the page: its attachment, its progress and its reply."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from vocoloco.audio.clip import Audio
from vocoloco.engine import MAX_RECORDING_SECONDS
from vocoloco.hosts.browser.interop import to_javascript
from vocoloco.hosts.browser.media import read_audio
from vocoloco.progress import Progress

_PROGRESS_SECONDS = 0.1


@dataclass
class Job:
    id: int
    attachment: Any
    post: Callable[[object], None]
    _stage: str = ""
    _reported_at: float = 0.0

    def reply(self, **message: object) -> None:
        self.post(to_javascript({"id": self.id, **message}))

    def report(self, progress: Progress) -> None:
        is_news = progress.stage != self._stage or progress.done >= progress.total
        if is_news or time.monotonic() > self._reported_at + _PROGRESS_SECONDS:
            self._stage, self._reported_at = progress.stage, time.monotonic()
            self.reply(progress=vars(progress))

    async def audio(self) -> Audio:
        """The attachment: a Blob, or an object with samples and a sample rate."""
        return await read_audio(self.attachment, MAX_RECORDING_SECONDS)
