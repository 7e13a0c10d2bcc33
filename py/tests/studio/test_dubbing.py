"""Dubs, with a stand-in for the voice's network."""

import asyncio
import json
import math
from datetime import timedelta
from pathlib import Path

import numpy as np
import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.audio import read_wav
from support.commands import assert_refused
from vocoloco.hosts.browser.views import change_view
from vocoloco.studio.dubbing.translation import sentence_texts, translated_cues
from vocoloco.studio.export import voice_track
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.editor import Editor
from vocoloco.studio.narration.fitting import CueTimes, Schedule
from vocoloco.text.subtitles import Cue, write_subtitles
from vocoloco.types.errors import InputError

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


@pytest.mark.parametrize(
    ("lacking", "early", "push", "speed"),
    [(-0.02, 0, 0, 1), (0.1, 0.1, 0, 1), (0.4, 0.2, 0.2, 1), (0.65, 0.2, 0.3, None), (1.2, 0.2, 0.3, 1.2)],
)
def test_a_cue_takes_the_gap_starts_early_pushes_the_next_and_only_then_hurries(
    studio, natural, lacking, early, push, speed
):
    following = 1 + natural - lacking
    project = studio.render(studio.dub([Cue(1, 1.5, SENTENCE), Cue(following, 9, "No.")]))
    first, second = voice_track.whole(project).entries
    assert (1 - first.start, second.start - following) == pytest.approx((early, push), abs=0.015)
    assert natural / first.take.seconds == pytest.approx(speed or natural / (natural - lacking + 0.5), abs=0.02)
    assert (project.is_flagged(first.segment), len(first.segment.takes)) == (speed == 1.2, 1 if speed == 1 else 2)


def test_a_line_never_starts_early_over_the_one_before(studio, natural):
    cues = [Cue(0, 1, SENTENCE), Cue(natural + 0.05, 3, SENTENCE), Cue(2 * natural - 0.2, 9, "No.")]
    first, second, third = voice_track.whole(studio.render(studio.dub(cues))).entries
    assert (first.start, second.start, third.start) == pytest.approx((0, first.end, second.end), abs=0.002)


def test_the_flag_follows_the_times_and_the_neighbours_without_a_new_take(studio, natural, quick_voice):
    project = studio.render(studio.dub([Cue(1, 1.5, SENTENCE), Cue(1.5, 2, "No."), Cue(9, 10, "Yes.")]))

    def state():
        for one in (project, studio.reopen(project)):
            yield one.is_flagged(one.by_id[1]), one.current_take(one.by_id[1]).seconds == natural

    made = len(quick_voice)
    for edit in (("edit", 2, {"start": 5, "end": 6}), ("edit", 2, {"start": 11, "end": 12}), ("remove", [2])):
        assert set(state()) == {(True, False)}
        studio.edit(project, *edit)
        assert set(state()) == {(False, True)}
        asyncio.run(project.undo())
    assert (len(quick_voice), studio.render(project).summary()["flagged"]) == (made, 1)


def test_a_cue_whose_room_shrinks_is_hurried_again_and_the_page_is_told(studio, natural):
    project, told = studio.render(studio.dub([Cue(1, 1.5, SENTENCE), Cue(natural + 0.4, 9, "No.")])), []
    project.on_change = lambda change: told.extend(change_view(project, change)["put"])
    due = studio.edit(project, "edit", 2, {"start": natural + 0.25})
    assert [(view.id, view.is_flagged, view.is_due) for view in told] == [(2, False, False), (1, True, True)]
    assert (len(studio.render(project, due).by_id[1].takes), project.summary()["flagged"]) == (3, 0)


@pytest.mark.parametrize("times", [{"start": 2}, {"end": 0.5}, {"start": -1}, {"end": 1e9}, {"start": math.nan}])
def test_times_that_make_no_cue_are_refused(studio, times):
    with pytest.raises(InputError, match="end after it starts"):
        studio.edit(studio.dub([Cue(1, 2, "No.")]), "edit", 1, times)


@given(st.lists(st.tuples(*[st.floats(0.1, 3)] * 3), min_size=1, max_size=12), st.data())
def test_lines_stay_within_the_stated_bounds_and_a_change_is_followed_as_far_as_it_reaches(rows, data):
    starts, lengths = np.cumsum([gap for gap, _, _ in rows]), [seconds for *_, seconds in rows]
    cues = {key: CueTimes(start, start + row[1]) for key, (start, row) in enumerate(zip(starts, rows, strict=True))}
    schedule = Schedule(cues)
    rooms = schedule.rooms(cues, lambda key, _room: lengths[key])
    lengths[changed := data.draw(st.sampled_from(list(cues)))] = data.draw(st.floats(0.1, 3))
    rooms |= schedule.rooms([changed], lambda key, _room: lengths[key])
    assert rooms == Schedule(cues).rooms(cues, lambda key, _room: lengths[key])
    assert all(-0.201 < rooms[key].start(lengths[key]) - cues[key].start < 0.301 for key in cues)


