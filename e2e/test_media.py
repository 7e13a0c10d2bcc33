"""The browser's decoder, on the files that py/tests/hosts/test_media.py gives the native one."""

from pathlib import Path

import numpy as np
import pytest

from support.recordings import FORMATS, RECORDINGS, assert_heard, encode, speech


@pytest.fixture(scope="module")
def opened(visit, server):
    with visit(server, adapter="lavapipe", worker=Path(__file__).with_name("media-worker.js")) as opened:
        opened.page.set_content("<input type=file id=given>")
        yield opened


def record(opened, path):
    opened.page.set_input_files("#given", path)
    return opened.page.evaluate("ask(given.files[0])")


@pytest.mark.parametrize("kind", RECORDINGS)
def test_a_recording_keeps_its_sound_and_its_timeline(opened, tmp_path, kind):
    write, times = RECORDINGS[kind]
    write(tmp_path / "recording")
    result = record(opened, tmp_path / "recording")
    assert "error" not in result, result
    assert_heard(np.frombuffer(bytes.fromhex(result["pcm"]), "<i2") / 32768, times)


def test_a_codec_that_the_browser_lacks_is_named(opened, tmp_path):
    assert "cannot decode ac3" in record(opened, encode(tmp_path / "film", "mp4", "ac3", 48000, video=True))["error"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", FORMATS)
def test_the_page_understands_every_format(opened, tmp_path, kind):
    FORMATS[kind](tmp_path / "recording")
    given = (tmp_path / "recording").read_bytes()
    result = opened.run("return engine.transcribe(blob(given), {model: 'whisper-tiny'});", given)
    assert "returned to its place amidst the ten" in result["text"]


@pytest.mark.slow
def test_an_hour_takes_no_more_heap_than_six_minutes(opened, tmp_path):
    bare = {"id3v2_version": "0", "write_xing": "0"}
    minute = encode(tmp_path / "a", "mp3", "libmp3lame", 48000, (1, 1), samples=np.tile(speech(), 17), options=bare)
    heaps = []
    for minutes in (6, 61):
        (path := tmp_path / f"{minutes}.mp3").write_bytes(minute.read_bytes() * minutes)
        result = record(opened, path)
        assert result["duration"] == pytest.approx(60 * minutes, rel=0.01)
        print(f"{minutes} minutes: {result['took']:.1f} s, with a peak of {result['peakBytes'] / 1e6:.1f} MB")
        heaps.append(result["peakBytes"])
    assert heaps[1] < 1.2 * heaps[0]
