"""What a caller asks a speech model for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, get_args

import numpy as np

from vocoloco.errors import InputError
from vocoloco.models.voice import Voice
from vocoloco.text.documents import MAX_CHARACTERS

Quality = Literal["best", "balanced", "fast"]

# For speech that is returned whole. A narration, which is written as it goes, takes a whole book.
MAX_TEXT_CHARACTERS = 20_000
MAX_SEGMENT_SECONDS = 20
# The lowest and highest value of each numeric option.
_RANGES = {
    "speed": (0.25, 4),
    "duration": (0.1, 1800),
    "seed": (0, 2**53),
    "steps": (1, 256),
    "guidance_scale": (0, 100),
    "position_temperature": (0, 100),
    "class_temperature": (0, 100),
    "temperature": (0, 100),
    "top_k": (1, 2**16),
    "top_p": (0.01, 1),
}
_WHOLE_NUMBERS = ("seed", "steps", "top_k")
_SPECIAL_OPTIONS = ("voice", "instruct", *(_RANGES.keys() - {"speed", "duration", "seed"}))


@dataclass(frozen=True)
class SpeechRequest:
    """docs/reference.md describes the options."""

    text: str
    language: str | None = None
    voice: Voice | None = None
    instruct: str | None = None
    speed: float | None = None
    duration: float | None = None
    seed: int | None = None
    quality: Quality = "balanced"
    steps: int | None = None
    guidance_scale: float | None = None
    position_temperature: float | None = None
    class_temperature: float | None = None
    temperature: float | None = None
    top_k: int | None = None
    top_p: float | None = None
    dictionary: Mapping[str, str] | None = None
    raw: bool = False

    def __post_init__(self) -> None:
        require_text(self.text, MAX_CHARACTERS)
        if not self.text.strip():
            raise InputError("The text is empty. Give some words to speak.")
        if self.quality not in get_args(Quality):
            raise InputError(f"Unknown quality {self.quality!r}. Choose best, balanced or fast.")
        if self.speed is not None and self.duration is not None:
            raise InputError("Speed and duration both set the pace. Give one of them.")
        if not isinstance(self.voice, Voice | None):
            raise InputError("That is not a cloned voice. Pass what clone() returned, or a loaded voice file.")
        if not isinstance(self.language, str | None) or not isinstance(self.instruct, str | None):
            raise InputError("The language and the voice design must be strings.")
        for name in _RANGES:
            require_number(name, getattr(self, name))

    def noise(self, index: int) -> "np.random.Generator":
        """Each segment has noise of its own, so that it comes out the same when it is made again by itself."""
        return np.random.default_rng(None if self.seed is None else int(self.seed) + index)

    def special_options(self) -> set[str]:
        """The options given that only some models have."""
        return {name for name in _SPECIAL_OPTIONS if getattr(self, name) not in (None, "")}


def require_number(name: str, value: object) -> None:
    """That a numeric option is in its range, if it is given."""
    lowest, highest = _RANGES[name]
    kind, noun = (Integral, "a whole number") if name in _WHOLE_NUMBERS else (Real, "a number")
    if value is not None and not (isinstance(value, kind) and lowest <= float(value) <= highest):
        raise InputError(f"The {name.replace('_', ' ')} is {value!r}. Give {noun} from {lowest} to {highest}.")


def require_text(text: object, limit: int = MAX_TEXT_CHARACTERS) -> None:
    if not isinstance(text, str):
        raise InputError(f"The text is a {type(text).__name__}. Give a string.")
    if len(text) > limit:
        raise InputError(f"The text has {len(text):,} characters. Give at most {limit:,} at a time.")
    if re.search("[\ud800-\udfff]", text):
        raise InputError("The text is not valid Unicode. Save it as UTF-8 and try again.")
