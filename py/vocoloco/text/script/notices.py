"""One-line notices of what may not be read well. They go by segments alone, so they serve a dub's cues too."""

import re
from collections.abc import Iterator, Mapping, Sequence

from vocoloco.text.languages.codes import language_names
from vocoloco.text.languages.detect_language import guess_language
from vocoloco.text.normalise.numbers import reads_numbers
from vocoloco.text.pronunciations.overrides import OVERRIDE
from vocoloco.text.script.pipeline import passed_over
from vocoloco.text.script.records import Reading, Segment

_FEW_TRAINING_HOURS = 20
_SAMPLED_SEGMENTS = 30
_LISTED_PLACES = 5
_LISTED_CHARACTERS = 20
_CONTEXT_CHARACTERS = 24


def warnings(segments: Sequence[Segment], reading: Reading, cast: Mapping[str, Reading] | None = None) -> list[str]:
    """`reading` is the narrator's, and stands for any speaker who is not in `cast`."""
    return [
        *_other_language(segments, reading),
        *_unreadable(segments, reading, cast or {}),
        *_digits(segments, reading),
        *_little_training(reading),
    ]


def _name(code: str) -> str:
    return language_names().get(code, code)


def _other_language(segments: Sequence[Segment], reading: Reading) -> Iterator[str]:
    if reading.is_language_named or reading.language is None:
        return
    # From all through the text, because a book may open with a publisher's page in English.
    narrated = [segment.text for segment in segments if not segment.speaker] or [each.text for each in segments]
    sample = narrated[:: len(narrated) // _SAMPLED_SEGMENTS + 1]
    likely = guess_language(" ".join(text[: 4000 // len(sample)] for text in sample))
    if likely not in (None, reading.language):
        yield (
            f"The text seems to be in {_name(likely)}, but this voice reads it as {_name(reading.language)}. "
            f"Choose the language, and a voice that speaks {_name(likely)}."
        )


def _unreadable(segments: Sequence[Segment], reading: Reading, cast: Mapping[str, Reading]) -> Iterator[str]:
    places = []
    for number, segment in enumerate(segments, 1):
        runs = passed_over(segment.text, cast.get(segment.speaker, reading), segment.speaker)
        places += [(number, segment, run) for run in runs]
    if places:
        listed = "; ".join(_place(*place) for place in places[:_LISTED_PLACES])
        more = f"; and {len(places) - _LISTED_PLACES:,} more" if len(places) > _LISTED_PLACES else ""
        yield (
            f"This voice cannot read {listed}{more}. "
            "It passes over them. To hear them, write them in the Latin alphabet or add them to the dictionary."
        )


def _place(number: int, segment: Segment, run: str) -> str:
    shown = run[:_LISTED_CHARACTERS]
    before, found, after = " ".join(segment.text.split()).partition(shown)
    lead = before if len(before) <= _CONTEXT_CHARACTERS else "…" + before[-_CONTEXT_CHARACTERS:].split(" ", 1)[-1]
    tail = after if len(after) <= _CONTEXT_CHARACTERS else after[:_CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + "…"
    return f"“{shown}{'…' * (shown != run)}” in segment {number} ({lead}{found}{tail})"


def _digits(segments: Sequence[Segment], reading: Reading) -> Iterator[str]:
    searches = (re.search(r"\d{1,20}", OVERRIDE.sub("", segment.spoken)) for segment in segments)
    if digits := next(filter(None, searches), None):
        code = reading.language
        if code is None:
            cause, remedy = "the language is unknown", "Choose the language, or write them in words"
        elif reads_numbers(code):
            cause, remedy = f"the rules for {_name(code)} do not cover their form", "Write them in words"
        else:
            cause, remedy = f"there are no number rules for {_name(code)}", "Write them in words"
        yield f"Digits such as {digits[0]} are left as written, because {cause}. {remedy}."


def _little_training(reading: Reading) -> Iterator[str]:
    hours = reading.training_hours
    if reading.language and hours is not None and hours < _FEW_TRAINING_HOURS:
        yield (
            f"The model was trained on only {hours:g} hours of {_name(reading.language)}. "
            "Use a native speaker's recording as the voice, and check the result."
        )
