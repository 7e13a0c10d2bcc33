"""Whisper as the engine sees it. transcribe.py has the loop over a recording."""

from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from vocoloco.audio.pcm_file import PcmFile
from vocoloco.models import speech_detector
from vocoloco.models.shared.contracts import Transcriber
from vocoloco.models.shared.speech_finder import SpeechFinder
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.models.whisper import checkpoint, languages, network
from vocoloco.models.whisper.batch import Batch, slots_that_fit
from vocoloco.models.whisper.bookmark import Bookmark
from vocoloco.models.whisper.decoding import Decoders
from vocoloco.models.whisper.settings import Rules, Settings
from vocoloco.models.whisper.transcribe import Transcribing
from vocoloco.text.languages.codes import require_language
from vocoloco.text.tokenizers.bpe import Tokenizer
from vocoloco.types.arrays import Floats
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction
from vocoloco.types.transcript import Passage
from vocoloco.weights.files import Part


class Whisper(Transcriber):
    model_type = "whisper"
    main_parts = (checkpoint.PART,)
    _settings: Settings | None = None
    _batch: Batch | None = None

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return languages.names()

    @classmethod
    def translates(cls, name: str) -> bool:
        return "turbo" not in name.lower()

    async def settings(self) -> Settings:
        self._settings = self._settings or Settings(
            await self.files.parse("config.json", network.Config.parse),
            await self.files.parse("generation_config.json", Rules.parse),
            await self.files.parse("tokenizer.json", Tokenizer),
        )
        return self._settings

    async def parts(self) -> list[Part]:
        return [checkpoint.part((await self.settings()).config)]

    async def passages(
        self, recording: PcmFile, request: TranscriptionRequest, report: OnFraction
    ) -> AsyncGenerator[Passage]:
        bookmark = Bookmark.parse(request.bookmark) if request.bookmark else Bookmark(0.0)
        await recording.reach(request.start + 1)
        if request.start and request.start >= recording.duration:
            raise InputError(f"The recording ends at {recording.duration:.1f} s. Start before that.")
        finder = SpeechFinder(recording, self._detect if request.detects_speech else None)
        job = Transcribing(finder, self._checked(request, await self.settings()), self.decoders, report)
        bookmark = replace(bookmark, position=max(bookmark.position, round(float(request.start), 3)))
        async with aclosing(job.passages(self.services, bookmark)) as passages:
            async for passage in passages:
                yield passage

    @asynccontextmanager
    async def decoders(self, windows: int) -> AsyncIterator[Decoders]:
        """One for each window, if the GPU has room."""
        settings = await self.settings()
        w, slots = await self.load(checkpoint.part(settings.config)), slots_that_fit(self.gpu, settings.config)
        with self.gpu.workspace(rounds=True) as space:
            self._batch = Batch(self.gpu, space, w, settings, min(slots, windows))
            try:
                yield Decoders(self._batch)
            finally:
                self._batch = None

    async def _detect(self, stretches: Sequence[Floats]) -> list[Floats]:
        """It takes its turn on the GPU with the windows that are being heard."""
        detect = partial(speech_detector(self.services).chances, stretches)
        if self._batch:
            async with self._batch.turn():
                return await detect()
        return await self.services.recovering(detect)

    def _checked(self, request: TranscriptionRequest, settings: Settings) -> TranscriptionRequest:
        """What only the model's own files can tell. The languages become codes."""
        name = self.name
        # Turbo under another name: its decoder was cut down, and trained again without translation.
        if request.translate and settings.config.decoder_layers < settings.config.encoder_layers:
            raise InputError(f"{name} was not trained to translate. Use whisper-base or whisper-small.")
        # Only the large sizes know Cantonese.
        known = {code: title for code, title in self.languages().items() if code in settings.rules.language_ids}
        ranges: Any = [(*span[:2], require_language(span[2], known, name)) for span in request.language_ranges]
        return replace(request, language=require_language(request.language, known, name), language_ranges=ranges)


MODEL = Whisper
