"""Runs the checks on one take. docs/reference/accuracy.md has their measured rates."""

import math
from contextlib import aclosing
from weakref import WeakKeyDictionary

from vocoloco.audio import levels
from vocoloco.audio.pcm_file import PcmFile
from vocoloco.audio.pitch import median_pitch
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.checking.echo import find_echo
from vocoloco.studio.checking.verdict import Fault, Verdict
from vocoloco.studio.checking.words import Script
from vocoloco.text.languages.codes import broader_language
from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.languages.writing import is_unspaced
from vocoloco.text.pronunciations.overrides import without_overrides
from vocoloco.text.script import Reading
from vocoloco.types.audio import Audio
from vocoloco.types.progress import OnProgress, ignore
from vocoloco.types.transcript import Passage, Word
from vocoloco.types.voice import Voice

# A finished take has faded by 33 dB or more, and one that is cut inside a word seldom by this much.
_FADE_DB = 28
# Wider than a lively sentence moves its speaker's median, and narrower than from most men to most women.
_PITCH_SEMITONES = 7
# Whisper tidies a doubled word away. After a stammer it is readier to write one.
_STAMMERS = {"en": "So so I went to to the the shop, and and then then she she said said that it was was closed."}
# Even when it does not write the word again, it considers that far more than it does in clean speech.
_REPEAT_LOG_PROBABILITY = -6.5
# Even a quick "the" is timed at 0.06 s.
_NO_TIME_SECONDS = 0.05


class Checker:
    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._pitches: WeakKeyDictionary[Voice, float | None] = WeakKeyDictionary()

    async def check(
        self,
        audio: Audio,
        spoken: str,
        reading: Reading,
        voice: Voice | None = None,
        transcriber: str | None = None,
        on_progress: OnProgress = ignore,
    ) -> Verdict:
        no_speech = Verdict((Fault("no speech", 0, len(spoken), 0),))
        if levels.is_steady(levels.frame_levels(audio)):
            return no_speech
        language = broader_language(reading.language or guess_language(without_overrides(spoken)))
        listener = await self._engine.transcriber(TranscriptionRequest(), transcriber)
        is_known = language is None or language in listener.languages()
        passages = await self._listen(audio, language, transcriber, on_progress) if is_known else []
        words = tuple(word for passage in passages for segment in passage.segments for word in segment.words)
        if is_known and not words:
            return no_speech

        script = Script(spoken, words, reading, audio.duration)
        faults = script.faults() if is_known else []
        if not faults:
            repeats = [chance for passage in passages for chance in passage.evidence.repeats]
            faults = _doublings(script, audio, list(zip(repeats, words, strict=True))) or _supplied(script, words)
        if levels.ends_abruptly(audio, _FADE_DB) or levels.ends_after_vowel(audio):
            faults.append(Fault("cut off", len(spoken), len(spoken), max(0, audio.duration - 1)))
        if voice and self._is_off_pitch(audio, voice):
            faults.append(Fault("pitch", 0, 0, 0))
        return Verdict(tuple(faults), words, is_known)

    async def _listen(
        self, audio: Audio, language: str | None, transcriber: str | None, on_progress: OnProgress
    ) -> list[Passage]:
        request = TranscriptionRequest(language, prompt=_STAMMERS.get(language or ""), weighs_repeats=True)
        async with aclosing(self._engine.passages(PcmFile.of(audio), request, transcriber, on_progress)) as passages:
            return [passage async for passage in passages]

    def _is_off_pitch(self, audio: Audio, voice: Voice) -> bool:
        if voice not in self._pitches:
            self._pitches[voice] = median_pitch(voice.clip)
        usual, pitch = self._pitches[voice], median_pitch(audio)
        return bool(usual and pitch and abs(12 * math.log2(pitch / usual)) > _PITCH_SEMITONES)


def _doublings(script: Script, audio: Audio, repeats: list[tuple[float, Word]]) -> list[Fault]:
    if (at := find_echo(audio)) is not None:
        return [script.near("doubled", at)]
    suspects = [
        script.near("doubled", word.start, word.word) for chance, word in repeats if chance > _REPEAT_LOG_PROBABILITY
    ]
    return [fault for fault in suspects if not script.repeats(fault)]


def _supplied(script: Script, words: tuple[Word, ...]) -> list[Fault]:
    """Whisper supplies a first word that the grammar calls for, and then finds no sound to time it by."""
    if not words or words[0].end > _NO_TIME_SECONDS or is_unspaced(words[0].word.strip()[0]):
        return []
    return [script.near("missing", 0)]
