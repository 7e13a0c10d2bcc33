"""What a caller asks a transcriber for."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any

from vocoloco.audio.pcm_file import MAX_HOURS
from vocoloco.models.shared.speech_request import require_text
from vocoloco.types.errors import InputError

MAX_SPEAKERS = 15


@dataclass(frozen=True)
class TranscriptionRequest:
    """docs/reference/whisper.md has the public options. Times are in seconds from the recording's start."""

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
    # Fills `Evidence.slips`, which takes about as long again as decoding.
    weighs_slips: bool = False
    # "auto", how many there are, or "channels" for one on each.
    speakers: int | str | None = None
    # Whether a detector keeps music and noise from the model. What is known to be speech needs none.
    detects_speech: bool = True
    # The last passage's, to carry on after it.
    bookmark: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.language, str | None):
            raise InputError(f"The language is {self.language!r}. Give a code such as en, or a name such as English.")
        require_text("" if self.prompt is None else self.prompt)
        for name in ("translate", "timestamps"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"The {name} option is {getattr(self, name)!r}. Give true or false.")
        if not _is_number(self.temperature, 1):
            raise InputError(f"The temperature is {self.temperature!r}. Give a number from 0 to 1.")
        _require_stretch(self.start, self.stop)
        is_count = type(self.speakers) is int and 1 <= self.speakers <= MAX_SPEAKERS
        if not is_count and self.speakers not in (None, "auto", "channels"):
            raise InputError(
                f"The speakers are {self.speakers!r}. Give auto, channels, or a number up to {MAX_SPEAKERS}."
            )
        if self.speakers and not self.timestamps:
            raise InputError("Speakers are told apart by the times of their words. Leave timestamps on.")
        if not isinstance(self.bookmark, Mapping | None):
            raise InputError("That is not a bookmark. Pass the last passage's, or none.")
        object.__setattr__(self, "language_ranges", _checked_ranges(self.language_ranges))

    def named_languages(self) -> list[str]:
        return [language for language in (self.language, *(span[2] for span in self.language_ranges)) if language]


def _is_number(value: object, highest: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not value < 0 and value <= highest


def _require_stretch(start: Any, stop: Any) -> None:
    for time in (start,) if stop is None else (start, stop):
        if not _is_number(time, MAX_HOURS * 3600):
            raise InputError(f"{time!r} is not a time in a recording. Give seconds from 0 to {MAX_HOURS * 3600:,}.")
    if stop is not None and stop <= start:
        raise InputError(f"The stretch from {start} to {stop} s is empty. Make it stop after it starts.")


def _checked_ranges(given: Any) -> tuple[tuple[float, float, str], ...]:
    """In order, and as tuples, where JSON has lists."""
    is_listed = isinstance(given, list | tuple) and all(isinstance(span, list | tuple) for span in given)
    if not is_listed or any(len(span) != 3 or span[1] is None or not isinstance(span[2], str) for span in given):
        raise InputError('The language ranges cannot be read. Give a list such as [[0, 10.5, "it"]].')
    for start, stop, _ in given:
        _require_stretch(start, stop)
    ranges = sorted((float(start), float(stop), language) for start, stop, language in given)
    for earlier, later in pairwise(ranges):
        if later[0] < earlier[1]:
            raise InputError(f"Two language ranges overlap at {later[0]:g} s. Give each moment one language.")
    return tuple(ranges)
