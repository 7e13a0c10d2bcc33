"""Upstream's treatment of the reference clip before cloning, and of the speech afterwards."""

import numpy as np

from vocoloco.audio import edit
from vocoloco.audio.clip import Audio, rms
from vocoloco.audio.resample import TORCHAUDIO_ZEROS, resample
from vocoloco.errors import InputError
from vocoloco.models.higgs_codec.codec import MAX_ENCODED_SECONDS

SAMPLE_RATE = 24_000
FRAME_RATE = 25
PAUSE_SECONDS = 0.1
_FADE_SAMPLES = SAMPLE_RATE // 10
_TARGET_RMS = 0.1
_SHORTEST_CUT_SECONDS, _LONGEST_CUT_SECONDS = 3, 15
_SHORTEST_REFERENCE_SECONDS = 0.2


def reference_rms(audio: Audio) -> float:
    return rms(resample(audio, SAMPLE_RATE, TORCHAUDIO_ZEROS))


def prepare_reference(audio: Audio, *, has_text: bool, raw: bool) -> Audio:
    """Raises a quiet clip's level and, unless raw, trims it. A clip is cut short only if no transcript must match."""
    samples = resample(audio, SAMPLE_RATE, TORCHAUDIO_ZEROS)
    level = rms(samples)
    clip = Audio(samples * _TARGET_RMS / level if 0 < level < _TARGET_RMS else samples, SAMPLE_RATE)
    if not raw:
        if not has_text and clip.duration > MAX_ENCODED_SECONDS:
            clip = _cut_at_a_pause(edit.shorten_silences(clip, gap_ms=200, lead_ms=100, tail_ms=200))
        clip = edit.shorten_silences(clip, gap_ms=200, lead_ms=100, tail_ms=200)

    if level == 0 or clip.duration < _SHORTEST_REFERENCE_SECONDS:
        raise InputError("The clip is silent or too short. Check the microphone, and give 3 to 10 s of speech.")
    if clip.duration > MAX_ENCODED_SECONDS:
        raise InputError(
            f"The clip has {clip.duration:.0f} s of speech, and the limit is {MAX_ENCODED_SECONDS}. "
            "Cut it to 3 to 10 s, or leave out the transcript to have it cut for you."
        )
    return clip


def _cut_at_a_pause(clip: Audio) -> Audio:
    shortest, longest = _SHORTEST_CUT_SECONDS * SAMPLE_RATE, _LONGEST_CUT_SECONDS * SAMPLE_RATE
    onsets = [start for start, _ in edit.find_sound(clip, gap_ms=100, silent_db=-40) if shortest <= start <= longest]
    return Audio(clip.samples[: max(onsets, default=longest)], SAMPLE_RATE)


def finish(segments: list[Audio], pauses: list[float], reference_level: float | None, *, keep_length: bool) -> Audio:
    """Joins the segments, shortens silences, sets the level, and fades and pads the two ends."""
    last = len(segments) - 1
    faded = [edit.fade_edges(clip.samples, _FADE_SAMPLES, start=n > 0, end=n < last) for n, clip in enumerate(segments)]
    joined = edit.join(faded, pauses, SAMPLE_RATE)
    trimmed = joined if keep_length else edit.shorten_silences(joined, gap_ms=500, lead_ms=100, tail_ms=100)
    samples = trimmed.samples if trimmed.duration else joined.samples

    if reference_level is None:
        gain = 0.5 / max(float(np.abs(samples).max()), 1e-6)
    else:
        gain = min(1.0, reference_level / _TARGET_RMS)
    return Audio(
        np.pad(edit.fade_edges(gain * samples, _FADE_SAMPLES), 0 if keep_length else _FADE_SAMPLES), SAMPLE_RATE
    )
