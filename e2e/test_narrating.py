"""The studio's main job, through the real page: clone from a memo, narrate, check, resume, edit and export.

Cloning runs on a random checkpoint. Narrating and checking use the real starter voice and Whisper.
"""

import re
import zipfile

import numpy as np
import pysubs2
import pytest
from playwright.sync_api import expect

from support.audio import read_wav, transcode, write_wav
from support.data import CLIPS, clip_path
from support.page import button, choose, downloads, drop, open_tab, run, settled
from support.probe import loudness, probe
from vocoloco import Voice
from vocoloco.hosts.native.media import read_audio

TEXT = "The rain had stopped.\n\nWe waited 2 hours.\n\nThen we went home."
# As closing the tab would, but at an exact moment.
STOP_THE_WORKER_AT = """(tally) => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
        window.worker = this;
        post.call(this, message);
    };
    const look = () => document.querySelector("#tally")?.textContent.startsWith(tally) && worker.terminate();
    new MutationObserver(look).observe(document.body, {subtree: true, childList: true, characterData: true});
}"""
MEMO_CLIP = "en-lj-0001"


def seconds_shown(page):
    return [re.search(r"[\d.]+ s|$", text)[0] for text in page.locator(".item .state").all_inner_texts()]


def test_clone_from_a_70_second_phone_memo(shared_tab, tmp_path):
    page, clip = shared_tab.page, read_audio(clip_path(MEMO_CLIP), 30)
    room = 0.001 * np.random.default_rng(0).standard_normal(70 * clip.sample_rate)
    room[25 * clip.sample_rate :][: len(clip.samples)] += 0.9 * clip.samples
    memo = transcode(write_wav(tmp_path / "room.wav", room, clip.sample_rate), tmp_path / "Zoë's memo.m4a", "m4a")

    open_tab(page, "Voices")
    page.get_by_text("Models", exact=True).last.click()
    page.get_by_label("Transcribed by").select_option("whisper-tiny")
    choose(page, "Choose a recording", memo)
    transcript = page.get_by_label("What the excerpt says")
    transcript.wait_for()
    if (offer := page.get_by_role("button", name="and draft the text")).count():  # no earlier test has downloaded it
        offer.click()
    expect(transcript).not_to_have_value("")
    start, stop = (float(page.get_by_label(f"{edge} of the excerpt").input_value()) for edge in ("Start", "End"))
    assert 24.8 < start < start + 3 <= stop < 35
    heard = re.findall(r"\w+", transcript.input_value().lower())
    assert " ".join(heard[2:7]) in " ".join(re.findall(r"\w+", CLIPS[MEMO_CLIP]["transcript"].lower()))
    assert len(heard) > 7

    transcript.fill("Corrected by hand.")
    page.get_by_label("End of the excerpt").press("ArrowRight")
    expect(page.get_by_text("The excerpt has moved")).to_be_visible()
    drop(page, "notes.m4a", b"nonsense")
    expect(page.get_by_role("alert")).to_contain_text("not audio")
    page.reload()
    expect(transcript).to_have_value("Corrected by hand.")
    page.get_by_label("owner has agreed").check()
    button(page, "Save the voice").click()
    expect(page.get_by_text("“Zoë's memo” is ready.")).to_be_visible()
    voice = Voice.load(downloads(page, "Export Zoë's memo")["Zoë's memo.voice"])
    assert (voice.text, len(voice.codes)) == ("Corrected by hand.", 1)
    assert voice.clip.duration == pytest.approx(stop - start + 0.25, abs=0.06)

    page.get_by_role("listitem").filter(has_text="Zoë's memo").get_by_role("button", name="Speak with it").click()
    page.get_by_label("Text").fill("Hi.")
    assert run(page, "Speak") == ""
    expect(page.locator(".item .state")).to_contain_text(" s")


