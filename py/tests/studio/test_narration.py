"""Narration projects, with a stand-in for the voice's network."""

import asyncio
import json

import numpy as np
import pysubs2
import pytest

from support.audio import read_wav, write_wav
from support.probe import loudness, probe
from vocoloco import InputError
from vocoloco.hosts.native.encoder import open_encoder
from vocoloco.hosts.native.files import cache_directory
from vocoloco.models.piper.model import Piper
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.studio.checking.checker import Checker
from vocoloco.studio.checking.verdict import Fault, Verdict
from vocoloco.studio.export import voice_track
from vocoloco.studio.export.mastering import Mastering, write_audio
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.editor import Editor
from vocoloco.studio.narration.narrator import Narrator

pytestmark = pytest.mark.usefixtures("quick_voice", "in_scratch_folder")

TEXT = "The harbour lights came on. It was 1987 by then. Siobhan locked the door.\n\nNobody came that night."
BOOK = (
    "# First light\n\nThe sun rose at 6:15 that day.\n\n# Zoë's café?\n\nAnna: We open at noon, [pause 1s] not before."
)


def spoken(project):
    return [line.spoken for line in project]


def test_editing_a_sentence_renders_only_that_one_and_keeps_its_takes(studio, quick_voice):
    project = studio.render(studio.narration(TEXT))
    assert len(quick_voice) == 4
    assert studio.edit(project, "edit", 2, {"text": "It was 1988 by then."}) == [2]
    project = studio.render(studio.reopen(project))
    assert len(quick_voice) == 5
    assert [take.spoken[:28] for take in project.by_id[2].takes] == [
        "It was nineteen eighty-seven",
        "It was nineteen eighty-eight",
    ]

    studio.edit(project, "choose", 2, 0)
    assert "".join(line.text for line in studio.render(project)) == TEXT
    assert len(quick_voice) == 5


def test_an_edit_can_divide_a_line_and_keeps_its_pause(studio):
    project = studio.narration(TEXT)
    studio.edit(project, "edit", 3, {"text": "She locked the door. Then she went home to bed."})
    assert [(line.spoken, line.pause_after) for line in studio.reopen(project)][2:] == [
        ("She locked the door.", 0.25),
        ("Then she went home to bed.", 0.6),
        ("Nobody came that night.", 0),
    ]


def test_the_spoken_form_can_be_edited_and_reset(studio):
    project = studio.narration(TEXT)
    studio.edit(project, "edit", 2, {"spoken": "It was 87 by then"})
    studio.edit(project, "configure", {}, options={"dictionary": {"then": "than"}})
    assert (project.by_id[2].text, project.by_id[2].spoken) == ("It was 1987 by then. ", "It was eighty-seven by then.")
    studio.edit(project, "edit", 2, {"spoken": ""})
    assert project.by_id[2].spoken == "It was nineteen eighty-seven by than."


def test_a_new_pronunciation_costs_only_the_takes_that_say_it(studio, quick_voice):
    project = studio.render(studio.narration(TEXT + " And then, " + "on and on, " * 40 + "it went."))
    made = len(quick_voice)
    studio.edit(project, "configure", {}, options={"dictionary": {"Siobhan": "Shivawn"}})
    assert spoken(studio.render(project))[2] == "Shivawn locked the door."
    assert len(quick_voice) == made + 1


def test_a_stopped_render_loses_at_most_the_pass_under_way(studio, quick_voice):
    project = studio.narration(TEXT)

    def stop_at_the_third(_progress):
        if len(quick_voice) > 2:
            raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(Narrator(studio.engine, project, stop_at_the_third).run())
    assert asyncio.run(studio.project_store.summaries())[0]["rendered"] == 2
    reports = []
    asyncio.run(Narrator(studio.engine, studio.reopen(project), reports.append).run())
    assert len(quick_voice) == 6  # the last two shared a pass
    assert [0 < report.done < 1 for report in reports] == [True, False]


