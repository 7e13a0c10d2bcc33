"""Finds and shortens silences, fades edges and sets levels."""

import numpy as np

from vocoloco.types.audio import Audio, rms

SPEECH_RMS = 0.1
_HIGHEST_PEAK = 0.9
FADE_MS = 4
_STEP_MS = 10
_SILENT_DB = -50


def _find_sound(audio: Audio, gap_ms: int) -> list[tuple[int, int]]:
    """The (start, stop) samples of each stretch between silences of at least `gap_ms`."""
    length = len(audio.samples)
    window, step = (milliseconds * audio.sample_rate // 1000 for milliseconds in (gap_ms, _STEP_MS))
    if length < window:
        return [(0, length)]
    energy = np.concatenate([[0], np.cumsum(np.square(audio.samples, dtype=np.float64))])
    starts = np.append(np.arange(0, length - window, step), length - window)
    silent = starts[energy[starts + window] - energy[starts] <= window * 10 ** (_SILENT_DB / 10)]
    sound_starts, sound_stops = np.append(0, silent + window), np.append(silent, length)
    is_sound = sound_starts < sound_stops
    return list(zip(sound_starts[is_sound].tolist(), sound_stops[is_sound].tolist(), strict=True))


def shorten_silences(audio: Audio, gap_ms: int, lead_ms: int, tail_ms: int) -> Audio:
    """Keeps `gap_ms` on each side of every sound, and `lead_ms` and `tail_ms` at the two ends."""
    gap, lead, tail = (milliseconds * audio.sample_rate // 1000 for milliseconds in (gap_ms, lead_ms, tail_ms))
    keep = np.zeros(len(audio.samples), bool)
    for start, stop in _find_sound(audio, gap_ms):
        keep[max(0, start - gap) : stop + gap] = True
    kept = audio.samples[keep]
    sounds = _find_sound(Audio(kept, audio.sample_rate), _STEP_MS)
    return Audio(kept[max(0, sounds[0][0] - lead) : sounds[-1][1] + tail] if sounds else kept[:0], audio.sample_rate)


def fade_edges(audio: Audio) -> Audio:
    """Just enough to prevent a click. A longer fade would swallow a sound that reaches the edge."""
    faded = audio.samples.copy()
    ramp = np.linspace(0, 1, min(FADE_MS * audio.sample_rate // 1000, len(faded) // 2), dtype=np.float32)
    faded[: len(ramp)] *= ramp
    faded[len(faded) - len(ramp) :] *= ramp[::-1]
    return Audio(faded, audio.sample_rate)


def levelled(audio: Audio, max_gain: float = np.inf) -> Audio:
    """At the level of ordinary speech, or as near as its peaks allow."""
    level, peak = max(rms(audio.samples), 1e-9), max(float(np.abs(audio.samples).max()), 1e-9)
    return Audio(audio.samples * np.float32(min(SPEECH_RMS / level, _HIGHEST_PEAK / peak, max_gain)), audio.sample_rate)


def padded(audio: Audio, before: float, after: float) -> Audio:
    """With these seconds of silence."""
    counts = round(before * audio.sample_rate), round(after * audio.sample_rate)
    return Audio(np.pad(audio.samples, counts), audio.sample_rate)
