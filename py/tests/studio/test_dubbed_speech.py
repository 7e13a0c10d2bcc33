"""Dubs from the command with real voices, as Whisper hears them."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import av
import numpy as np
import pytest

from support.listening import listen, pcm_file_of, word_errors, words_of
from support.long_recordings import hiss, levelled
from support.speakers import campplus_models
from support.videos import (
    assert_heard_on_time,
    assert_same_picture,
    film,
    heavy_film,
    probed,
    sound_of,
    subtitles_of,
    tone_db,
    two_speakers,
    voices_of,
)
from vocoloco.text.subtitles import Cue, write_subtitles
from vocoloco.types.voice import unpack_voice

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_scratch_folder")]


def dub(command, *arguments):
    status, output, errors = command("dub", *arguments, "--seed=1", "--transcriber=whisper-tiny")
    assert status == 0, errors
    return output, errors


def heard_in(engine, path):
    return words_of(listen(engine, pcm_file_of(voices_of(sound_of(path))), "whisper-base", language="en"))


def test_a_video_is_transcribed_and_its_two_speakers_get_two_voices(command, engine):
    video, turns = two_speakers(Path("talk.mp4"))
    dub(command, video, "-o", "dubbed.mp4", "--model=kokoro", "--models", campplus_models(), "--project=a.vocoloco")
    assert_same_picture("dubbed.mp4", video)
    assert_heard_on_time(heard_in(engine, "dubbed.mp4"), cues := subtitles_of("dubbed.mp4"))
    assert [cue[0] for cue in cues[:3]] == pytest.approx([turn[0] for turn in turns], abs=0.7)
    project = json.loads(zipfile.ZipFile("a.vocoloco").read("project.json"))
    first, second, *rest = (project["head"]["cast"][cue["speaker"]]["preset"] for cue in project["items"])
    assert (first != second, set(rest)) == (True, {first})


@pytest.mark.parametrize(
    ("suffix", "sound", "voice"),
    [("mp4", {"gains": ()}, "af_heart"), ("webm", {"sound_from": 2}, None), ("mkv", {}, None)],
)
def test_each_part_of_a_sentence_is_heard_at_its_cue(command, engine, suffix, sound, voice):
    texts = [
        "When the storm came, the people of the town",
        "ran to the harbor and pulled",
        "their boats out of the water.",
    ]
    cues = [Cue(0.5 + 4 * at, 4 + 4 * at, text) for at, text in enumerate(texts)]
    Path("a.srt").write_text(write_subtitles(cues, "srt"))
    video, result = film(Path(f"film.{suffix}"), 13, **sound), f"dubbed.{suffix}"
    output, _ = dub(command, "a.srt", "--video", video, "-o", result, "--check", *([f"--voice={voice}"] * bool(voice)))
    assert "cut off" not in output
    assert_same_picture(result, video)
    assert_heard_on_time(heard_in(engine, result), [(cue.start, cue.end, cue.text) for cue in cues])
    assert "gains" in sound or max(tone_db(sound_of(result), 4.5, 8)) < -12


def test_whisper_translates_and_the_original_stays_beside_it_and_under_it(command):
    video = film(Path("film.webm"), 12, speech=np.concatenate([hiss(1, 0.0005), levelled("es-fleurs-002")]))
    with av.open(str(video)) as source, av.open("untagged.webm", "w") as target:
        streams = {stream: target.add_stream_from_template(stream, opaque=True) for stream in source.streams}
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = streams[packet.stream]
            target.mux(packet)
    options = ("--translate", "--original-track", "--models", campplus_models(), "--project=a.vocoloco")
    dub(command, "untagged.webm", "-o", "a.webm", *options)
    cues = json.loads(zipfile.ZipFile("a.vocoloco").read("project.json"))["items"]
    assert "people" in " ".join(cue["text"] for cue in cues)
    assert re.search("personas|gente", " ".join(cue["original"] for cue in cues))
    assert [language for _, language in probed("a.webm")[1][1:]] == ["eng", "spa", "eng"]


def test_a_speaker_is_cloned_from_the_lines_that_are_theirs_and_clean(command, random_model):
    lines = [levelled("en-lj-0008"), levelled("en-librispeech-6930-75918-0000"), levelled("en-lj-0001")[: 4 * 16_000]]
    lines[2] = lines[2] + hiss(4, 0.03)
    speech = np.concatenate([np.pad(line, (0, 5 * 16_000 - len(line))) for line in lines])
    cues = [
        Cue(5 * at, 5 * at + len(line) / 16_000, "Oh.", who)
        for at, (line, who) in enumerate(zip(lines, "ABA", strict=True))
    ]
    Path("a.vtt").write_text(write_subtitles(cues, "vtt"))
    video = film(Path("film.mkv"), 15, speech=speech, tone=0)
    cloning = ("--clone=a", "--consent", "--model", random_model("small"), "--quality=fast", "--project=a.vocoloco")
    dub(command, "a.vtt", "--video", video, "-o", "a.wav", *cloning)
    backup = zipfile.ZipFile("a.vocoloco")
    voice = unpack_voice(backup.read(json.loads(backup.read("project.json"))["head"]["cast"]["A"]["voice_file"]), "A")
    assert word_errors("has never been surpassed", voice.text) <= 0.25
    assert voice.clip.duration < 2.5


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_video_of_gigabytes_takes_no_more_memory_than_a_small_one(suffix):
    Path("a.srt").write_text(write_subtitles([Cue(1, 2, "Go.")], "srt"))
    peak = "from vocoloco_server.cli import main; main(); print(open('/proc/self/status').read().split('VmHWM:')[1])"
    peaks = []
    for seconds in (2, 30, 600):
        video = heavy_film(Path(f"film.{suffix}"), seconds)
        arguments = ("dub", "a.srt", "--video", video, "-o", f"dubbed.{suffix}")
        peaks.append(int(subprocess.check_output([sys.executable, "-c", peak, *arguments]).split()[0]) / 1000)
        print(f"{video.stat().st_size / 1e6:.0f} MB of {suffix}: a peak of {peaks[-1]:.0f} MB")
    assert Path(f"dubbed.{suffix}").stat().st_size > 0.99 * video.stat().st_size > 4.3e9
    with av.open(f"dubbed.{suffix}") as result:
        assert result.duration / av.time_base == pytest.approx(600, abs=0.03)
    assert subtitles_of(f"dubbed.{suffix}") == [(1, 2, "Go.")]
    for path in (video, Path(f"dubbed.{suffix}")):
        path.unlink()
    assert peaks[2] < 1.1 * peaks[1], "the first run only compiles the kernels"