def test_a_line_edited_during_a_render_is_spoken_next(studio, monkeypatch):
    project, said, say = studio.narration(TEXT), [], studio.engine.speak_segments
    narrator = Narrator(studio.engine, project)

    async def say_and_edit(speaker, request, segments, report):
        said.append([segment.spoken.split()[0] for segment in segments])
        if len(said) == 2:
            narrator.hurry(await Editor(studio.engine, project).edit(2, {"text": "Time went by slowly."}))
        return await say(speaker, request, segments, report)

    monkeypatch.setattr(studio.engine, "speak_segments", say_and_edit)
    asyncio.run(narrator.run())
    assert said == [["The"], ["It"], ["Time", "Siobhan"], ["Nobody"]]
    assert project.current_take(project.by_id[2]).spoken == "Time went by slowly."


def test_a_line_that_its_voice_cannot_read_is_kept_and_explained(studio, quick_voice):
    project = studio.render(
        studio.narration("The sign was clear. It said [no](/nˈǂo/) to us all. We walked on past it.")
    )
    assert [bool(line.problem) for line in project] == [False, True, False]
    assert len(quick_voice) == 2
    with pytest.raises(InputError, match="1 segment has no take yet, from 'It said"):
        voice_track.whole(project)


@pytest.fixture
def verdicts(monkeypatch, studio):
    """What the checker will say of the takes of one sentence, in turn. Every other take is clean."""

    async def check(_self, takes, *_):
        return [Verdict(coming.pop(0) if take.spoken.startswith("The") else ()) for take in takes]

    coming = []
    monkeypatch.setattr(Checker, "check", check)
    monkeypatch.setattr(type(studio.engine), "download", lambda *_: asyncio.sleep(0))
    return coming


def missing(start, stop):
    return (Fault("missing", start, stop, 0.5),)


def test_a_faulty_take_is_redone_until_one_is_clean(studio, verdicts):
    verdicts += [missing(4, 11), ()]
    project = studio.render(studio.narration(TEXT, check=True))
    assert [len(line.takes) for line in project] == [2, 1, 1, 1]
    assert (project.current(project.by_id[1]), project.summary()["flagged"]) == (1, 0)


def test_retries_are_bounded_and_the_best_is_kept_and_flagged(studio, verdicts):
    verdicts += [missing(4, 18), missing(0, 3), missing(4, 11)]
    project = studio.render(studio.render(studio.narration(TEXT, check=True)))
    line = project.by_id[1]
    assert (len(line.takes), project.current(line), project.is_flagged(line)) == (3, 1, True)
    studio.edit(project, "choose", 1, 1)
    assert project.summary()["flagged"] == 0


def test_a_cut_off_take_is_redone_with_more_time(studio, verdicts):
    verdicts += [(Fault("cut off", 27, 27, 1),), ()]
    first, second = studio.render(studio.narration(TEXT, check=True)).by_id[1].takes
    assert second.seconds == pytest.approx(1.15 * first.seconds, abs=0.01)


def test_say_check_lists_what_remains(command, verdicts):
    verdicts += 3 * [missing(4, 11)]
    status, output, errors = command("say", "Well, here we are. The harbour lights came on.", "--check", "-o", "a.wav")
    assert (status, errors) == (0, "Checked 2 segments: 1 flagged.\n")
    assert output.endswith("  'The harbour lights came on.': “harbour” was not heard\n")
    assert output.startswith("0:00:02.")


def test_a_voice_that_the_model_made_up_is_the_reference_for_every_later_take(studio, random_model, monkeypatch):
    voices, say = [], studio.engine.speak_segments
    monkeypatch.setattr(studio.engine, "speak_segments", lambda *given: voices.append(given[1].voice) or say(*given))
    text = "This sentence is long enough to stand alone. " * 3
    project = studio.narration(text, {"": Casting(str(random_model("small")))}, options={"steps": 1})
    project = studio.render(studio.reopen(studio.render(project, [1])))
    assert (voices[0], voices[1].text) == (None, "This sentence is long enough to stand alone.")
    assert voices[2] is voices[1]
    assert [len(line.takes) for line in project] == [1, 1, 1]


