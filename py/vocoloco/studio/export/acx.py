"""The format that audiobook shops ask for, after ACX's submission requirements."""

from math import log10

from vocoloco.audio.loudness import RmsMeter
from vocoloco.studio.export.mastering import Mastering
from vocoloco.studio.export.voice_track import Timeline

_RMS_DB, _HIGHEST_PEAK_DB, _LONGEST_SECONDS = (-23, -18), -3, 7200
# The ceiling leaves a decibel for the peaks that coding adds.
MASTERING = Mastering("mp3", -20, is_rms=True, ceiling=10 ** (-4 / 20), sample_rate=44_100, bit_rate=192_000)
# Shops want 0.5 to 1 s before, and 1 to 5 s after. A take has a little silence of its own.
QUIET_SECONDS = (0.6, 2.0)
# LAME turns its input down by this much at 192 kbit/s.
_LAME_SCALE_DB = 20 * log10(0.97)


def describe(timeline: Timeline, meter: RmsMeter) -> str:
    rms, peak = (meter.loudness() or -200) + _LAME_SCALE_DB, 20 * log10(meter.peak or 1e-10) + _LAME_SCALE_DB
    passes = _RMS_DB[0] <= rms <= _RMS_DB[1] and peak < _HIGHEST_PEAK_DB and timeline.seconds <= _LONGEST_SECONDS
    figures = f"{timeline.seconds:.1f} s, RMS {rms:.1f} dB, peak {peak:.1f} dB"
    verdict = "" if passes else " Shops want at most two hours, an RMS of -23 to -18 dB, and peaks under -3 dB."
    before, after = QUIET_SECONDS
    return f"{timeline.chapter}: {figures}, {before:g} s of quiet before and {after:g} s after.{verdict}"
