"""A video goes into the command and a dubbed one comes out, with a stand-in for the voice's network."""

import asyncio
import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest

from support.audio import read_wav
from support.commands import assert_refused
from support.videos import (
    RATE,
    SUBTITLED,
    assert_same_picture,
    film,
    onset,
    probed,
    sound_of,
    subtitles_of,
    tone_db,
    voices_of,
)
from vocoloco.hosts.native.video import open_video
from vocoloco.studio.export import voice_track
from vocoloco.studio.export.dub_mix import Mix, dub_mix
from vocoloco.text.subtitles import Cue, write_subtitles

pytestmark = pytest.mark.usefixtures("quick_voice", "in_scratch_folder")

CUES = [Cue(1, 2.5, "The boats are in.", "Anna"), Cue(5, 7, "Zoë & I will\nmeet them.", "Ben")]
TEXT_CODECS = {"mp4": "mov_text", "webm": "webvtt", "mkv": "subrip"}


@pytest.fixture
def dubbed(command):
    def dub(video, suffix, *options, cues=CUES):
        Path("film.vtt").write_text(write_subtitles(cues, "vtt"), "utf-8")
        status, _, errors = command("dub", "film.vtt", "--video", video, "-o", f"dubbed.{suffix}", *options)
        assert status == 0, errors
        return Path(f"dubbed.{suffix}")

    return dub


@pytest.mark.parametrize("suffix", ["mp4", "webm", "mkv"])
@pytest.mark.parametrize("sound", [{}, {"sound_from": 3}, {"gains": ()}], ids=["whole", "late", "none"])
def test_the_picture_is_copied_and_the_original_is_ducked_under_each_line(dubbed, suffix, sound):
    video = film(Path(f"film.{suffix}"), **sound)
    result = dubbed(video, suffix)
    assert_same_picture(result, video)
    assert probed(result)[1][1:] == [("aac" if suffix == "mp4" else "opus", "eng"), (TEXT_CODECS[suffix], "eng")]
    assert subtitles_of(result) == [(cue.start, cue.end, cue.text) for cue in CUES]

    heard = sound_of(result)
    assert [onset(heard, after) for after in (0.5, 4.5)] == pytest.approx([1.015, 5.015], abs=0.02)
    present = pytest.approx([0, 0], abs=0.5)
    if "gains" in sound:
        assert tone_db(heard, 0, 8) < -60
        return
    assert (tone_db(heard, 3.1, 4.8), tone_db(heard, 7.35, 7.9)) == (present, present)
    assert max(tone_db(heard, 5, 7)) < -12
    assert max(tone_db(heard, 0, 2.9)) < -60 if sound else tone_db(heard, 0.1, 0.8) == present


@pytest.mark.parametrize(("original", "levels"), [("keep", (-0.5, 0.5)), ("mute", (-200, -60))])
def test_the_original_can_be_kept_or_muted_and_stay_as_a_second_track(dubbed, original, levels):
    video = film(Path("film.mp4"), gains=(1,))
    result = dubbed(video, "mkv", f"--original={original}", "--original-track", "--no-subtitle-track")
    assert_same_picture(result, video)
    assert probed(result)[1][1:] == [("opus", "eng"), ("aac", "deu")]
    heard = sound_of(result)
    assert all(levels[0] < tone_db(heard, *span).item() < levels[1] for span in ((1, 2), (3, 4)))
    assert tone_db(sound_of(result, track=1), 1, 2) == pytest.approx([0], abs=0.5)


def test_surround_sound_keeps_its_sides_and_its_centre(dubbed):
    result = dubbed(film(Path("film.mkv"), gains=(1, 0, 1, 1, 0, 0)), "mkv")
    assert tone_db(sound_of(result), 3, 4) == pytest.approx(20 * np.log10([1 + 0.5**0.5, 0.5**0.5]), abs=0.5)


@pytest.mark.parametrize(
    ("picture", "suffix", "seconds"), [("libx265", "mp4", 1.04), ("libvpx-vp9", "mp4", 2), ("mpeg2video", "mkv", 1.93)]
)
def test_other_codecs_are_copied(dubbed, picture, suffix, seconds):
    video = film(Path(f"film.{suffix}"), seconds, picture=picture)
    assert_same_picture(dubbed(video, suffix, cues=[Cue(0, 9, "Go.")]), video)


def test_a_recording_that_states_no_length_is_whole(dubbed):
    result = dubbed(film(Path("film.webm"), options={"live": "1"}), "webm")
    assert (probed(result)[0], len(probed(result)[2])) == (pytest.approx(8, abs=0.02), 200)


