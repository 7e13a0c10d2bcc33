"""Runs the checks on one take."""

import math
from weakref import WeakKeyDictionary

from vocoloco.audio import levels
from vocoloco.audio.clip import Audio
from vocoloco.audio.pitch import median_pitch
from vocoloco.engine import AsyncEngine
from vocoloco.models.listening import ListeningRequest
from vocoloco.models.voice import Voice
from vocoloco.progress import OnProgress, ignore
from vocoloco.studio.checking.verdict import Fault, Verdict
from vocoloco.studio.checking.words import word_faults
from vocoloco.text.languages import guess_language
from vocoloco.text.script import Reading

# Wider than a lively sentence moves its speaker's median, and narrower than from most men to most women.
_PITCH_SEMITONES = 7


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
        faults = self._sound_faults(audio, spoken, voice)
        language = reading.language or guess_language(spoken)
        listener = await self._engine.transcriber(ListeningRequest(), transcriber)
        if language and language not in listener.languages():
            return Verdict(faults, is_transcribed=False)
        transcript = await self._engine.transcribe(audio, transcriber, ListeningRequest(language), on_progress)
        words = tuple(word for segment in transcript.segments for word in segment.words)
        if not words:
            return Verdict((Fault("no speech", 0, len(spoken), 0),))
        return Verdict((*word_faults(spoken, words, reading, audio), *faults), words)

    def _sound_faults(self, audio: Audio, spoken: str, voice: Voice | None) -> tuple[Fault, ...]:
        if levels.is_steady(levels.frame_levels(audio)):
            return (Fault("no speech", 0, len(spoken), 0),)
        faults = []
        if levels.ends_abruptly(audio):
            faults.append(Fault("cut off", len(spoken), len(spoken), max(0, audio.duration - 1)))
        if voice and voice not in self._pitches:
            self._pitches[voice] = median_pitch(voice.clip)
        usual = self._pitches[voice] if voice else None
        if usual and (pitch := median_pitch(audio)) and abs(12 * math.log2(pitch / usual)) > _PITCH_SEMITONES:
            faults.append(Fault("pitch", 0, 0, 0))
        return tuple(faults)