def test_say_gives_the_librarys_speech_and_a_dry_run_its_very_words(command, engine, tmp_path, monkeypatch):
    text, said, speak = "[pause 0.5s] " + TEXT, [], Piper.speak
    monkeypatch.setattr(
        Piper,
        "speak",
        lambda self, *given: said.extend(one.pronunciation.phonemes for one in given[0]) or speak(self, *given),
    )
    assert command("say", text, "--seed=7", "-o", "a.wav")[0] == 0
    assert said == [segment["phonemes"] for segment in json.loads(command("say", text, "--dry-run")[1])["segments"]][1:]
    expected = asyncio.run(engine.speak(SpeechRequest(text, seed=7))).samples
    np.testing.assert_allclose(read_wav(tmp_path / "a.wav")[0], expected, atol=2**-15)


@pytest.mark.parametrize(
    ("suffix", "codec", "target"), [("wav", "pcm_s16le", -14), ("mp3", "mp3", -18), ("opus", "opus", -23)]
)
def test_exports_are_levelled_and_tagged(command, tmp_path, suffix, codec, target):
    (tmp_path / "Zoë.txt").write_text(TEXT, "utf-8")
    assert command("say", "-f", "Zoë.txt", "-o", f"a.{suffix}", f"--loudness={target}")[0] == 0
    found, (measured, peak) = probe(tmp_path / f"a.{suffix}"), loudness(tmp_path / f"a.{suffix}")
    assert (found["codec"], found["channels"], found["tags"]["title"]) == (codec, 1, "Zoë")
    assert "Synthetic speech" in found["tags"]["comment"]
    assert measured == pytest.approx(target, abs=0.5)
    assert peak < -1


def test_a_book_is_written_by_chapter_with_matching_subtitles(command, tmp_path):
    (tmp_path / "book.md").write_text(BOOK, "utf-8")
    options = ["--by-chapter", "--subtitles=srt", "--cast=Anna=piper-ljspeech"]
    assert command("say", "-f", "book.md", "-o", "livre.wav", *options)[0] == 0
    stems = ["livre 01 First light", "livre 02 Zoë's café"]
    assert sorted(path.name for path in tmp_path.glob("livre*")) == [
        f"{stem}.{kind}" for stem in stems for kind in ("srt", "wav")
    ]
    cues, (samples, rate) = pysubs2.load(tmp_path / f"{stems[1]}.srt"), read_wav(tmp_path / f"{stems[1]}.wav")
    assert [cue.plaintext.split(": ")[-1] for cue in cues] == ["Zoë's café?", "We open at noon,", "not before."]
    start = cues[2].start * rate // 1000
    assert not samples[start - rate + 50 : start - 50].any()
    assert samples[start : start + rate // 10].any()


def test_voices_of_different_loudness_and_rate_are_brought_together(studio, random_model, tmp_path):
    cast = {"Anna": Casting(str(random_model("small")))}
    project = studio.render(studio.narration(TEXT + "\n\nAnna: And this is the other voice speaking now.", cast))
    timeline = voice_track.whole(project)
    assert [entry.take.sample_rate for entry in timeline.entries] == 4 * [22050] + [24000]
    for name, entries in (("narrator", timeline.entries[:4]), ("anna", timeline.entries[4:])):
        with (tmp_path / "all.wav").open("wb") as file:
            asyncio.run(write_audio(project, timeline, file, Mastering("wav", -20), open_encoder))
        samples, rate = read_wav(tmp_path / "all.wav")
        part = samples[round(entries[0].start * rate) : round((entries[-1].start + entries[-1].take.seconds) * rate)]
        assert loudness(write_wav(tmp_path / f"{name}.wav", part, rate))[0] == pytest.approx(-20, abs=1)


def test_a_stopped_command_carries_on_and_then_keeps_nothing(command, quick_voice, monkeypatch, tmp_path):
    synthesize = Piper.synthesize

    async def fail_at_the_third(*given):
        if len(quick_voice) == 2:
            raise OSError("the disk is full")
        return await synthesize(*given)

    with monkeypatch.context() as patch:
        patch.setattr(Piper, "synthesize", fail_at_the_third)
        status, _, errors = command("say", TEXT, "-o", "a.wav")
    assert (status, list(tmp_path.glob("*.wav"))) == (1, [])
    assert "Run the same command to carry on" in errors
    assert "Carrying on" in command("say", TEXT, "-o", "another.mp3")[2]
    assert len(quick_voice) == 4
    assert list((cache_directory() / "unfinished").iterdir()) == []
