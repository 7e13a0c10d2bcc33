"""One call from the page: its attachment, its progress and its reply."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import js
import numpy as np
import vocoloco_bridge as bridge

from vocoloco.audio.clip import Audio, mix_down
from vocoloco.engine import MAX_RECORDING_SECONDS
from vocoloco.errors import InputError
from vocoloco.hosts.browser.interop import to_javascript, translated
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
        given = self.attachment
        if js.Blob.prototype.isPrototypeOf(given):
            with translated(_unreadable):
                given = await bridge.decodeAudio(given, MAX_RECORDING_SECONDS)
        if not (
            js.Float32Array.prototype.isPrototypeOf(getattr(given, "samples", None)) and hasattr(given, "sampleRate")
        ):
            raise InputError("That is not a recording. Pass a Blob, or { samples, sampleRate } with a Float32Array.")
        interleaved = np.frombuffer(given.samples.to_bytes(), np.float32)
        return mix_down(interleaved.reshape(-1, getattr(given, "channels", 1)).T, int(given.sampleRate))


def _unreadable(error: Any) -> InputError:
    cause = str(error.message).rstrip(".")
    return InputError(
        f"That file is not audio that can be read ({cause}). Give a WAV, MP3, M4A, Ogg, FLAC or WebM file."
    )
