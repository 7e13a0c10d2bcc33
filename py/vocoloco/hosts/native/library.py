"""`vocoloco.Engine`: the engine for plain Python programs."""

import asyncio
import os
import threading
import weakref
from collections.abc import Coroutine
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from vocoloco.arrays import Ints, as_codes
from vocoloco.audio.clip import Audio, mix_down
from vocoloco.cloning import MAX_RECORDING_SECONDS
from vocoloco.engine import AsyncEngine
from vocoloco.errors import InputError
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.listening import ListeningRequest
from vocoloco.models.request import Quality, SpeechRequest
from vocoloco.models.voice import Voice
from vocoloco.progress import OnProgress, ignore
from vocoloco.transcript import Transcript

PathLike = str | os.PathLike[str]
Result = TypeVar("Result")


class Engine:
    """Speaks, clones and transcribes on this machine's GPU. docs/reference.md describes every option.

    A `model` is a name or a folder. Models are downloaded on first use and then stay loaded. Calls
    block, may come from any thread, and run one at a time. They raise `VocoLocoError`.
    """

    def __init__(self, *, models_dir: PathLike | None = None) -> None:
        self._engine = AsyncEngine(NativeHost(models_dir))
        # A loop of its own, so that calls also work where one is already running, as in a notebook.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=_run_until_stopped, args=[self._loop], name="vocoloco", daemon=True).start()
        weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop)

    def speak(
        self,
        text: str,
        *,
        model: PathLike | None = None,
        language: str | None = None,
        voice: Voice | None = None,
        instruct: str | None = None,
        speed: float | None = None,
        duration: float | None = None,
        seed: int | None = None,
        quality: Quality = "balanced",
        steps: int | None = None,
        guidance_scale: float | None = None,
        position_temperature: float | None = None,
        class_temperature: float | None = None,
        raw: bool = False,
        on_progress: OnProgress = ignore,
    ) -> Audio:
        """Uses the starter voice, unless the options call for OmniVoice."""
        request = SpeechRequest(
            text=text,
            language=language,
            voice=voice,
            instruct=instruct,
            speed=speed,
            duration=duration,
            seed=seed,
            quality=quality,
            steps=steps,
            guidance_scale=guidance_scale,
            position_temperature=position_temperature,
            class_temperature=class_temperature,
            raw=raw,
        )
        return self._wait(self._engine.speak(request, _name(model), on_progress))

    def clone(
        self,
        audio: Audio | PathLike,
        *,
        text: str | None = None,
        model: PathLike | None = None,
        transcriber: PathLike | None = None,
        raw: bool = False,
        on_progress: OnProgress = ignore,
    ) -> Voice:
        """Makes a voice from 3 to 10 s of speech. Without `text`, the `transcriber` writes it."""
        return self._wait(
            self._engine.clone(_recording(audio), text, _name(model), _name(transcriber), raw, on_progress)
        )

    def transcribe(
        self,
        audio: Audio | PathLike,
        *,
        model: PathLike | None = None,
        language: str | None = None,
        on_progress: OnProgress = ignore,
    ) -> Transcript:
        """Takes up to 30 s. The language is detected unless it is given."""
        return self._wait(
            self._engine.transcribe(_recording(audio), _name(model), ListeningRequest(language), on_progress)
        )

    def tokenize(self, text: str, *, model: PathLike | None = None) -> list[int]:
        """The ids of OmniVoice's text tokenizer."""
        return self._wait(self._engine.tokenize(text, _name(model)))

    def encode_audio(
        self, audio: Audio | PathLike, *, model: PathLike | None = None, on_progress: OnProgress = ignore
    ) -> Ints:
        """The codec's codes, [codebooks, frames], for up to 20 s of audio."""
        return self._wait(self._engine.encode_audio(_recording(audio), _name(model), on_progress))

    def decode_audio(
        self, codes: ArrayLike, *, model: PathLike | None = None, on_progress: OnProgress = ignore
    ) -> Audio:
        """The audio for codes of [codebooks, frames]."""
        return self._wait(self._engine.decode_audio(as_codes(codes), _name(model), on_progress))

    def _wait(self, job: Coroutine[object, object, Result]) -> Result:
        future = asyncio.run_coroutine_threadsafe(job, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C, the job must not run on


def _run_until_stopped(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


def _name(model: PathLike | None) -> str | None:
    return os.path.abspath(model) if isinstance(model, os.PathLike) else model


def _recording(audio: Audio | PathLike) -> Audio:
    if not isinstance(audio, Audio):
        return read_audio(Path(audio), MAX_RECORDING_SECONDS)
    samples = np.asarray(audio.samples)
    if samples.ndim != 1 or samples.dtype.kind != "f":
        raise InputError(f"The samples are {samples.dtype} of shape {samples.shape}. Give one channel of floats.")
    return mix_down(samples.astype(np.float32)[None], audio.sample_rate)
