"""One call from the page: its attachment, its progress and its reply."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import js
import numpy as np

from vocoloco.engine.cloning import MAX_RECORDING_SECONDS
from vocoloco.hosts.browser.interop import to_javascript
from vocoloco.hosts.browser.media import read_audio
from vocoloco.studio.projects.records import to_json
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.progress import Progress

_PROGRESS_SECONDS = 0.1


@dataclass
class Job:
    id: int
    attachment: Any
    post: Callable[[object], None]
    _stage: str = ""
    _reported_at: float = 0.0

    def reply(self, **message: object) -> None:
        """With a `result` or an `error`, which end the call, or with `progress` or an `event`."""
        self.post(to_javascript({"id": self.id, **message}))

    def report(self, progress: Progress) -> None:
        is_news = progress.stage != self._stage or progress.done >= progress.total
        if is_news or time.monotonic() > self._reported_at + _PROGRESS_SECONDS:
            self._stage, self._reported_at = progress.stage, time.monotonic()
            self.reply(progress=vars(progress))

    def report_fraction(self, done: float) -> None:
        """For work that needs no model."""
        self.report(Progress("compute", "", done, 1))

    async def audio(self) -> Audio:
        """The attachment: a Blob, or an object with samples and a sample rate."""
        return await read_audio(self.attachment, MAX_RECORDING_SECONDS)


def audio_reply(audio: Audio) -> dict[str, object]:
    return {"samples": np.ascontiguousarray(audio.samples, np.float32).data, "sampleRate": audio.sample_rate}


def records_reply(value: object) -> object:
    """Dataclasses too. For thousands of values, JSON is many times faster than converting each."""
    return js.JSON.parse(to_json(value))


def require_known(options: dict[str, Any], known: set[str]) -> None:
    if unknown := options.keys() - known:
        raise InputError(f"Unknown option {min(unknown)!r}. Check its spelling against docs/reference.md.")
