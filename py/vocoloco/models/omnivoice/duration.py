"""Upstream's estimate of how many frames a text takes. The model fills whatever length it is given."""

from vocoloco.text.languages.speaking_time import text_weight

# A text, and the frames that a speaker took for it.
Pace = tuple[str, float]

_DEFAULT_PACE = ("Nice to meet you.", 25)
_SHORT_FRAMES = 50


def weight_per_frame(pace: Pace | None) -> float:
    text, frames = pace if pace and text_weight(pace[0]) else _DEFAULT_PACE
    return text_weight(text) / frames


def estimate_frames(text: str, pace: Pace | None, speed: float) -> int:
    frames = text_weight(text) / weight_per_frame(pace)
    if frames < _SHORT_FRAMES:
        frames = _SHORT_FRAMES * (frames / _SHORT_FRAMES) ** (1 / 3)
    return max(1, int(frames / speed))
