"""Dubs, with a stand-in for the voice's network."""

import asyncio
import json
from datetime import timedelta
from pathlib import Path

import numpy as np
import pysubs2
import pytest

from support.audio import read_wav
from support.commands import assert_refused
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.editor import Editor
from vocoloco.text.subtitles import Cue, write_subtitles

pytestmark = pytest.mark.usefixtures("quick_voice", "in_scratch_folder")

SENTENCE = "The harbour lights came on."
FILM = """1\r
00:00:01,000 --> 00:00:03,000\r
<i>Où est Zoë?</i> She left at 5.\r
\r
2\r
00:00:04,000 --> 00:00:05,000\r
[door slams]\r
\r
3\r
00:00:06.000 --> 00:00:06.500\r
ANNA: There is no way to say all of this in time.\r
\r
4\r
00:00:07,000 --> 00:00:08,000\r
No.\r
"""


@pytest.fixture
def natural(studio):
    """The seconds that SENTENCE takes."""
    project = studio.render(studio.dub([Cue(0, 0.1, SENTENCE)]))
    assert not project.is_flagged(project.by_id[1]), "nothing follows the last cue"
    return project.by_id[1].takes[0].seconds


@pytest.mark.parametrize(("room", "speed", "is_flagged"), [(1.01, 1, False), (0.9, 1 / 0.9, False), (0.6, 1.2, True)])
def test_a_cue_takes_the_gap_then_speeds_up_and_is_then_flagged(studio, natural, room, speed, is_flagged):
    project = studio.render(studio.dub([Cue(1, 1.5, SENTENCE), Cue(1 + room * natural, 9, "No.")]))
    line = project.by_id[1]
    assert natural / project.current_take(line).seconds == pytest.approx(speed, abs=0.02)
    assert (project.is_flagged(line), len(line.takes)) == (is_flagged, 1 if speed == 1 else 2)


def test_cues_that_overlap_in_the_file_may_overlap_in_the_dub(studio, natural):
    project = studio.render(
        studio.dub([Cue(1, 1 + natural, SENTENCE, "A"), Cue(1.2, 9, SENTENCE, "B"), Cue(20, 21, "No.")])
    )
    assert [len(line.takes) for line in project] == [1, 1, 1]


def test_shortening_a_cue_redoes_only_that_one(studio, quick_voice):
    project = studio.render(studio.dub([Cue(1, 2, SENTENCE), Cue(2, 3, "No.")]))
    made = len(quick_voice)
    asyncio.run(Editor(studio.engine, project).edit(1, {"text": "Hi. Go."}))
    assert [(line.spoken, line.slot.start) for line in studio.render(project)] == [("Hi. Go.", 1), ("No.", 2)]
    assert (len(quick_voice) - made, project.summary()["flagged"]) == (1, 0)


def test_each_speaker_has_a_role(studio, random_model):
    cues = [Cue(1, 2, "One.", "ANNA"), Cue(3, 4, "Two.", "Ben"), Cue(5, 6, "Three.")]
    project = studio.dub(cues, {"Anna": Casting(str(random_model("small")))})
    models = [project.head.cast[line.speaker].model for line in project]
    assert models == [str(random_model("small")), "piper-ljspeech", "piper-ljspeech"]


def test_a_dry_run_shows_times_and_reports_skipped_and_tight_cues(command, tmp_path):
    (tmp_path / "film.srt").write_bytes(FILM.encode("cp1252"))
    status, output, errors = command("dub", "film.srt", "--dry-run", "--cast=anna=omnivoice")
    assert status == 0
    assert [(cue["start"], cue["end"], cue["spoken"], cue["voice"]) for cue in json.loads(output)["segments"]] == [
        (1, 3, "Où est Zoë? She left at five.", None),
        (6, 6.5, "There is no way to say all of this in time.", "omnivoice"),
        (7, 8, "No.", None),
    ]
    assert "Line 6 is skipped" in errors
    assert "Line 10 is tight" in errors