def test_cues_that_overlap_in_the_file_may_overlap_in_the_dub(studio, natural):
    project = studio.render(
        studio.dub([Cue(1, 1 + natural, SENTENCE, "A"), Cue(1.2, 9, SENTENCE, "B"), Cue(20, 21, "No.")])
    )
    assert [len(line.takes) for line in project] == [1, 1, 1]


def test_shortening_a_cue_redoes_only_that_one(studio, quick_voice):
    project = studio.render(studio.dub([Cue(1, 1.5, SENTENCE), Cue(1.5, 3, "No.")]))
    made = len(quick_voice)
    asyncio.run(Editor(studio.engine, project).edit(1, {"text": "Hi. Go."}))
    assert [(line.spoken, line.slot.start) for line in studio.render(project)] == [("Hi. Go.", 1), ("No.", 1.5)]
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
        Cue(start + 0.6, start + 2, "No.") for start in crowded
    ]
    (tmp_path / "film.vtt").write_text(write_subtitles(sorted(cues, key=lambda cue: cue.start), "vtt"))
    status, output, _ = command("dub", "film.vtt", "-o", "dub.wav", "--subtitles=srt")
    assert (status, output.count("it overruns by"), output.count("\n")) == (0, len(crowded), len(crowded))

    samples, rate = read_wav(tmp_path / "dub.wav")
    for start in starts:
        before = round((start - 0.5) * rate)
        onset = (before + np.argmax(np.abs(samples[before : before + rate]) > 0.01)) / rate
        assert 0 <= onset - (start - 0.2 * (start in crowded)) < 0.05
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


def test_a_sentence_over_several_cues_is_one_utterance_and_each_part_is_at_its_cue(studio, quick_voice):
    texts = ["The crabs hide and wait until", "the cold water comes back", "over the sand.", "Then they feed."]
    project = studio.render(studio.dub([Cue(4 * at, 4 * at + 3.8, text) for at, text in enumerate(texts)]))
    entries = voice_track.whole(project).entries
    assert (len(quick_voice), [entry.start for entry in entries]) == (2, [0, 4, 8, 12])
    shares = [entry.take.made_seconds / quick_voice[0] for entry in entries[:3]]
    assert shares == pytest.approx([len(text) / len("".join(texts[:3])) for text in texts[:3]], abs=0.1)

    studio.edit(project, "edit", 2, {"text": "the tide comes back"})
    assert [len(cue.takes) for cue in studio.render(project)] == [1, 2, 1, 1]
    assert quick_voice[-1] > 0.8 * quick_voice[0], "the new part is still cut from the whole sentence"


def test_captions_with_no_full_stop_are_spoken_a_few_at_a_time(studio, quick_voice):
    project = studio.render(studio.dub([Cue(3 * at, 3 * at + 3, "and then the boats came in") for at in range(45)]))
    assert {len(cue.takes) for cue in project} == {1}
    assert (len(quick_voice) < 15, max(quick_voice) < 30) == (True, True)


@pytest.mark.parametrize(
    ("texts", "speakers"),
    [
        (["ANNA: We hide until", "the tide turns", "at noon.", "Good."], ["ANNA", "ANNA", "ANNA", ""]),
        (["ANNA: We hide until...", "...the tide turns."], ["ANNA", "ANNA"]),
        (["ANNA: We hide until", "- Until when?"], ["ANNA", ""]),
    ],
)
def test_a_sentence_keeps_its_speaker_in_the_cues_that_do_not_name_one(command, texts, speakers):
    assert [segment["speaker"] for segment in planned(command, texts)] == speakers


def test_a_translator_gets_whole_sentences_which_are_shared_out_among_their_cues():
    cues = [Cue(0, 2, "Wir warten\nhier, bis", "A"), Cue(2, 4, "die Flut kommt.", "A"), Cue(4, 5, "Gut", "B")]
    assert sentence_texts(cues) == ["Wir warten hier, bis die Flut kommt.", "Gut"]
    assert translated_cues(cues, ["We wait here until the tide comes.", "Good"]) == [
        Cue(0, 2, "We wait here until", "A"),
        Cue(2, 4, "the tide comes.", "A"),
        Cue(4, 5, "Good", "B"),
    ]
