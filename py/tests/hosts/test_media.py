import asyncio
import io
import subprocess
import sys

import numpy as np
import pytest

from support import signals
from support.audio import write_wav
from support.recordings import FORMATS, RECORDINGS, assert_heard, encode, speech
from vocoloco.audio import pcm_file as pcm_files
from vocoloco.audio.downmix import Downmixer
from vocoloco.audio.pcm_file import AudioStream, PcmFile
from vocoloco.audio.resample import Resampler, resample_quickly
from vocoloco.hosts.native.media import decoding, read_audio
from vocoloco.storage.store import PythonFile
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.progress import ignore

RATES = [(48000, 16000), (44100, 16000), (8000, 16000), (22050, 48000), (11127, 16000), (16000, 16000)]


def recorded(source, report=ignore):
    pcm_file = PcmFile(PythonFile(io.BytesIO()))
    with decoding(source) as opened:
        asyncio.run(pcm_file.record(opened, report))
    return pcm_file.excerpt(0, pcm_file.duration).samples


def tones(rate, *hertz):
    return np.sin(2 * np.pi * np.outer(hertz, np.arange(5 * rate) / rate)).mean(axis=0).astype(np.float32)


@pytest.mark.parametrize(("source", "target"), RATES)
def test_a_stream_of_tones_comes_out_as_the_same_tones(source, target):
    found = resample_quickly(Audio(tones(source, 101, 1003, 3700), source), target)
    np.testing.assert_allclose(found[2000:-2000], tones(target, 101, 1003, 3700)[2000:-2000], atol=2e-5)


def test_a_stream_loses_what_would_alias():
    assert np.abs(resample_quickly(Audio(tones(44100, 8050, 15000), 44100), 16000)[2000:-2000]).max() < 2e-5


@pytest.mark.parametrize(("source", "target"), RATES)
@pytest.mark.parametrize("count", [0, 1, 200_001])
def test_how_a_stream_is_cut_changes_nothing(source, target, count):
    samples, resampler = signals.noise(count), Resampler(source, target)
    whole = np.concatenate([resampler.push(samples), resampler.flush()])
    pieces = [resampler.push(piece) for piece in np.split(samples, [0, 1, 700, 65_000, 65_001, 190_000])]
    np.testing.assert_array_equal(np.concatenate([*pieces, resampler.flush()]), whole)
    assert (len(whole), whole.dtype) == (-(-count * target // source), np.float32)


@pytest.mark.parametrize("kind", RECORDINGS)
def test_a_recording_keeps_its_sound_and_its_timeline(tmp_path, kind):
    write, times = RECORDINGS[kind]
    write(tmp_path / "recording")
    assert_heard(recorded(tmp_path / "recording"), times)
    assert_heard(resample_quickly(read_audio(io.BytesIO((tmp_path / "recording").read_bytes()), 60), 16000), times)


@pytest.mark.slow
@pytest.mark.parametrize("kind", FORMATS)
def test_the_command_understands_every_format(tmp_path, command, kind):
    FORMATS[kind](tmp_path / "recording")
    status, output, _ = command("transcribe", tmp_path / "recording", "--model", "whisper-tiny")
    assert (status, "returned to its place amidst the ten" in output) == (0, True)


@pytest.mark.parametrize(("container", "codec"), [("flv", "aac"), ("mpeg", "mp2")])
def test_older_video_containers_are_read(tmp_path, container, codec):
    assert_heard(recorded(encode(tmp_path / "a", container, codec, 44100)), [0])


def test_the_mix_holds_steady_through_a_pause_and_as_speakers_change_sides():
    voice, hush, mixer = signals.noise(16000), 1e-4 * signals.noise(32000, 1).reshape(-1, 2), Downmixer()
    blocks = [np.outer(voice, (1, -1)), hush, np.outer(voice, (0, 1)), np.outer(voice, (1, -1))]
    pieces = [piece.samples for block in blocks for piece in mixer.push(block.astype(np.float32), 8000)]
    assert [round(float(piece @ voice / (voice @ voice)), 2) for piece in pieces] == [1, 0, -0.5, 1]


def test_a_clock_that_jumps_back_or_absurdly_far_adds_and_drops_nothing():
    mixer, second = Downmixer(), signals.noise(8000)[:, None]
    pieces = [piece for start in (0, 1.05, 90_000, 0, 1, 5) for piece in mixer.push(second, 8000, start)]
    assert sum(piece.duration for piece in (*pieces, *mixer.flush())) == 6 + 3


def test_recording_reports_progress_and_lets_other_tasks_run(tmp_path):
    path, reports = write_wav(tmp_path / "a.wav", signals.noise(8000 * 60), 8000), []
    assert len(recorded(path, reports.append)) == 60 * 16000
    assert (reports == sorted(reports), len(reports) > 20, reports[-1]) == (True, True, 1)

    pcm_file = PcmFile(PythonFile(io.BytesIO()))
    with decoding(path) as opened, pytest.raises(asyncio.CancelledError):
        asyncio.run(pcm_file.record(opened, lambda _: asyncio.current_task().cancel()))
    assert pcm_file.duration < 5


def test_too_long_a_recording_is_refused_by_its_claim_or_else_on_the_way(monkeypatch):
    async def endless():
        while True:
            yield Audio(np.zeros(16000, np.float32), 16000)

    pcm_file = PcmFile(PythonFile(io.BytesIO()))
    with pytest.raises(InputError, match="more than 12 hours"):
        asyncio.run(pcm_file.record(AudioStream(endless(), 13 * 3600), ignore))
    assert pcm_file.duration == 0
    monkeypatch.setattr(pcm_files, "MAX_HOURS", 0.01)
    with pytest.raises(InputError, match="hours"):
        asyncio.run(pcm_file.record(AudioStream(endless(), None), ignore))


def test_files_without_sound_are_refused(tmp_path):
    with pytest.raises(InputError, match="no sound"):
        recorded(write_wav(tmp_path / "empty.wav", np.zeros(0), 8000))
    with pytest.raises(InputError, match=r"notes\.txt is not audio"), decoding(io.BytesIO(b"Hello"), "notes.txt"):
        pass
    with pytest.raises(InputError, match="Could not read"):
        recorded(tmp_path / "missing.wav")


RECORD_INTO_A_FILE = """
import asyncio, os, pathlib, re, sys, types
from vocoloco.audio.pcm_file import PcmFile
from vocoloco.hosts.native.media import decoding

with open(sys.argv[1] + ".pcm", "wb", 0) as file, decoding(pathlib.Path(sys.argv[1])) as opened:
    pcm_file = PcmFile(types.SimpleNamespace(size=file.tell, write=lambda _, data: file.write(data)))
    asyncio.run(pcm_file.record(opened, id))
    print(pcm_file.duration, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
def test_an_hour_takes_no_more_memory_than_six_minutes(tmp_path):
    bare = {"id3v2_version": "0", "write_xing": "0"}
    minute = encode(tmp_path / "a", "mp3", "libmp3lame", 48000, (1, 1), samples=np.tile(speech(), 17), options=bare)
    peaks = []
    for minutes in (6, 61):
        (tmp_path / "long").write_bytes(minute.read_bytes() * minutes)
        seconds, peak = subprocess.check_output([sys.executable, "-c", RECORD_INTO_A_FILE, tmp_path / "long"]).split()
        assert float(seconds) == pytest.approx(60 * minutes, rel=0.01)
        peaks.append(int(peak))
    print(f"Peak resident memory: {peaks} kB")
    assert peaks[1] < 1.2 * peaks[0]
