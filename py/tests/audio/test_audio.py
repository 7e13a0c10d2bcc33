import numpy as np
import pytest

from support import random_whisper, signals
from support.audio import FORMATS, transcode, write_wav
from support.data import DATA, clip_path
from vocoloco.audio.edit import shorten_silences
from vocoloco.audio.mel import log_mel
from vocoloco.audio.resample import TORCHAUDIO_ZEROS, resample
from vocoloco.hosts.native.media import read_audio
from vocoloco.types.audio import Audio, rms
from vocoloco.types.errors import InputError


@pytest.fixture(scope="module")
def upstream():
    return dict(np.load(DATA / "upstream.rules.npz"))


@pytest.mark.parametrize(("source", "target"), signals.RESAMPLINGS)
def test_resampling_matches_torchaudio(upstream, source, target):
    ours = resample(Audio(signals.noise(1001), source), target, TORCHAUDIO_ZEROS)
    # torchaudio computes its filter's phases in f32.
    np.testing.assert_allclose(ours, upstream[f"resampled_{source}_{target}"], atol=3e-5)


def test_resampling_removes_what_would_alias():
    times = np.arange(48000) / 48000
    kept, removed = (
        resample(Audio(np.sin(2 * np.pi * hertz * times).astype(np.float32), 48000), 16000)[200:-200]
        for hertz in (6000, 10000)
    )
    assert rms(kept) == pytest.approx(0.5**0.5, rel=0.01)
    assert rms(removed) < 1e-3


@pytest.mark.parametrize("lengths", [(200, 100, 200), (500, 100, 100)])
def test_silences_shorten_as_upstream_does(upstream, lengths):
    ours = shorten_silences(Audio(signals.bursts(), 24000), *lengths).samples
    # Upstream truncates to 16 bits on the way.
    np.testing.assert_allclose(ours[::31], upstream[f"trimmed_{lengths[0]}"], atol=2**-15)


def test_log_mel_matches_transformers():
    ours = log_mel(read_audio(clip_path(random_whisper.CLIP), 30).samples, 3000, 128)
    np.testing.assert_allclose(ours[::29], np.load(random_whisper.FIXTURES / "narrow.expected.npz")["mel"], atol=1e-4)


@pytest.mark.parametrize("kind", FORMATS)
def test_files_are_read_by_content_whatever_their_name(tmp_path, kind):
    clean = read_audio(clip_path("en-lj-0008"), 30)
    audio = read_audio(transcode(clip_path("en-lj-0008"), tmp_path / "memo.wav", kind), 30)
    assert audio.duration == pytest.approx(clean.duration, abs=0.06)
    ours, theirs = (resample(clip, 8000)[:14000] for clip in (audio, clean))
    assert np.corrcoef(ours, theirs)[0, 1] > 0.95


def test_channels_in_opposite_phase_do_not_cancel(tmp_path):
    left = signals.noise(8000)
    audio = read_audio(write_wav(tmp_path / "a.wav", np.stack([left, -left], axis=1), 8000), 30)
    assert rms(audio.samples) == pytest.approx(rms(left), rel=0.01)


def test_tags_in_a_legacy_encoding_do_no_harm(tmp_path):
    plain = write_wav(tmp_path / "a.wav", signals.noise(8000), 8000).read_bytes()
    body = plain[8:36] + b"LIST\x10\0\0\0INFOINAM\x04\0\0\0Zo\xeb\0" + plain[36:]
    (tmp_path / "a.wav").write_bytes(b"RIFF" + len(body).to_bytes(4, "little") + body)
    assert read_audio(tmp_path / "a.wav", 30).duration == 1


def test_a_long_file_is_read_only_to_just_past_the_limit(tmp_path):
    assert 5 < read_audio(write_wav(tmp_path / "a.wav", np.zeros(8000 * 600), 8000), 5).duration < 10


def test_a_playlist_is_not_followed(tmp_path):
    write_wav(tmp_path / "other.wav", signals.noise(8000), 8000)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="not audio"):
        read_audio(tmp_path / "list.wav", 30)