def test_bad_subtitles_are_refused_with_their_line(command, tmp_path):
    (tmp_path / "film.srt").write_text(FILM.replace("No.", "Say [no](/nˈǂo/)."), "utf-8")
    assert_refused(command("dub", "film.srt", "-o", "a.wav"), "Line 14", "ǂ")
    assert_refused(command("dub", __file__, "-o", "a.wav"), "test_dubbing.py")
    (tmp_path / "film.srt").write_text(FILM, "utf-8")
    assert_refused(command("dub", "film.srt", "-o", "film.wav", "--subtitles=srt"), "would be overwritten")


@pytest.mark.parametrize("count", [12, pytest.param(900, marks=pytest.mark.slow)])
def test_an_hour_on_the_last_cue_is_as_punctual_as_the_first_and_every_overrun_is_listed(command, tmp_path, count):
    starts = np.linspace(1.237, 3597, count).round(3)
    crowded = starts[1:-1:4]
    cues = [Cue(start, start + 0.5, SENTENCE) for start in starts] + [
        Cue(start + 1, start + 2, "No.") for start in crowded
    ]
    (tmp_path / "film.vtt").write_text(write_subtitles(sorted(cues, key=lambda cue: cue.start), "vtt"))
    status, output, _ = command("dub", "film.vtt", "-o", "dub.wav", "--subtitles=srt")
    assert (status, output.count("it overruns by"), output.count("\n")) == (0, len(crowded), len(crowded))

    samples, rate = read_wav(tmp_path / "dub.wav")
    for start in starts:
        before = round((start - 0.5) * rate)
        onset = (before + np.argmax(np.abs(samples[before : before + rate]) > 0.01)) / rate
        assert 0 <= onset - start < 0.05
    revised = {cue.start: cue.end for cue in pysubs2.load(tmp_path / "dub.srt")}
    assert revised[3_597_000] / 1000 == pytest.approx(len(samples) / rate, abs=0.001)
    assert len(revised) == len(cues)


def planned(command, texts, *options, gap=0):
    blocks = [
        f"{n + 1}\n{timedelta(seconds=6 * n)},000 --> {timedelta(seconds=6 * n + 6 - gap)},000\n{text}"
        for n, text in enumerate(texts)
    ]
    Path("a.srt").write_text("\n\n".join(blocks), encoding="utf-8")
    status, output, errors = command("dub", "a.srt", "--dry-run", *options)
    assert (status, errors) == (0, "")
    return json.loads(output)["segments"]


@pytest.mark.parametrize(
    ("texts", "gap", "spoken"),
    [
        (
            ["We sent the parcel to\nMargaret in Leeds.", "Yes.\nI know."],
            0,
            ["We sent the parcel to Margaret in Leeds.", "Yes. I know."],
        ),
        (["They hide and wait until", "Anna comes back"], 0, ["They hide and wait until,", "Anna comes back."]),
        (
            ["They hide until", "the tide turns", "Then we left"],
            2,
            ["They hide until,", "the tide turns.", "Then we left."],
        ),
        (["ANNA: I think", "BEN: no"], 0, ["I think.", "no."]),
        (
            ["Bring the ladder\n\n<i>and the rope.</i>", "Wait,\n\nAnna."],
            0,
            ["Bring the ladder and the rope.", "Wait, Anna."],
        ),
    ],
)
def test_a_sentence_ends_where_its_words_do_and_not_where_the_screen_does(command, texts, gap, spoken):
    assert [segment["spoken"] for segment in planned(command, texts, gap=gap)] == spoken


@pytest.mark.parametrize("label", ["Anna: ", "anna: ", "<v\u00a0Anna>", "<v&nbsp;Anna>"])
def test_a_speaker_who_is_cast_is_never_read_aloud(command, label):
    first, *_ = planned(command, [f"{label}Come in.", "Thank you.", "Sit down."], "--cast=Anna=bf_emma")
    assert (first["spoken"], first["voice"]) == ("Come in.", "bf_emma")


def test_a_crowd_shares_its_voices(command):
    assert len(planned(command, [f"[Guest {number}]: Hello." for number in range(150)], "--model=kokoro")) == 150


def test_an_edited_cue_still_runs_on(studio):
    project = studio.dub([Cue(0, 2, "We wait until"), Cue(2, 4, "they come.")])
    asyncio.run(Editor(studio.engine, project).edit(1, {"text": "We hide\nuntil"}))
    assert project.by_id[1].spoken == "We hide until,"
