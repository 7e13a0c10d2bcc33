"""An interview to checked subtitles, through the real page with real models."""

import json

import numpy as np
import pysubs2
import pytest
from playwright.sync_api import expect

from support.audio import transcode, write_wav
from support.data import clip_path
from support.page import button, choose, downloads, open_tab, run, settled
from vocoloco.hosts.native.media import read_audio


def test_transcribe_resume_correct_export_and_send_to_dubbing(shared_tab, tmp_path):
    page = shared_tab.page
    open_tab(page, "Transcribe")
    page.get_by_label("Model").select_option("whisper-tiny")
    choose(page, "Choose a recording", transcode(clip_path("en-fleurs-005"), tmp_path / "Entrevue à midi.m4a", "m4a"))
    button(page, "Transcribe").click()
    button(page, "Stop").wait_for()

    page = shared_tab.reopen(page.url)
    assert run(page, "Transcribe the rest") == ""
    expect(page.locator("#tally")).to_have_text("English · 0:11")
    page.get_by_text("separating", exact=True).click()
    page.wait_for_function("() => ['separating', 'the'].includes(document.querySelector('.now')?.textContent)")
    button(page, "Stop playing").click()

    page.keyboard.press("/")
    page.keyboard.type("INFECTION")
    expect(page.locator(".found")).to_have_count(2)
    page.get_by_label("Replace with").fill("<b>rot</b> -->")
    button(page, "Replace all").click()
    expect(page.locator(".items")).to_contain_text("for <b>rot</b> --> control")
    button(page, "Undo").click()
    expect(page.locator(".found")).to_have_count(2)
    page.get_by_role("button", name="Edit at").first.click()
    text = page.get_by_label("Text (a new line")
    text.fill(text.input_value().replace("hospital", "clinic"))
    page.get_by_label("Speaker from here on").fill("Dr Zoë")
    page.keyboard.press("Enter")
    expect(page.locator(".byline").first).to_contain_text("Dr Zoë")

    button(page, "Export").click()
    files = {}
    for style in ("txt", "json", "srt", "vtt"):
        page.get_by_label("Format").select_option(style)
        files[style] = downloads(page, "Save the transcript")[f"Entrevue à midi.{style}"]
    assert files["txt"].read_text("utf-8").startswith("Dr Zoë: The clinic has followed protocol")
    words = [word for part in json.loads(files["json"].read_bytes())["segments"] for word in part["words"]]
    assert [word["start"] for word in words] == sorted(word["start"] for word in words)
    for style in ("srt", "vtt"):
        cues = pysubs2.load(files[style])
        assert len(cues) >= 2
        assert cues[0].start == round(1000 * words[0]["start"])

    button(page, "Send to dubbing").click()
    expect(page.get_by_label("Dr Zoë")).to_be_visible()
    button(page, "Create the project").click()
    expect(page.locator(".item .text").first).to_contain_text("The clinic has followed")
    shared_tab.assert_private()
    assert shared_tab.errors == []


@pytest.mark.slow
def test_dictation_shows_text_while_the_microphone_is_on(visit, server, tmp_path):
    clip = read_audio(clip_path("en-lj-0008"), 30)
    said = write_wav(tmp_path / "said.wav", np.pad(clip.samples, (clip.sample_rate, 0)), clip.sample_rate)
    with visit(server, adapter="lavapipe", flags=[f"--use-file-for-fake-audio-capture={said}%noloop"]) as opened:
        page = opened.page
        open_tab(page, "Transcribe")
        page.get_by_label("Model").select_option("whisper-tiny")
        button(page, "Dictate").click()
        expect(page.locator(".words")).to_contain_text("never been surpassed")
        button(page, "Stop dictating").click()
        assert settled(page) == ""
        expect(page.locator(".words")).to_have_count(1)
        expect(button(page, "Transcribe the rest")).to_have_count(0)
