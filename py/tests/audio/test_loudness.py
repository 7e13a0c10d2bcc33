import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.audio import write_wav
from support.data import clip_path
from support.probe import loudness
from vocoloco import Audio
from vocoloco.audio.loudness import CEILING, Meter, limited
from vocoloco.audio.resample import resample
from vocoloco.audio.timeline import Placement, mixed
from vocoloco.hosts.native.media import read_audio


def measured(samples, rate, block=9973):
    meter = Meter(rate)
    for start in range(0, len(samples), block):
        meter.add(samples[start : start + block].astype(np.float32))
    return meter.loudness()


def test_the_standards_own_tone():
    assert measured(np.sin(2 * np.pi * 997 * np.arange(240_000) / 48_000), 48_000) == pytest.approx(-3.01, abs=0.02)
    assert measured(np.zeros(48_000), 48_000) is None


@pytest.mark.parametrize("rate", [22_050, 24_000, 44_100])
def test_speech_with_silences_measures_what_ffmpeg_does(tmp_path, rate):
    speech = resample(read_audio(clip_path("en-lj-0001"), 30), rate)
    samples = np.concatenate([0.8 * speech, np.zeros(5 * rate), 0.05 * speech])
    assert measured(samples, rate) == pytest.approx(loudness(write_wav(tmp_path / "a.wav", samples, rate))[0], abs=0.1)


@settings(max_examples=40)
@given(st.lists(st.integers(0, 3000), min_size=1, max_size=6), st.integers(0, 99))
def test_the_limiter_holds_its_ceiling_however_the_stream_is_cut(sizes, seed):
    random = np.random.default_rng(seed)
    samples = (random.standard_normal(sum(sizes) + 1) * random.choice([0.1, 0.1, 2], sum(sizes) + 1)).astype(np.float32)
    result = np.concatenate(list(limited(np.split(samples, np.cumsum(sizes)), 22_050)))
    assert np.abs(result).max() <= CEILING + 1e-6
    np.testing.assert_allclose(result, np.concatenate(list(limited([samples], 22_050))), atol=1e-6)


def test_the_limiter_leaves_alone_what_is_far_from_a_peak():
    samples = np.full(24_000, 0.1, np.float32)
    samples[12_000] = 3
    result = np.concatenate(list(limited([samples], 24_000)))
    np.testing.assert_array_equal(np.delete(result, range(11_000, 13_000)), np.float32(0.1))
    assert np.abs(np.diff(result[:12_000])).max() < 0.001


def test_clips_that_overlap_or_cross_a_block_are_added_whole():
    clip, expected = Audio(np.arange(24_000, dtype=np.float32), 8000), np.zeros(96_000)
    for start in (4, 3.5):
        expected[int(start * 8000) :][:24_000] += clip.samples
    blocks = mixed([Placement(4, lambda: clip), Placement(3.5, lambda: clip)], 12, 8000)
    np.testing.assert_array_equal(np.concatenate(list(blocks)), expected)
