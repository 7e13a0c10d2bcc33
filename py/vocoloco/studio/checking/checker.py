"""Runs the checks on takes. docs/reference/accuracy.md has their measured rates."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from vocoloco.audio import levels
from vocoloco.audio.pitch import median_pitch
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.checking.echo import find_echo
from vocoloco.studio.checking.hearing import Hearing, hear
from vocoloco.studio.checking.verdict import Fault, Verdict
from vocoloco.studio.checking.words import Script
from vocoloco.text.languages.codes import broader_language
from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.languages.writing import is_unspaced
from vocoloco.text.pronunciations.overrides import without_overrides
from vocoloco.text.script import Reading
from vocoloco.types.audio import Audio
from vocoloco.types.progress import OnProgress, ignore
from vocoloco.types.transcript import Slips, Word
from vocoloco.types.voice import Voice

# A finished take has faded by 33 dB or more, and one that is cut inside a word seldom by this much.
_FADE_DB = 28
# Wider than a lively sentence moves its speaker's median, and narrower than from most men to most women.
_PITCH_SEMITONES = 7
# Even when Whisper does not write a doubled word again, it considers that far more than it does in clean speech.
_REPEAT_LOG_PROBABILITY = -6.5
# Where it supplies a word, it considers going straight on to the next. In clean speech that stays under about -4.
_SKIP_LOG_PROBABILITY = -3.5
# Even a quick "the" is timed at 0.06 s.
_NO_TIME_SECONDS = 0.05


@dataclass(frozen=True)
class Recorded:
    """A take, with what it should say, and in which voice."""

    audio: Audio
    spoken: str
    reading: Reading
    voice: Voice | None = None

    @property
    def language(self) -> str | None:
        return broader_language(self.reading.language or guess_language(without_overrides(self.spoken)))

    @property
    def is_blank(self) -> bool:
        return levels.is_steady(levels.frame_levels(self.audio))


class Checker:
    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._pitches: WeakKeyDictionary[Voice, float | None] = WeakKeyDictionary()

    async def check(
        self, takes: Sequence[Recorded], transcriber: str | None = None, on_progress: OnProgress = ignore
    ) -> list[Verdict]:
        known = (await self._engine.transcriber(TranscriptionRequest(), transcriber)).languages()
        hearings: dict[int, Hearing] = {}
        groups: dict[str | int, list[int]] = defaultdict(list)
        for index, take in enumerate(takes):
            if take.is_blank:
                hearings[index] = Hearing()
            elif take.language is None or take.language in known:
                groups[take.language or index].append(index)
        for indices in groups.values():
            audio, language = [takes[index].audio for index in indices], takes[indices[0]].language
            hearings |= zip(indices, await hear(self._engine, audio, language, transcriber, on_progress), strict=True)
        return [self._verdict(take, hearings.get(index)) for index, take in enumerate(takes)]

    def _verdict(self, take: Recorded, heard: Hearing | None) -> Verdict:
        """Without a hearing, only the sound is checked."""
        audio, end = take.audio, len(take.spoken)
        if heard and not heard.words:
            return Verdict((Fault("no speech", 0, end, 0),))
        words, weighed = (heard.words, list(zip(heard.slips, heard.words, strict=True))) if heard else ([], [])
        script = Script(take.spoken, words, take.reading, audio.duration)
        faults = script.faults() if heard else []
        faults = faults or _doublings(script, audio, weighed) or _supplied(script, weighed)
        if levels.ends_abruptly(audio, _FADE_DB) or levels.ends_after_vowel(audio):
            faults.append(Fault("cut off", end, end, max(0, audio.duration - 1)))
        if take.voice and self._is_off_pitch(audio, take.voice):
            faults.append(Fault("pitch", 0, 0, 0))
        return Verdict(tuple(faults), tuple(words), heard is not None)

    def _is_off_pitch(self, audio: Audio, voice: Voice) -> bool:
        if voice not in self._pitches:
            self._pitches[voice] = median_pitch(voice.clip)
        usual, pitch = self._pitches[voice], median_pitch(audio)
        return bool(usual and pitch and abs(12 * math.log2(pitch / usual)) > _PITCH_SEMITONES)


def _doublings(script: Script, audio: Audio, weighed: list[tuple[Slips, Word]]) -> list[Fault]:
    if (at := find_echo(audio)) is not None:
        return [script.near("doubled", at)]
    doubled = (word for slips, word in weighed if slips.repeat > _REPEAT_LOG_PROBABILITY)
    suspects = [script.near("doubled", word.start, word.word) for word in doubled]
    return [fault for fault in suspects if not script.repeats(fault)]


def _supplied(script: Script, weighed: list[tuple[Slips, Word]]) -> list[Fault]:
    """Whisper supplies a word that the grammar calls for. It doubts it, or finds no sound to time a first one by."""
    return [
        script.near("missing", word.start, word.word)
        for index, (slips, word) in enumerate(weighed)
        if not is_unspaced(word.word.strip()[0])
        and (slips.skip > _SKIP_LOG_PROBABILITY if index else word.end <= _NO_TIME_SECONDS)
    ]
