"""Finds where a recording may hold speech, without a model.

Loudness says little: speech can be faint and a fan loud. But speech rises and falls with every syllable, so a moment
is active when some frequency band stands well above its own lowest level, both shortly before and shortly after.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocoloco.audio.pcm_file import SAMPLE_RATE, PcmFile

Span = tuple[float, float]

_FRAMES_PER_SECOND = 50
_HOP_SAMPLES = SAMPLE_RATE // _FRAMES_PER_SECOND
_BAND_EDGES_HERTZ = (100, 450, 800, 1200, 1700, 2400, 3400, 5000, 7500)
_SMOOTHING_FRAMES = 5
# A level that lasts this long is the background.
_STEADY_FRAMES = 101
_NEARBY_FRAMES = 71
# Smoothing stretches a click over 6 frames.
_SHORTEST_FRAMES = 7
# How far the verdict on a frame can depend on others.
_REACH_FRAMES = _SMOOTHING_FRAMES + _STEADY_FRAMES + _SHORTEST_FRAMES
REACH_SECONDS = _REACH_FRAMES / _FRAMES_PER_SECOND
# Steady noise of any colour wavers by less.
_RISE_DECIBELS = 7
# The power in a band of noise about one 16-bit step high. Anything fainter is rounding.
_FAINTEST_POWER = 1e-6


def active_spans(pcm_file: PcmFile, start: float, stop: float) -> list[Span]:
    """In order, and in seconds. They do not depend on where the search starts and stops, beyond being cut there."""
    first = max(0, int(start * _FRAMES_PER_SECOND) - _REACH_FRAMES)
    samples = pcm_file.excerpt(first / _FRAMES_PER_SECOND, stop + REACH_SECONDS).samples
    if len(samples) < _SHORTEST_FRAMES * _HOP_SAMPLES:
        return []
    levels = _band_levels(samples)
    rises = (levels - _without_peaks(levels, _STEADY_FRAMES)).max(axis=1, keepdims=True)
    is_active = _without_peaks(rises, _SHORTEST_FRAMES)[:, 0] > _RISE_DECIBELS
    edges = (first + np.flatnonzero(np.diff(is_active, prepend=False, append=False))) / _FRAMES_PER_SECOND
    return clipped([(begin, end) for begin, end in edges.reshape(-1, 2).tolist()], start, stop)


def loud_spans(pcm_file: PcmFile, start: float, stop: float) -> list[Span]:
    """The tenths of a second that are within 17 dB of the louder ones between two times."""
    powers = _powers(pcm_file.excerpt(start, stop).samples, SAMPLE_RATE // 10)
    tenths = np.flatnonzero(powers > np.percentile(powers, 90) / 50).tolist() if len(powers) else []
    return [(start + tenth / 10, start + (tenth + 1) / 10) for tenth in tenths]


def prominent_spans(pcm_file: PcmFile, start: float, stop: float) -> list[Span]:
    """What stands 6 dB out of the background nearby. That bar is kept 20 to 35 dB under the loudest sound nearby."""
    powers = _powers(pcm_file.excerpt(start, stop).samples, _HOP_SAMPLES)[:, None]
    if not len(powers):
        return []
    peaks = _around(powers, _NEARBY_FRAMES).max(axis=2)
    background = _around(_around(powers, _SMOOTHING_FRAMES).mean(axis=2), _NEARBY_FRAMES).min(axis=2)
    is_prominent = (powers > np.clip(4 * background, peaks / 3000, peaks / 100))[:, 0]
    edges = start + np.flatnonzero(np.diff(is_prominent, prepend=False, append=False)) / _FRAMES_PER_SECOND
    return [(begin, end) for begin, end in edges.reshape(-1, 2).tolist()]


def clipped(spans: list[Span], start: float, stop: float) -> list[Span]:
    return [(max(begin, start), min(end, stop)) for begin, end in spans if max(begin, start) < min(end, stop)]


def joined(spans: list[Span], gap: float) -> list[Span]:
    """As one, where less than `gap` parts them."""
    runs: list[Span] = []
    for begin, end in spans:
        runs.append((runs.pop()[0], end) if runs and begin - runs[-1][1] < gap else (begin, end))
    return runs


def total_seconds(spans: list[Span]) -> float:
    return sum(end - begin for begin, end in spans)


def quietest_moment(pcm_file: PcmFile, start: float, stop: float, seconds: float = 0.04) -> float:
    """The middle of the quietest stretch of that length, to the nearest 10 ms."""
    powers = _powers(pcm_file.excerpt(start - seconds / 2, stop + seconds / 2).samples, SAMPLE_RATE // 100)
    return start + int(np.convolve(powers, np.ones(round(100 * seconds)), "valid").argmin()) / 100


def _powers(samples: np.ndarray, step: int) -> np.ndarray:
    powers: np.ndarray = np.square(samples[: len(samples) // step * step]).reshape(-1, step).sum(axis=1)
    return powers


def _band_levels(samples: np.ndarray) -> np.ndarray:
    """[frames, bands], in decibels."""
    # The difference flattens rumble, which would otherwise leave a band at the mercy of its lowest frequency.
    padded = np.pad(np.diff(samples), _HOP_SAMPLES // 2 + 1, mode="reflect")
    frames = sliding_window_view(padded, 2 * _HOP_SAMPLES)[::_HOP_SAMPLES]
    spectrum = np.fft.rfft(frames * np.hanning(2 * _HOP_SAMPLES).astype(np.float32))
    edges = [hertz * 2 * _HOP_SAMPLES // SAMPLE_RATE for hertz in _BAND_EDGES_HERTZ]
    powers = np.add.reduceat(spectrum.real**2 + spectrum.imag**2, edges, axis=1)[:, :-1]
    levels: np.ndarray = 10 * np.log10(_around(powers, _SMOOTHING_FRAMES).mean(axis=2) + _FAINTEST_POWER)
    return levels


def _without_peaks(values: np.ndarray, frames: int) -> np.ndarray:
    """A morphological opening along the rows: it shaves off whatever is briefer than `frames`, and keeps steps."""
    opened: np.ndarray = _around(_around(values, frames).min(axis=2), frames).max(axis=2)
    return opened


def _around(values: np.ndarray, frames: int) -> np.ndarray:
    return sliding_window_view(np.pad(values, ((frames // 2,) * 2, (0, 0)), mode="reflect"), frames, axis=0)
