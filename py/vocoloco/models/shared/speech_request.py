"""What a caller asks a speech model for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np

from vocoloco.models.shared.options import Range, options_of
from vocoloco.text.documents import MAX_CHARACTERS
from vocoloco.text.languages.marks import require_few_marks
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.voice import Voice

Quality = Literal["best", "balanced", "fast"]

# For speech that is returned whole. A narration, which is written as it goes, takes a whole book.
MAX_TEXT_CHARACTERS = 20_000


@dataclass(frozen=True)
class SpeechRequest:
    """Its annotated fields are the options that any speech model may be given. `of` takes a model's own too."""

    text: str
    language: Annotated[str | None, "A code such as fr, a tag such as pt-BR, or an English name."] = None
    voice: Voice | None = None
    # The name of a voice that comes with a model, or a blend of such.
    preset: str | None = None
    instruct: Annotated[str | None, 'Designs a voice, as in "female, low pitch, british accent".'] = None
    speed: Annotated[float | None, Range(0.25, 4), "The pace, as a multiple of the voice's own."] = None
    duration: Annotated[
        float | None, Range(0.1, 1800), "The seconds to fill, pauses included, in place of a speed."
    ] = None
    seed: Annotated[int | None, Range(0, 2**53), "The same seed gives the same speech on the same GPU."] = None
    quality: Annotated[Quality, "How much work a model with steps does."] = "balanced"
    raw: Annotated[bool, "The bare model: no rewriting, splitting, trimming or levelling."] = False
    dictionary: Mapping[str, str] | None = None
    # Those of one model's own options that were given. The engine holds them to that model's declarations.
    model_options: Mapping[str, Any] = field(default_factory=dict)
    # In place of `seed`, for segments that each have their own.
    segment_seeds: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        require_text(self.text, MAX_CHARACTERS)
        if not self.text.strip():
            raise InputError("The text is empty. Give some words to speak.")
        if self.speed is not None and self.duration is not None:
            raise InputError("Speed and duration both set the pace. Give one of them.")
        if self.voice is not None and not (isinstance(self.voice, Voice) and isinstance(self.voice.clip, Audio)):
            raise InputError(
                "That is not a cloned voice. Pass what clone() returned, a loaded voice file or a preset's name."
            )
        for name, option in COMMON_OPTIONS.items():
            option.require(getattr(self, name))

    @staticmethod
    def of(text: str, voice: Voice | str | None = None, **options: Any) -> "SpeechRequest":
        """From options as a user gives them: all side by side, and a preset as the `voice`."""
        common = {name: options.pop(name) for name in (*COMMON_OPTIONS, "dictionary") if name in options}
        own = {name: value for name, value in options.items() if value is not None}
        cloned, preset = (None, voice) if isinstance(voice, str) else (voice, None)
        return SpeechRequest(text, voice=cloned, preset=preset, model_options=own, **common)

    def noise(self, index: int) -> "np.random.Generator":
        """Each segment has noise of its own, so that it comes out the same when it is made again by itself."""
        if self.segment_seeds:
            return np.random.default_rng(self.segment_seeds[index])
        return np.random.default_rng(None if self.seed is None else int(self.seed) + index)

    def special_options(self) -> set[str]:
        """The options given that only some models have."""
        return {*self.model_options, *(name for name in ("voice", "preset", "instruct") if getattr(self, name))}


COMMON_OPTIONS = options_of(SpeechRequest)


def require_text(text: object, limit: int = MAX_TEXT_CHARACTERS) -> None:
    if not isinstance(text, str):
        raise InputError(f"The text is a {type(text).__name__}. Give a string.")
    if len(text) > limit:
        raise InputError(f"The text has {len(text):,} characters. Give at most {limit:,} at a time.")
    if re.search("[\ud800-\udfff]", text):
        raise InputError("The text is not valid Unicode. Save it as UTF-8 and try again.")
    require_few_marks(text)
