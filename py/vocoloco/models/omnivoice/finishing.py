"""The treatment of the reference clip before cloning, which is upstream's, and of the speech afterwards."""

from vocoloco.audio import edit
from vocoloco.audio.resample import TORCHAUDIO_ZEROS, resample
from vocoloco.types.audio import Audio, rms

SAMPLE_RATE = 24_000
FRAME_RATE = 25
# A take that came out nearly silent must not become loud noise.
_MAX_GAIN = 10


def prepare_reference(audio: Audio, *, raw: bool) -> Audio:
    """Raises a quiet clip's level and, unless raw, shortens its silences."""
    samples = resample(audio, SAMPLE_RATE, TORCHAUDIO_ZEROS)
    level = rms(samples)
    clip = Audio(samples * edit.SPEECH_RMS / level if 0 < level < edit.SPEECH_RMS else samples, SAMPLE_RATE)
    return clip if raw else edit.shorten_silences(clip, gap_ms=200, lead_ms=100, tail_ms=200)


def finish(clip: Audio, seconds: float | None = None) -> Audio:
    """Each segment by itself, so that it can be played at once, or made again, and still match its neighbours.

    One that was asked to last some `seconds` is made in whole frames, so silence fills what is left of them.
    """
    trimmed = clip if seconds else edit.shorten_silences(clip, gap_ms=500, lead_ms=50, tail_ms=100)
    faded = edit.fade_edges(edit.levelled(trimmed if trimmed.duration else clip, _MAX_GAIN))
    return edit.padded(faded, 0, max(0, (seconds or 0) - faded.duration))
