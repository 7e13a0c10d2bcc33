"""Finds and shortens silences, and fades edges. Times are in milliseconds."""

import numpy as np

from vocoloco.arrays import Floats
from vocoloco.audio.clip import Audio

_STEP_MS = 10
_SILENT_DB = -50


def find_sound(audio: Audio, gap_ms: int, silent_db: float = _SILENT_DB) -> list[tuple[int, int]]:
    """The (start, stop) samples of each stretch between silences of at least `gap_ms`."""
    length = len(audio.samples)
    window, step = (milliseconds * audio.sample_rate // 1000 for milliseconds in (gap_ms, _STEP_MS))
    if length < window:
        return [(0, length)]
    energy = np.concatenate([[0], np.cumsum(np.square(audio.samples, dtype=np.float64))])
    starts = np.append(np.arange(0, length - window, step), length - window)
    silent = starts[energy[starts + window] - energy[starts] <= window * 10 ** (silent_db / 10)]
    sound_starts, sound_stops = np.append(0, silent + window), np.append(silent, length)
    is_sound = sound_starts < sound_stops
    return list(zip(sound_starts[is_sound].tolist(), sound_stops[is_sound].tolist(), strict=True))


def shorten_silences(audio: Audio, gap_ms: int, lead_ms: int, tail_ms: int) -> Audio:
    """Keeps `gap_ms` on each side of every sound, and `lead_ms` and `tail_ms` at the two ends."""
    gap, lead, tail = (milliseconds * audio.sample_rate // 1000 for milliseconds in (gap_ms, lead_ms, tail_ms))
    keep = np.zeros(len(audio.samples), bool)
    for start, stop in find_sound(audio, gap_ms):
        keep[max(0, start - gap) : stop + gap] = True
    kept = audio.samples[keep]
    sounds = find_sound(Audio(kept, audio.sample_rate), _STEP_MS)
    return Audio(kept[max(0, sounds[0][0] - lead) : sounds[-1][1] + tail] if sounds else kept[:0], audio.sample_rate)


def fade_edges(samples: Floats, count: int, *, start: bool = True, end: bool = True) -> Floats:
    """Linear fades over `count` samples, or over half of a shorter clip."""
    faded = samples.copy()
    ramp = np.linspace(0, 1, min(count, len(samples) // 2), dtype=np.float32)
    if start:
        faded[: len(ramp)] *= ramp
    if end:
        faded[len(faded) - len(ramp) :] *= ramp[::-1]
    return faded


def join(clips: list[Floats], pauses: list[float], sample_rate: int) -> Audio:
    """Each clip, followed by its pause in seconds."""
    padded = [np.pad(clip, (0, round(pause * sample_rate))) for clip, pause in zip(clips, pauses, strict=True)]
    return Audio(np.concatenate(padded), sample_rate)
