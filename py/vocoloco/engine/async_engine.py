"""Speak, clone and transcribe, on any host. `vocoloco.Engine` and web/vocoloco.js are thin layers over this."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from math import inf
from typing import Protocol, TypeVar

import numpy as np

from vocoloco.audio.pcm_file import SAMPLE_RATE, AudioStream, PcmFile
from vocoloco.audio.resample import resample_quickly
from vocoloco.engine.cloning import draft_voice, untranscribed_voice
from vocoloco.engine.cloning_trial import try_cloning
from vocoloco.engine.doctor import check_gpu
from vocoloco.engine.gpu_session import GpuSession
from vocoloco.engine.speakers.labelling import labelled
from vocoloco.engine.speakers.turns import find_turns
from vocoloco.gpu.runtime.device import Device
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.gpu.runtime.tensor import ShapeError
from vocoloco.models import FAMILIES, defaults, model_class, require_model_of_preset, speech_models
from vocoloco.models.shared.contracts import (
    Cloner,
    CodecCloner,
    Diagnosis,
    Model,
    SpeakerEmbedder,
    Speech,
    SpeechModel,
    Transcriber,
)
from vocoloco.models.shared.speech_request import SpeechRequest, require_text
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.storage.store import Store
from vocoloco.text.languages.codes import find_language, require_language
from vocoloco.text.script import Segment
from vocoloco.types.arrays import Floats, Ints
from vocoloco.types.audio import Audio
from vocoloco.types.errors import CheckpointError, GpuError, GpuMemoryError, InputError, VocoLocoError
from vocoloco.types.progress import OnFraction, OnProgress, Progress, ignore
from vocoloco.types.transcript import Passage, Transcript, TranscriptSegment, Turn
from vocoloco.types.voice import Voice
from vocoloco.weights import terms
from vocoloco.weights.catalogue import CATALOGUE, entry_named
from vocoloco.weights.files import ModelFiles
from vocoloco.weights.loaded import LoadedWeights
from vocoloco.weights.origin import Origin

Kind = TypeVar("Kind", bound=Model)

_READ_FIRST_SECONDS = 180

_PURPOSES: dict[type[Model], tuple[str, str]] = {
    SpeechModel: ("speak", defaults.SPEECH),
    Cloner: ("clone voices", defaults.CLONING),
    CodecCloner: ("turn audio into codes and back", defaults.CLONING),
    Transcriber: ("transcribe", defaults.TRANSCRIPTION),
    SpeakerEmbedder: ("tell speakers apart", defaults.SPEAKER_EMBEDDING),
}


class Host(Protocol):
    @property
    def store(self) -> Store: ...

    @property
    def is_small(self) -> bool:
        """Whether this is a phone, or has as little memory as one."""

    async def open_device(self) -> Device: ...

    async def locate(self, model: str) -> Origin:
        """Finds a model by its name or its folder, and downloads nothing."""

    async def read_asset(self, path: str) -> bytes:
        """A file under web/."""

    async def read_clip(self, path: str) -> Audio:
        """A short recording under web/."""


class AsyncEngine:
    """Runs one job at a time. Cancelling a call's task stops it between GPU submits, and leaves models loaded."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self._turn = asyncio.Lock()
        self._on_progress: OnProgress = ignore
        self._models: dict[str, Model] = {}
        self.gpu_session = GpuSession(host.open_device, host.store, is_frugal=host.is_small)
        self.read_asset = host.read_asset
        self.recovering = self.gpu_session.recovering

    @property
    def loaded_weights(self) -> LoadedWeights:
        return self.gpu_session.loaded_weights

    def forget_models(self) -> None:
        """Unloads them, and drops what is known of their stored files, which are about to change."""
        self.gpu_session.release_memory()
        self._models.clear()

    @asynccontextmanager
    async def whole_gpu(self) -> AsyncIterator[Gpu]:
        """Takes a job's turn, and unloads every model. What the caller does to the variants is undone."""
        async with self._turn:
            gpu = await self.gpu_session.open()
            self.gpu_session.release_memory()
            variants = gpu.variants
            try:
                yield gpu
            finally:
                gpu.variants = variants

    async def speech_model(self, request: SpeechRequest, name: str | None = None) -> SpeechModel:
        """The model that would speak, or why it would refuse the options. Nothing is downloaded."""
        model = await self.find(await self._implied_model(request) if name is None else name, SpeechModel)
        if unsupported := request.special_options() - model.controls():
            raise InputError(_lacking(model.name, min(unsupported), request))
        for option, value in request.model_options.items():
            model.options[option].require(value)
        if isinstance(model, Cloner) and model.needs_transcript and request.voice and not request.voice.text:
            raise InputError(f"{model.name} needs to know what a voice's clip says. Clone it with its text.")
        return model

    async def stream(
        self,
        request: SpeechRequest,
        model: str | None = None,
        on_progress: OnProgress = ignore,
        *,
        is_live: bool = True,
    ) -> AsyncGenerator[Audio]:
        """Speech and pauses as they are made. Like `passages`, it holds the engine's turn until it is closed."""
        require_text(request.text)
        chosen = await self.speech_model(request, model)
        segments = chosen.segments(request)
        make = chosen.live if is_live else chosen.stream
        async with self._job(chosen, on_progress) as report, aclosing(make(request, segments, report)) as pieces:
            async for audio in pieces:
                yield audio

    async def speak(self, request: SpeechRequest, model: str | None = None, on_progress: OnProgress = ignore) -> Audio:
        async with aclosing(self.stream(request, model, on_progress, is_live=False)) as stream:
            pieces = [audio async for audio in stream]
        return Audio(np.concatenate([piece.samples for piece in pieces]), pieces[0].sample_rate)

    async def speak_segments(
        self, model: SpeechModel, request: SpeechRequest, segments: Sequence[Segment], on_progress: OnProgress = ignore
    ) -> list[Speech]:
        """Exactly as their spoken forms have them, and in as few passes as can be."""
        async with self._job(model, on_progress) as report:
            return [speech async for speech in model.clips(request, list(segments), report, starts_alone=False)]

    async def clone(
        self,
        audio: Audio,
        text: str | None = None,
        model: str | None = None,
        transcriber: str | None = None,
        raw: bool = False,
        on_progress: OnProgress = ignore,
    ) -> Voice:
        cloner = await self.find(model, Cloner)

        async def listen(clip: Audio) -> Transcript:
            async with self._job(cloner, on_progress):
                await cloner.parts()  # a refused download should not wait for the transcript
            return await self.transcribe(clip, transcriber, on_progress=on_progress)

        if not cloner.needs_transcript and (text == "" or (text is None and raw)):
            draft = untranscribed_voice(audio, raw=raw)
        else:
            draft = await draft_voice(audio, text, listen, raw=raw)
        voice = replace(draft, model=cloner.name)
        await self.encode_voice(voice, voice.model, on_progress, raw=raw)
        return voice

    async def encode_voice(
        self, voice: Voice, model: str | None = None, on_progress: OnProgress = ignore, *, raw: bool = False
    ) -> None:
        """Adds a model's codes to a voice, so that speaking with it needs no encoder."""
        cloner = await self.find(model, Cloner)
        async with self._job(cloner, on_progress) as report:
            await self.recovering(partial(cloner.voice_codes, voice, report, raw=raw))

    async def transcriber(self, request: TranscriptionRequest, model: str | None = None) -> Transcriber:
        """The model that would listen, or why it would refuse. Nothing is downloaded."""
        transcriber = await self.find(model, Transcriber)
        name = transcriber.name
        for language in request.named_languages():
            require_language(language, transcriber.languages(), name)
        if request.translate and not transcriber.translates(name):
            raise InputError(
                f"{name} was not trained to translate. Use one that was, such as {defaults.TRANSCRIPTION}."
            )
        return transcriber

    @asynccontextmanager
    async def reading(
        self,
        stream: AudioStream,
        recording: PcmFile,
        request: TranscriptionRequest,
        model: str | None = None,
        on_progress: OnProgress = ignore,
    ) -> AsyncIterator[None]:
        """Decodes a file while the block transcribes it. Bad options, and a file with no sound, are refused first."""
        name, has_begun = (await self.transcriber(request, model)).name, False

        def report(done: float) -> None:
            if not has_begun:
                on_progress(Progress("read", name, done, 1.0))

        async with recording.reading(stream, report):
            await recording.reach(request.start + _READ_FIRST_SECONDS)
            if request.speakers == "channels":
                recording.channels.turns()  # which refuses a recording that has none to tell apart
            elif request.speakers:
                await self.speaker_embedder(on_progress)  # a refused download should not wait for the transcript
            has_begun = True
            yield

    async def passages(
        self,
        recording: PcmFile,
        request: TranscriptionRequest,
        model: str | None = None,
        on_progress: OnProgress = ignore,
    ) -> AsyncGenerator[Passage]:
        """Holds the engine's turn until it ends, so close it: `async with aclosing(...)`."""
        transcriber = await self.transcriber(request, model)
        async with (
            self._job(transcriber, on_progress) as report,
            aclosing(transcriber.passages(recording, request, report)) as passages,
        ):
            async for passage in passages:
                yield passage

    async def transcribe(
        self,
        audio: Audio | PcmFile,
        model: str | None = None,
        request: TranscriptionRequest | None = None,
        on_progress: OnProgress = ignore,
        on_segment: Callable[[TranscriptSegment], object] = ignore,
    ) -> Transcript:
        recording = audio if isinstance(audio, PcmFile) else PcmFile.of(audio)
        request, heard = request or TranscriptionRequest(), []
        async with aclosing(self.passages(recording, request, model, on_progress)) as passages:
            async for passage in passages:
                heard.append(passage)
                for segment in passage.segments:
                    on_segment(segment)
        await recording.reach(inf)
        transcript = Transcript.of(heard, recording.duration)
        return await self.with_speakers(transcript, recording, request, on_progress)

    async def with_speakers(
        self, transcript: Transcript, recording: PcmFile, request: TranscriptionRequest, on_progress: OnProgress
    ) -> Transcript:
        """If the request asks for them."""
        if not (request.speakers and transcript.segments):
            return transcript
        turns = await self.speaker_turns(recording, request, on_progress)
        parts = labelled(transcript.segments, turns, is_exact=request.speakers == "channels")
        return replace(transcript, segments=tuple(segment for own in parts for segment in own))

    async def speaker_turns(
        self, recording: PcmFile, request: TranscriptionRequest, on_progress: OnProgress = ignore
    ) -> list[Turn]:
        if request.speakers == "channels":
            return recording.channels.turns()
        embedder, within = (
            await self.speaker_embedder(on_progress),
            (request.start, min(request.stop or inf, recording.duration)),
        )
        async with self._job(embedder, on_progress) as report:
            count = request.speakers if isinstance(request.speakers, int) else None
            return await find_turns(embedder, recording, within, count, report)

    async def embed_voice(self, audio: Audio) -> Floats:
        """Of windows that cover a short clip."""
        embedder, samples = await self.speaker_embedder(), resample_quickly(audio, SAMPLE_RATE)
        size = embedder.window_samples
        windows = [np.resize(samples[start:], size) for start in range(0, max(1, len(samples) - size), size // 2)]
        async with self._job(embedder, ignore):
            return await self.recovering(partial(embedder.embed, windows))

    async def speaker_embedder(self, on_progress: OnProgress = ignore) -> SpeakerEmbedder:
        """With its weights stored."""
        embedder = await self.find(None, SpeakerEmbedder)
        async with self._job(embedder, on_progress):
            await embedder.store()
        return embedder

    async def tokenize(self, text: str, model: str | None = None, on_progress: OnProgress = ignore) -> list[int]:
        require_text(text)
        cloner = await self.find(model, Cloner)
        async with self._job(cloner, on_progress, needs_gpu=False):
            return await cloner.tokenize(text)

    async def encode_audio(self, audio: Audio, model: str | None = None, on_progress: OnProgress = ignore) -> Ints:
        cloner = await self.find(model, CodecCloner)
        async with self._job(cloner, on_progress) as report:
            return await self.recovering(partial(cloner.encode_audio, audio, report))

    async def decode_audio(self, codes: Ints, model: str | None = None, on_progress: OnProgress = ignore) -> Audio:
        cloner = await self.find(model, CodecCloner)
        async with self._job(cloner, on_progress) as report:
            return await self.recovering(partial(cloner.decode_audio, codes, report))

    async def download(self, name: str, on_progress: OnProgress = ignore, *, cloning: bool = False) -> None:
        """Stores what a model's main job needs, and perhaps what cloning does. Cancelling it loses nothing."""
        model = self.model(await self.host.locate(name))
        async with self._job(model, on_progress):
            await model.store(every_part=cloning)

    async def accept_licence(self, name: str) -> None:
        await terms.accept(self.host.store, entry_named(name))

    async def store_whole(self, origin: Origin, on_progress: OnProgress = ignore) -> None:
        """Converts every part of a model, or none, for a source that will not be there later."""
        model = self.model(origin)
        try:
            async with self._job(model, on_progress, needs_gpu=False):
                await model.store(every_part=True)
        except BaseException:
            del self._models[origin.key]
            await self.host.store.remove(origin.key)
            raise

    async def doctor(self, model: str | None = None, on_progress: OnProgress = ignore) -> list[Diagnosis]:
        checked = None if model is None else self.model(await self.host.locate(model))
        async with self._turn:
            tuning = await self.gpu_session.tuning()
            checks = await self.recovering(lambda: check_gpu(self.loaded_weights.gpu, tuning))
        if checked:
            async with self._job(checked, on_progress) as report:
                checks += await self.recovering(partial(checked.check, report))
        if model and isinstance(checked, Cloner):
            checks += await try_cloning(self, model, on_progress)
        return checks

    async def find(self, name: str | None, kind: type[Kind]) -> Kind:
        """A model that can do what `kind` does. Without a name, the default one."""
        purpose, default = _PURPOSES[kind]
        default = self._fitting(default)
        model = self.model(await self.host.locate(default if name is None else name))
        if not isinstance(model, kind):
            raise InputError(f"{name} cannot {purpose}. Use a model that can, such as {default}.")
        return model

    def model(self, origin: Origin) -> Model:
        if origin.family not in FAMILIES:
            raise CheckpointError(
                f"{origin.name} holds a {origin.family!r} model. Use a folder of one of these: {', '.join(FAMILIES)}."
            )
        known = self._models.get(origin.key)
        if known is None or known.files.origin.fingerprint != origin.fingerprint:
            files = ModelFiles(origin, self.host.store, self._report)
            known = self._models[origin.key] = model_class(origin.family)(files, self)
        known.files.origin = origin  # its files may have been found in a better place since
        return known

    async def _implied_model(self, request: SpeechRequest) -> str:
        """The default model, unless the voice or the language calls for another."""
        if request.preset is not None:
            return require_model_of_preset(request.preset)
        if request.voice and request.voice.model:
            # A voice file travels, and the model that cloned it may not be here.
            with suppress(VocoLocoError):
                return (await self.find(self._fitting(request.voice.model), Cloner)).name
        languages = model_class(CATALOGUE[defaults.SPEECH].family).languages()
        is_foreign = bool(request.language) and find_language(str(request.language), languages) is None
        return self._fitting(defaults.CLONING if request.voice or request.instruct or is_foreign else defaults.SPEECH)

    def _fitting(self, name: str) -> str:
        entry = CATALOGUE.get(name)
        return entry.smaller if entry and self.host.is_small and not entry.fits_phone and entry.smaller else name

    def _report(self, progress: Progress) -> None:
        self._on_progress(progress)

    @asynccontextmanager
    async def _job(self, model: Model, on_progress: OnProgress, *, needs_gpu: bool = True) -> AsyncIterator[OnFraction]:
        name = model.name
        await terms.require_accepted(self.host.store, model.files.origin.entry)
        async with self._turn:
            self._on_progress = on_progress
            if needs_gpu:
                await self.gpu_session.tuning()  # a GPU that cannot do the job is found before any download
            try:
                yield lambda fraction: on_progress(Progress("compute", name, float(fraction), 1.0))
            except GpuMemoryError as error:
                smaller = CATALOGUE[name].smaller if name in CATALOGUE else None
                raise GpuError(
                    f"The GPU has too little memory for {name}, even by itself. "
                    f"Close other tabs and programs that use it, or try {smaller or 'a shorter text or clip'}."
                ) from error
            except ShapeError as error:
                raise CheckpointError(
                    f"The weights of {name} do not match its config ({error}). Use the publisher's own files."
                ) from error


def _lacking(model: str, option: str, request: SpeechRequest) -> str:
    able = next((name for name, kind in speech_models().items() if option in kind.controls()), None)
    if able is None:
        return f"Unknown option {option!r}. Leave it out."
    if option == "preset":
        return f"{model} has no preset voice {str(request.preset)[:60]!r}. Choose another voice, or use {able}."
    return f"{model} has no {option.replace('_', ' ')} option. Leave it out, or use {able}."
