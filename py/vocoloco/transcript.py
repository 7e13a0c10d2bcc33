"""The result of transcribing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    word: str
    start: float
    end: float


@dataclass(frozen=True)
class TranscriptSegment:
    """Times are in seconds. `words` is empty where word times are not known."""

    start: float
    end: float
    text: str
    words: tuple[Word, ...] = ()


@dataclass(frozen=True)
class Transcript:
    """`language` is a code such as "en", or "und" for a silent recording."""

    text: str
    language: str
    duration: float
    segments: tuple[TranscriptSegment, ...]
