"""One call from the page: its attachment, its progress and its reply."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import Annotated, Any, TypedDict

import js
import numpy as np

from vocoloco.engine.cloning import MAX_RECORDING_SECONDS
from vocoloco.hosts.browser.interop import InTypeScript, to_javascript
from vocoloco.hosts.browser.media import read_audio
from vocoloco.types.audio import Audio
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
        self.post(_for_the_page({"id": self.id, **message}))

    def report(self, progress: Progress) -> None:
        is_news = progress.stage != self._stage or progress.done >= progress.total
        if is_news or time.monotonic() > self._reported_at + _PROGRESS_SECONDS:
            self._stage, self._reported_at = progress.stage, time.monotonic()
            self.reply(progress=progress)

    def report_fraction(self, done: float) -> None:
        """For work that needs no model."""
        self.report(Progress("compute", "", done, 1))

    async def audio(self) -> Audio:
        """The attachment: a Blob, or an object with samples and a sample rate."""
        return await read_audio(self.attachment, MAX_RECORDING_SECONDS)


@dataclass(frozen=True)
class Attachment:
    """Annotates a call's Job with what the page sends beside the options, because JSON cannot carry it."""

    typescript: str
    is_optional: bool = False


@dataclass(frozen=True)
class Events:
    """Annotates a call's Job with the type of its events."""

    kind: type


FileJob = Annotated[Job, Attachment("File")]
RecordingJob = Annotated[Job, Attachment("Public.Recording")]


class AudioReply(TypedDict):
    samples: Annotated[memoryview, InTypeScript("Float32Array<ArrayBuffer>")]
    sampleRate: int


def audio_reply(audio: Audio) -> AudioReply:
    return {"samples": np.ascontiguousarray(audio.samples, np.float32).data, "sampleRate": audio.sample_rate}


def _for_the_page(message: dict[str, object]) -> object:
    """By way of JSON unless it holds samples or a file: for thousands of values, that is many times faster."""
    try:
        text = json.dumps(message, ensure_ascii=False, allow_nan=False, default=_fields)
    except (TypeError, ValueError):
        return to_javascript(message)
    return js.JSON.parse(text)


def _fields(record: object) -> dict[str, object]:
    if not is_dataclass(record):
        raise TypeError("JSON cannot carry it")
    return vars(record)
