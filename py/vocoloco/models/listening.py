"""What a caller asks a transcriber for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ListeningRequest:
    """docs/transcription.md describes the options. Times are in seconds from the start of the recording."""

    language: str | None = None
    # (start, stop, language): stretches in another language than the rest.
    language_ranges: tuple[tuple[float, float, str], ...] = ()
    # Names and terms, spelled as they should be written.
    prompt: str | None = None
    translate: bool = False
    # Without them, a segment spans a window and has no words.
    timestamps: bool = True
    # The first temperature to try.
    temperature: float = 0.0
    start: float = 0.0
    stop: float | None = None
    # The last passage's, to carry on after it.
    bookmark: Mapping[str, Any] | None = None

    def named_languages(self) -> list[str]:
        return [language for language in (self.language, *(span[2] for span in self.language_ranges)) if language]
