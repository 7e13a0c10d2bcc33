"""An interview to a quote and a Word file, through the real page with real models."""

import os
import re
import subprocess

import mammoth
import pytest
from playwright.sync_api import expect

from support.audio import read_wav, write_wav
from support.data import clip_path
from support.page import button, choose, downloads, open_tab, run
from support.speakers import conversation

SELECT = """([first, last]) => {
    const spans = [...document.querySelectorAll(".words span")];
    const [from, to] = [first, last].map((word) => spans.find((span) => span.textContent === word));
    document.activeElement.blur();
    getSelection().setBaseAndExtent(from, 0, to, to.childNodes.length);
}"""


@pytest.mark.slow
def test_two_people_are_told_apart_named_corrected_quoted_and_exported(shared_tab, tmp_path):
    page, (samples, turns) = shared_tab.page, conversation("en-lj-0001", "en-fleurs-005")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    open_tab(page, "Transcribe")
    page.get_by_label("Model").select_option("whisper-tiny")
    choose(page, "Choose a recording", write_wav(tmp_path / "Interview.wav", samples, 16000))
    page.get_by_label("Speakers").select_option("auto")
    assert run(page, "Transcribe") == ""
    names = page.locator(".byline bdi:not(:empty)").filter(has_text=re.compile("."))
    expect(names).to_have_text(["Speaker 1", "Speaker 2"])
    colours = page.evaluate(
        "[...document.querySelectorAll('.body.speaker')].map((one) => getComputedStyle(one).borderLeftColor)"
    )
    assert len(set(colours)) == 2

    button(page, "Speakers").click()
    button(page, "Play a sample of Speaker 2").click()
    button(page, "Pause a sample of Speaker 2").wait_for()
    page.get_by_label("Name of Speaker 2").fill("Dr <Zoë>")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["Speaker 1", "Dr <Zoë>"])
    page.get_by_label("Merge Speaker 1 into").select_option("Dr <Zoë>")
    expect(names).to_have_text(["Dr <Zoë>"])
    button(page, "Undo").click()

    page.evaluate(SELECT, ["separating", "patient"])
    page.get_by_label("Give the selection to").select_option("Speaker 1")
    expect(names).to_have_text(2 * ["Speaker 1", "Dr <Zoë>"])
    page.reload()
    expect(names).to_have_text(2 * ["Speaker 1", "Dr <Zoë>"])

    page.get_by_role("button", name="Edit at").nth(-2).click()
    page.keyboard.press("F8")
    page.get_by_label("Listening speed").select_option("2")
    page.get_by_label("Text (a new line").focus()
    page.keyboard.press("F7")
    expect(page.locator(".playing")).to_contain_text("hospital")
    button(page, "Stop playing").click()
    button(page, "Cancel").click()

    page.evaluate(SELECT, ["hospital", "protocol"])
    button(page, "Copy the quote").click()
    page.get_by_text("Copied the quote.").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == "“hospital has followed protocol” (Dr <Zoë>, 0:11)"
    if folder := os.environ.get("SCREENSHOTS"):
        button(page, "Speakers").click()
        page.evaluate(SELECT, ["hospital", "protocol"])
        page.screenshot(path=f"{folder}/interview.png")
    ((name, clip),) = downloads(page, "Save the clip").items()
    assert (name, 1.5 < len(read_wav(clip)[0]) / 16000 < 3) == ("Interview at 0m11s.wav", True)

    button(page, "Export").click()
    page.get_by_label("Format").select_option("docx")
    page.get_by_label("Put its time").check()
    with downloads(page, "Save the transcript")["Interview.docx"].open("rb") as file:
        read = re.findall(r"<p>\[0:00:(\d\d)\] <strong>(.*?):</strong> (\w+)", mammoth.convert_to_html(file).value)
    assert [row[1] for row in read] == 2 * ["Speaker 1", "Dr &lt;Zoë&gt;"]
    assert [row[2].lower() for row in read[:3]] == ["printing", "the", "separating"]
    assert [int(row[0]) for row in read[:2]] == pytest.approx([start for start, *_ in turns], abs=1.5)
    shared_tab.assert_private()
    assert shared_tab.errors == []


@pytest.mark.slow
def test_a_track_is_picked_and_of_several_files_a_bad_one_stops_no_other(shared_tab, tmp_path):
    page, short, other = shared_tab.page, clip_path("en-lj-0008"), clip_path("en-librispeech-6930-75918-0000")
    tracks = ("-i", other, "-i", short, "-map", "0", "-map", "1", "-metadata:s:a:1", "title=Guest", "-c:a", "libopus")
    subprocess.run(["ffmpeg", "-v", "error", *tracks, tmp_path / "two.mkv"], check=True)
    open_tab(page, "Transcribe")
    page.get_by_label("Model").select_option("whisper-tiny")
    choose(page, "Choose a recording", tmp_path / "two.mkv")
    page.get_by_label("It has 2 audio tracks").select_option(label="Track 2 (Guest)")
    assert run(page, "Transcribe") == ""
    expect(page.locator(".words")).to_contain_text("never been surpassed")

    button(page, "Back to the list").click()
    choose(page, "Choose a recording", [other, __file__, short])
    button(page, "Transcribe").click()
    expect(page.get_by_role("alert")).to_contain_text("test_interview.py: That file is not audio")
    expect(page.locator(".entries strong")).to_contain_text([short.stem, other.stem])
    expect(page.locator(".entries li").first).not_to_contain_text("Unfinished")