def test_narrate_close_the_tab_resume_edit_and_export(shared_tab, server):
    page = shared_tab.page
    open_tab(page, "Transcribe")
    page.get_by_label("Model").select_option("whisper-tiny")
    open_tab(page, "Narrate")
    page.get_by_label("Text").fill(TEXT)
    page.get_by_label("Title").fill("Zoë: 第1章")
    page.get_by_label("Voice").select_option("model:piper-ljspeech")
    button(page, "Create the project").click()
    page.evaluate(STOP_THE_WORKER_AT, "2 of 3")
    button(page, "Render").click()
    page.wait_for_function("() => document.querySelector('.now')")
    assert seconds_shown(page)[-1] == "", "playing began before the rest was rendered"
    expect(page.locator("#tally")).to_contain_text("2 of 3 segments")
    before = seconds_shown(page)

    page = shared_tab.reopen(server)
    open_tab(page, "Narrate")
    expect(page.get_by_role("listitem").filter(has_text="Zoë: 第1章")).to_contain_text("2 of 3 segments")
    page.get_by_role("link", name="Zoë: 第1章").click()
    expect(page.locator("#tally")).to_contain_text("2 of 3 segments")
    assert seconds_shown(page) == before
    page.get_by_role("button", name="We waited 2 hours.").click()
    expect(page.get_by_label("Spoken as")).to_have_value("We waited two hours.")
    page.get_by_label("Written").fill("We waited 3 days.")
    button(page, "Save").click()
    expect(page.get_by_label("Written")).to_have_count(0)
    assert settled(page) == ""
    shown = seconds_shown(page)
    assert shown[1] != "", "the edited sentence was rendered"
    assert shown[::2] == before[::2], "and no other"
    assert run(page, "Render the rest") == ""
    # Now and then the smallest Whisper mishears a good take every time. It is then flagged.
    assert page.get_by_label("Checked", exact=True).count() + page.locator(".flagged").count() == 3
    assert page.locator(".flagged").count() <= 1
    page.get_by_role("button", name="We waited 3 days.").click()
    expect(page.get_by_role("list", name="Takes")).to_contain_text("“We waited 2 hours.”")

    button(page, "Export").click()
    page.get_by_label("Subtitles").select_option("SRT")
    for label, suffix, codec, target in (
        ("MP3", "mp3", "mp3", -16),
        ("Opus", "opus", "opus", -18),
        ("WAV", "wav", "pcm_s16le", -23),
    ):
        page.get_by_label("Format").select_option(label)
        page.get_by_label("Loudness").select_option(str(target))
        files = downloads(page, "Save the audio", 2)
        audio, cues = files[f"Zoë 第1章.{suffix}"], pysubs2.load(files["Zoë 第1章.srt"])
        found, (measured, peak) = probe(audio), loudness(audio)
        assert (found["codec"], found["tags"]["title"]) == (codec, "Zoë: 第1章")
        assert "Synthetic speech" in found["tags"]["comment"]
        assert (measured, peak < -0.5) == (pytest.approx(target, abs=1), True)
        assert [cue.plaintext for cue in cues] == TEXT.replace("2 hours", "3 days").split("\n\n")
        assert cues[-1].end / 1000 == pytest.approx(found["seconds"], abs=0.4)
    samples = read_wav(audio)[0]

    backup = downloads(page, "Back up the project")["Zoë 第1章.vocoloco"]
    drop(page, "copy.vocoloco", backup.read_bytes())
    assert settled(page) == ""
    button(page, "Export").click()
    np.testing.assert_array_equal(read_wav(downloads(page, "Save the audio", 2)["Zoë 第1章.wav"])[0], samples)
    button(page, "Back to the list").click()
    expect(page.get_by_role("link", name="Zoë: 第1章")).to_have_count(2)
    shared_tab.assert_private()
    assert shared_tab.errors == []


@pytest.mark.slow
def test_a_cast_a_dictionary_and_a_file_for_each_chapter(shared_tab):
    page = shared_tab.page
    drop(
        page,
        "Play.md",
        "# Un\n\nAnna: Café.\n\n# Deux\n\nAnna: Siobhan, ça va? Très bien, où est Zoë?".encode("cp1252"),
    )
    expect(page.locator(".preview")).to_contain_text("où est Zoë")
    page.get_by_label("Encoding").select_option("cp1251")
    expect(page.locator(".preview")).to_contain_text("oщ est Zoл")
    page.get_by_label("Encoding").select_option("cp1252")
    page.get_by_label("Voice").select_option("model:omnivoice")
    page.get_by_label("Anna").select_option("model:omnivoice")
    page.get_by_label("Check each take").uncheck()
    button(page, "Create the project").click()

    button(page, "Settings").click()
    button(page, "Add a word").click()
    page.get_by_label("Written").fill("Siobhan")
    page.get_by_label("Said as").fill("Shivawn")
    page.get_by_label("Quality").select_option("Fast")
    assert run(page, "Hear entry 1") == ""
    page.get_by_role("button", name="Siobhan").press("Enter")  # the panel covers it
    button(page, "Apply").click()
    expect(page.get_by_label("Spoken as")).to_have_value(re.compile("^Shivawn, ça va"))
    assert run(page, "Render") == ""

    button(page, "Export").click()
    page.get_by_label("Format").select_option("MP3")
    page.get_by_label("Subtitles").select_option("VTT")
    page.get_by_label("Part").select_option("each")
    ((_, path),) = downloads(page, "Save the audio").items()
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        assert sorted(name.split(" ", 1)[1] for name in archive.namelist()) == [
            "01 Un.mp3",
            "01 Un.vtt",
            "02 Deux.mp3",
            "02 Deux.vtt",
        ]
        assert (
            "<v Anna>Siobhan" in archive.read(next(name for name in archive.namelist() if "Deux.vtt" in name)).decode()
        )


def test_a_long_book_draws_only_what_is_in_sight(shared_tab, tmp_path):
    page = shared_tab.page
    paragraphs = [
        f"Paragraph {number} begins here, and it goes on for a while. Then it ends, as they all do."
        for number in range(5800)
    ]
    chapters = [
        f"Chapter {index + 1}\n\n" + "\n\n".join(paragraphs[index * 200 : (index + 1) * 200]) for index in range(29)
    ]
    (book := tmp_path / "Book.txt").write_text("\n\n".join(chapters))
    assert book.stat().st_size > 500_000
    open_tab(page, "Narrate")
    page.get_by_label("Voice").select_option("model:piper-ljspeech")
    choose(page, "Open a file", book)
    button(page, "Create the project").click()
    expect(page.locator("#tally")).to_contain_text(re.compile(r"0 of 11,6\d\d segments"))
    page.get_by_label("Go to a chapter").select_option("Chapter 29")
    expect(page.get_by_text("Paragraph 5600 begins")).to_be_in_viewport()
    page.mouse.wheel(0, -200_000)
    expect(page.get_by_text("Paragraph 5610 begins")).not_to_be_in_viewport()
    page.wait_for_function(
        "() => document.elementFromPoint(innerWidth / 2, innerHeight / 2).closest('.item, .chapter')"
    )
    assert page.locator(".item").count() < 200
