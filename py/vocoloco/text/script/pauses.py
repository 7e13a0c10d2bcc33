"""How long a pause is: by what it follows, or by a marker such as [pause 2s]."""

import re

from vocoloco.text.script.records import Ending
from vocoloco.types.errors import InputError

PAUSE_SECONDS = {Ending.CUT: 0.1, Ending.SENTENCE: 0.25, Ending.LINE: 0.25, Ending.PARAGRAPH: 0.6, Ending.SCENE: 1.5}
PAUSE_MARKER = re.compile(
    r"\[ ?pause(?:[ :=]{0,3}(\d{1,9}(?:[.,]\d{1,9})?|[.,]\d{1,9}) ?(ms|s|secs?|seconds?|min)?)? ?\]", re.IGNORECASE
)
_SECONDS_PER_UNIT = {"ms": 0.001, "min": 60.0}
_DEFAULT_SECONDS = 1.0
_MAX_SECONDS = 30


def marker_seconds(marker: re.Match[str]) -> float:
    amount = float(marker[1].replace(",", ".")) if marker[1] else _DEFAULT_SECONDS
    return require_pause(amount * _SECONDS_PER_UNIT.get((marker[2] or "").lower(), 1.0))


def require_pause(seconds: float) -> float:
    if seconds > _MAX_SECONDS:
        raise InputError(f"The text asks for a pause of {seconds:g} s. Give at most {_MAX_SECONDS} s in one place.")
    return seconds
