"""A command never destroys a file that it was given, and finds a bad output before it does any work."""

import os
import shutil

import pytest

from support.commands import assert_refused
from support.data import DATA, clip_path

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

SAY = ("say", "Hello.")


@pytest.fixture
def files(tmp_path, random_model):
    shutil.copy(DATA / "studio-v1" / "sample.voice", "my.voice")
    shutil.copy(clip_path("en-lj-0008"), "talk.wav")
    shutil.copytree(random_model("small"), "model")
    (tmp_path / "library").mkdir()
    shutil.copy("my.voice", "library/Nan.voice")
    (tmp_path / "words.txt").write_text("SQL = sequel")
    (tmp_path / "film.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello.\n")
    os.symlink("words.txt", "link.wav")
    os.link("words.txt", "twin.wav")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("arguments", "fragment"),
    [
        ([*SAY, "--voice=my.voice", "--project=my.voice", "-o", "a.wav"], "also an input"),
        ([*SAY, "--cast=Anna=my.voice", "--project=./my.voice", "-o", "a.wav"], "also an input"),
        ([*SAY, "--voice-dir=library", "--voice=nan", "--project=library/Nan.voice", "-o", "a.wav"], "also an input"),
        ([*SAY, "--dictionary=words.txt", "--project=words.txt", "-o", "a.wav"], "also an input"),
        ([*SAY, "--dictionary=words.txt", "-o", "link.wav"], "also an input"),
        ([*SAY, "--dictionary=words.txt", "-o", "twin.wav"], "also an input"),
        ([*SAY, "--model=model", "--project=model/config.json", "-o", "a.wav"], "also an input"),
        (["dub", "film.srt", "--subtitles=srt", "-o", "film.wav"], "also an input"),
        (["voices", "export", "Nan", "--voice-dir=library", "-o", "library/Nan.voice"], "also an input"),
        ([*SAY, "--project=a.wav", "-o", "library/../a.wav"], "Two of the outputs"),
        ([*SAY, "--project=a.srt", "--subtitles=srt", "-o", "a.wav"], "Two of the outputs"),
        ([*SAY, "--by-chapter", "--project=a 01.wav", "-o", "a.wav"], "Two of the outputs"),
        (["transcribe", "talk.wav", "--project=a.txt", "-o", "a.txt"], "Two of the outputs"),
        ([*SAY, "-o", "a" * 300 + ".wav"], "too long"),
        (["transcribe", "talk.wav", "-o", "a" * 300], "too long"),
        ([*SAY, "-o", "talk.wav/a.wav"], "Cannot write"),
    ],
    ids=lambda value: " ".join(value)[:70] if isinstance(value, list) else "",
)
def test_outputs_are_checked_before_any_work(command, files, quick_voice, arguments, fragment):
    before = files()
    assert_refused(command(*arguments), fragment)
    assert (files(), quick_voice) == (before, [])


def test_a_wav_that_would_pass_4_gb_is_refused_before_any_work(command, quick_voice, tmp_path):
    (tmp_path / "film.srt").write_text("1\n30:00:00,000 --> 30:00:02,000\nHello.\n")
    assert_refused(command("dub", "film.srt", "-o", "a.wav"), "4 GB", "MP3")
    assert quick_voice == []