def test_what_cannot_be_done_is_refused_before_any_speech(command, quick_voice):
    Path("film.srt").write_text(write_subtitles(CUES, "srt"), "utf-8")
    for name, gains in (("a.mp4", (1,)), ("b.webm", (1,)), ("c.mkv", (1,)), ("silent.mp4", ())):
        film(Path(name), 2, gains=gains)
    with av.open("raw.mov", "w") as file:
        raw = file.add_stream("rawvideo", rate=1, width=16, height=16, pix_fmt="rgb24")
        file.mux(raw.encode(av.VideoFrame(16, 16, "rgb24")))
    Path("broken.mp4").write_bytes(Path("a.mp4").read_bytes()[:999])
    for arguments, *fragments in [
        ("a.mp4 -o out.webm", "H264", "Write .mp4 or .mkv"),
        ("b.webm -o out.mp4", "VP8", "Write .webm or .mkv"),
        ("film.srt --video c.mkv --original-track -o out.mp4", "sound of c.mkv is FLAC", "Write .mkv"),
        ("film.srt --video raw.mov -o out.mkv", "could not be copied into MKV"),
        ("a.mp4 -o a.mp4", "would be overwritten"),
        ("film.srt --video a.mp4 -o a.mp4", "would be overwritten"),
        ("a.mp4", "Name the"),
        ("a.mp4 -o out.avi", "not avi"),
        ("a.mp4 -o out.mp4 --loudness 3", "LUFS"),
        ("a.mp4 -o out.mp4 --voice nobody", "nobody"),
        ("a.mp4 -o out.mp4 --subtitle-track 1", "no subtitle track 1"),
        ("a.mp4 -o out.mp4 --track 2", "no audio track 2"),
        ("a.mp4 -o out.mp4 --clone all", "--consent"),
        ("silent.mp4 -o out.mp4", "no sound"),
        ("broken.mp4 -o out.mp4", "not a video"),
        ("missing.mp4 -o out.mp4", "Could not read"),
        ("film.srt --video film.srt -o out.mp4", "not a video"),
        ("film.srt -o out.mp4", "--video"),
        ("film.srt --translate -o out.wav", "--video"),
        ("film.srt --video a.mp4 --original keep -o out.wav", "Only a video"),
        ("film.srt --video a.mp4 --clone Eve --consent -o out.mp4", "'Eve'", "Anna, Ben, all"),
    ]:
        assert_refused(command("dub", *arguments.split()), *fragments)
    assert (quick_voice, list(Path().glob("out*"))) == ([], [])


def test_lines_at_the_end_of_the_video_are_hurried_flagged_or_left_out(command):
    cues = [Cue(1, 9, "There is no way to say all of this in time."), Cue(9, 10, "Late.")]
    Path("film.srt").write_text(write_subtitles(cues, "srt"))
    status, output, errors = command("dub", "film.srt", "--video", video := film(Path("film.mp4"), 2), "-o", "a.mkv")
    assert (status, output.count("it overruns")) == (0, 1)
    assert "after the video has ended" in errors
    assert "cuts off 1 of the lines" in errors
    assert_same_picture("a.mkv", video)


def planned(command, *arguments):
    status, output, errors = command("dub", *arguments, "--dry-run")
    assert status == 0, errors
    return [
        tuple(map(cue.get, ("start", "end", "speaker", "text", "original"))) for cue in json.loads(output)["segments"]
    ]


@pytest.mark.parametrize("name", ["text.mp4", "text.webm", "text.mkv", "styled.mkv"])
def test_a_videos_own_subtitles_are_spoken_whatever_it_is_called(command, name):
    assert planned(command, shutil.copy(SUBTITLED / name, "download")) == [
        (0.5, 1.5, "ANNA", "Où est Zoë?", ""),
        (2, 3.5, "BEN", "At the harbour,\nI think.", ""),
    ]


def test_a_forced_track_is_passed_over_and_any_can_be_chosen(command):
    assert "1 (eng, forced), 2 (Full, fre). This is track 2" in command("dub", SUBTITLED / "text.mkv", "--dry-run")[2]
    assert planned(command, SUBTITLED / "text.mkv", "--subtitle-track=1") == [(1, 2, "", "No entry", "")]


def test_a_translation_has_the_originals_words_and_speakers_beside_it(command):
    cues = [Cue(0.6, 1.4, "Where is Zoe?"), Cue(1.9, 2.5, "At the port,"), Cue(2.5, 3.6, "I believe.")]
    Path("english.srt").write_text(write_subtitles(cues, "srt"))
    expected = [("ANNA", "Where is Zoe?", "Où est Zoë?")]
    expected += [("BEN", text, "At the harbour, I think.") for text in ("At the port,", "I believe.")]
    video = SUBTITLED / "text.mp4"
    for arguments in ((video, "--translation=english.srt"), ("english.srt", "--video", video)):
        assert [cue[2:] for cue in planned(command, *arguments)] == expected


def test_a_video_gives_a_voice_track_too(command):
    assert command("dub", SUBTITLED / "text.mp4", "-o", "track.wav")[0] == 0
    samples, rate = read_wav("track.wav")
    assert np.argmax(np.abs(samples) > 0.01) / rate == pytest.approx(0.515, abs=0.02)


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_the_mix_is_the_same_from_wherever_it_is_played(studio, suffix):
    project = studio.render(studio.dub(CUES))
    noise = np.random.default_rng(0).normal(0, 0.05, 8 * 16_000)

    async def played(video, start):
        blocks = dub_mix(project, lambda: voice_track.whole(project), video, Mix("duck", -18), start)
        return np.concatenate([block async for block in blocks]).T

    with open_video(film(Path(f"film.{suffix}"), speech=np.convolve(noise, np.hanning(99) / 10, "same"))) as video:
        whole, rest = (asyncio.run(played(video, start)) for start in (0, 4.5))
    whole = whole[:, round(4.5 * RATE) :]
    assert whole.shape == rest.shape
    # WebM has its times to a millisecond, so a seek may move the original by that much.
    assert np.corrcoef(voices_of(whole), voices_of(rest))[0, 1] > (0.999 if suffix == "mp4" else 0.9)
    assert tone_db(rest, 0.5, 2) == pytest.approx(tone_db(whole, 0.5, 2), abs=0.1)
