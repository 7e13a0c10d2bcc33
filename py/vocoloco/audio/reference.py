"""Chooses the part of a recording to clone a voice from, levels it, and says what is wrong with it."""

import numpy as np

from vocoloco.audio import levels
from vocoloco.audio.edit import levelled
from vocoloco.audio.levels import FRAME_SECONDS
from vocoloco.audio.resample import resample_quickly
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError

SHORTEST_SECONDS, LONGEST_SECONDS = 3, 10
_MAX_RATE = 48_000
_IDEAL_SECONDS = 8
_LEAD_SECONDS, _TAIL_SECONDS = 0.1, 0.2
# What counts as a pause: its seconds, and its decibels under the speech. Each is tried if those before it find
# no excerpt. The shorter ones fall between words, and the shallower ones suit a noisy room.
_PAUSES = ((0.25, 28), (0.25, 20), (0.12, 28), (0.12, 20), (0.12, 14), (0.05, 20), (0.05, 14))
_SILENT_DB = -85
_CLEAN_DB = 25
_CLIPPED_SHARE = 0.001
_DULL_HERTZ, _BANDWIDTH_DB = 5500, 55


def has_sound(audio: Audio) -> bool:
    return audio.duration >= 0.2 and levels.frame_levels(audio).max() >= _SILENT_DB


def require_sound(audio: Audio) -> None:
    if not has_sound(audio):
        raise InputError("The clip is silent or too short. Check the microphone, and give 3 to 10 s of speech.")


def propose(audio: Audio) -> tuple[float, float]:
    """The start and stop, in seconds, of the best 3 to 10 s of speech between two pauses."""
    require_sound(audio)
    if audio.duration <= LONGEST_SECONDS:
        return 0.0, audio.duration
    heard = levels.frame_levels(audio)
    speech = levels.speech_level(heard)
    is_clipped = _clipped(audio)[: len(heard) * levels.frame_samples(audio)].reshape(len(heard), -1).any(axis=1)
    # Loud speech is worth most, silence nothing, and distortion less than nothing.
    merit = np.cumsum(np.append(0, np.clip((heard - speech + 30) / 20, 0, 1) - 3 * is_clipped))

    def score(span: tuple[int, int]) -> float:
        start, stop = span
        return float((merit[stop] - merit[start]) / max(stop - start, _IDEAL_SECONDS / FRAME_SECONDS))

    shortest = round(SHORTEST_SECONDS / FRAME_SECONDS)
    longest = round((LONGEST_SECONDS - _LEAD_SECONDS - _TAIL_SECONDS) / FRAME_SECONDS)
    for pause, depth in _PAUSES:
        is_speech = heard > speech - depth
        phrases = _phrases(is_speech, round(pause / FRAME_SECONDS))
        spans = [
            (start, stop)
            for index, (start, _) in enumerate(phrases)
            for _, stop in phrases[index : index + longest // 5]
            if shortest <= stop - start <= longest and stop < len(heard)
        ]
        if spans:
            break
    else:  # there are no pauses, or there is very little speech
        spans = [(start, start + longest) for start in range(0, len(heard) - longest, 10)]
    start, stop = max(spans, key=score)
    lead = _quiet_frames(is_speech[:start][::-1], _LEAD_SECONDS)
    tail = _quiet_frames(is_speech[stop:], _TAIL_SECONDS)
    seconds = levels.frame_samples(audio) / audio.sample_rate
    return round((start - lead) * seconds, 3), round((stop + tail) * seconds, 3)


def excerpt(audio: Audio, start: float, stop: float) -> Audio:
    """Levelled, and at a rate that any model can use."""
    clip = audio.between(start, stop)
    require_sound(clip)
    rate = min(clip.sample_rate, _MAX_RATE)
    samples = resample_quickly(clip, rate)
    return levelled(Audio(samples - samples.mean(), rate))


def cleanness(clip: Audio) -> float:
    """By how many decibels its speech stands out from its background. Clipping counts as noise."""
    heard = levels.frame_levels(clip)
    return min(levels.speech_level(heard) - levels.noise_level(heard), 2 * _CLEAN_DB) - _CLEAN_DB * _is_distorted(clip)


def flaws(clip: Audio) -> list[str]:
    """Of a clip as it was recorded. A clone copies them all."""
    heard = levels.frame_levels(clip)
    found = {
        "The clip is under 3 s, so the voice may not resemble it.": clip.duration < SHORTEST_SECONDS,
        "The clip is over 10 s, which is slower and rarely better.": clip.duration > LONGEST_SECONDS + 0.05,
        "The clip is distorted by clipping. Record more quietly, or further from the microphone.": _is_distorted(clip),
        "The background is noisy, and the voice will copy that. Record in a quieter room.": (
            levels.speech_level(heard) - levels.noise_level(heard) < _CLEAN_DB
        ),
        "The clip has no high frequencies, like a phone call, so the voice will sound dull.": (
            _bandwidth_hertz(clip) < _DULL_HERTZ
        ),
    }
    return [message for message, applies in found.items() if applies]


def _phrases(is_speech: np.ndarray, pause_frames: int) -> list[tuple[int, int]]:
    phrases: list[tuple[int, int]] = []
    for start, stop in levels.runs(is_speech):
        continues = phrases and start - phrases[-1][1] < pause_frames
        phrases.append((phrases.pop()[0] if continues else start, stop))
    return phrases


def _quiet_frames(is_speech: np.ndarray, seconds: float) -> int:
    """How many of the first frames can be taken, staying clear of the next sound."""
    near = is_speech[: round(2 * seconds / FRAME_SECONDS)]
    return (int(near.argmax()) if near.any() else len(near)) // 2


def _is_distorted(clip: Audio) -> bool:
    return bool(_clipped(clip).mean() > _CLIPPED_SHARE)


def _clipped(audio: Audio) -> np.ndarray:
    """Near the clip's own peak, since it may have been turned down after it was clipped."""
    size = np.abs(audio.samples)
    is_clipped: np.ndarray = size > 0.98 * size.max()
    return is_clipped


def _bandwidth_hertz(clip: Audio) -> float:
    size = 2 * levels.frame_samples(clip)
    frames = clip.samples[: len(clip.samples) // size * size].reshape(-1, size)
    spectrum = levels.decibels((np.abs(np.fft.rfft(frames * np.hanning(size) / np.abs(frames).max())) ** 2).mean(0))
    return float(np.flatnonzero(spectrum > spectrum.max() - _BANDWIDTH_DB)[-1] * clip.sample_rate / size)
