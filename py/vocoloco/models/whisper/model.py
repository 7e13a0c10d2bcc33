"""Transcribes one window of audio."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from vocoloco.audio import mel
from vocoloco.audio.clip import Audio
from vocoloco.audio.resample import resample
from vocoloco.audio.tape import Tape
from vocoloco.errors import InputError
from vocoloco.gpu import ops
from vocoloco.gpu.runtime import Workspace
from vocoloco.gpu.tensor import Tensor
from vocoloco.models.base import Transcriber
from vocoloco.models.listening import ListeningRequest
from vocoloco.models.whisper import checkpoint, network
from vocoloco.models.whisper.decoding import Rules, decode
from vocoloco.progress import OnFraction, ignore, portion
from vocoloco.text.bpe import Vocabulary
from vocoloco.text.languages import language_names, require_language
from vocoloco.transcript import Passage, TranscriptSegment
from vocoloco.weights.files import Part
from vocoloco.weights.resident import Weights

_CODES = (
    "af am as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fr gl gu ha haw he hi hr ht hu hy id is it "
    "ja ka kk km kn ko lb ln lo lt lv mi mk ml mn mr ms mt my nl nn no oc pa pl ps pt ro ru sa sd si sk sl sn so sq "
    "sr sv sw ta te tg th tk tr tt uk ur uz vi yi yo yue zh"
).split()
# Those that the shared table lacks, or knows by another name.
_OTHER_NAMES = {"ar": "Arabic", "fo": "Faroese", "jw": "Javanese", "la": "Latin", "mg": "Malagasy"} | {
    "ne": "Nepali",
    "pa": "Punjabi",
    "ps": "Pashto",
    "su": "Sundanese",
    "tl": "Tagalog",
}
# Whisper invents words for digital silence. This is 3 steps of 16-bit audio.
_SILENT_PEAK = 1e-4


@dataclass(frozen=True)
class Settings:
    config: network.Config
    rules: Rules
    vocabulary: Vocabulary


class Whisper(Transcriber):
    main_parts = (checkpoint.PART,)
    _settings: Settings | None = None

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return {code: language_names().get(code, code) for code in _CODES} | _OTHER_NAMES

    async def settings(self) -> Settings:
        self._settings = self._settings or Settings(
            await self.files.parse("config.json", network.Config.parse),
            await self.files.parse("generation_config.json", Rules.parse),
            await self.files.parse("tokenizer.json", Vocabulary),
        )
        return self._settings

    async def parts(self) -> list[Part]:
        return [checkpoint.part((await self.settings()).config)]

    @classmethod
    def translates(cls, name: str) -> bool:
        return False

    async def passages(self, tape: Tape, request: ListeningRequest, report: OnFraction) -> AsyncIterator[Passage]:
        if tape.duration > 30:
            raise InputError(f"Transcription takes clips of up to 30 s, and this one lasts {tape.duration:.1f} s.")
        audio = tape.excerpt(0, tape.duration)
        text, language = await self.services.recovering(partial(self._transcribe, audio, request.language, report))
        yield Passage((TranscriptSegment(0.0, round(tape.duration, 3), text),) if text else (), language, {})

    async def _transcribe(self, audio: Audio, language: str | None, report: OnFraction) -> tuple[str, str]:
        settings = await self.settings()
        # Only the large sizes know Cantonese.
        known = {code: name for code, name in self.languages().items() if code in settings.rules.language_ids}
        language = require_language(language, known, self.files.origin.name)
        if np.abs(audio.samples).max() < _SILENT_PEAK:
            return "", language or "und"

        w = await self.load(checkpoint.part(settings.config))
        with self.gpu.workspace(rounds=True) as space:
            memory = await listen(space, w, settings.config, audio, portion(report, 0, 0.8))
            ids, language = await decode(
                space, w, settings.config, settings.rules, memory, language, portion(report, 0.8, 1)
            )
        return settings.vocabulary.decode(ids).strip(), language


async def listen(
    space: Workspace, w: Weights, config: network.Config, audio: Audio, report: OnFraction = ignore
) -> list[Tensor]:
    """Encodes a window into what each decoder layer attends to."""
    spectrogram = mel.log_mel(resample(audio, mel.SAMPLE_RATE), 2 * config.audio_positions, config.mel_bins)
    return await space.run(
        lambda: network.cross_attention_memory(w, config, network.encode(w, config, ops.constant(spectrogram))), report
    )
