"""The result of transcribing. Times are in seconds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

# Han, kana and their full-width punctuation. Korean has spaces.
CJK = "\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff"
_CJK_CHARACTER = re.compile(f"[{CJK}]")


@dataclass(frozen=True)
class Word:
    """`word` has its punctuation, and a space before it where the text has one. `probability` is from 0 to 1."""

    word: str
    start: float
    end: float
    probability: float = 1.0


@dataclass(frozen=True)
class TranscriptSegment:
    """`words` is empty where word times were not asked for. Otherwise, joined and stripped, they are `text`.

    `speaker` is empty unless speakers were told apart.
    """

    start: float
    end: float
    text: str
    words: tuple[Word, ...] = ()
    speaker: str = ""

    @staticmethod
    def of(words: Sequence[Word], speaker: str = "") -> "TranscriptSegment":
        text = "".join(word.word for word in words).strip()
        return TranscriptSegment(words[0].start, words[-1].end, text, tuple(words), speaker)


class Turn(NamedTuple):
    """A stretch in which one speaker is heard. Only the sameness of their numbers means anything."""

    start: float
    end: float
    speaker: int


@dataclass(frozen=True)
class Notice:
    """What the reader should know about a stretch of the recording."""

    start: float
    end: float
    message: str


@dataclass(frozen=True)
class Slips:
    """The log-probabilities that a word is said again at once, and that the next word comes in its place."""

    repeat: float
    skip: float


@dataclass(frozen=True)
class Evidence:
    """How one window was decoded, in the terms of OpenAI's verbose format. `tokens` has a list for each segment."""

    start: float = 0.0
    tokens: tuple[tuple[int, ...], ...] = ()
    temperature: float = 0.0
    avg_logprob: float = 0.0
    compression_ratio: float = 0.0
    no_speech_prob: float = 0.0
    # Ours, for each word, if it was asked for.
    slips: tuple[Slips, ...] = ()


@dataclass(frozen=True)
class Passage:
    """What one window added. `language` is the recording's main one, and `bookmark` is JSON."""

    segments: tuple[TranscriptSegment, ...]
    language: str
    bookmark: Mapping[str, Any]
    notices: tuple[Notice, ...] = ()
    evidence: Evidence = Evidence()


@dataclass(frozen=True)
class Transcript:
    """`language` is a code such as "en", or "und" for a silent recording."""

    text: str
    language: str
    duration: float
    segments: tuple[TranscriptSegment, ...]
    notices: tuple[Notice, ...] = ()

    @staticmethod
    def of(passages: Sequence[Passage], duration: float) -> "Transcript":
        segments = tuple(segment for passage in passages for segment in passage.segments)
        notices = merge_notices(notice for passage in passages for notice in passage.notices)
        text = join_texts(segment.text for segment in segments)
        return Transcript(text, passages[-1].language, round(duration, 3), segments, notices)


def join_texts(texts: Iterable[str]) -> str:
    """With a space between two, except in Chinese and Japanese."""
    parts: list[str] = []
    for text in filter(None, texts):
        # Whisper often ends a Chinese clause with an ASCII comma.
        before = parts[-1].rstrip(",.?!")[-1:] if parts else ""
        is_unspaced = _CJK_CHARACTER.match(before) and (_CJK_CHARACTER.match(text) or text[0].isdigit())
        parts.append(text if is_unspaced or not parts else f" {text}")
    return "".join(parts)


def merge_notices(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    """One notice for each run of windows that follow one another and have the same."""
    merged: list[Notice] = []
    for notice in notices:
        if merged and (merged[-1].message, merged[-1].end) == (notice.message, notice.start):
            merged[-1] = replace(merged[-1], end=notice.end)
        else:
            merged.append(notice)
    return tuple(merged)
