"""The real page, used as a person would."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from support.audio import read_wav, transcode, write_wav
from support.data import CLIPS, clip_path
from support.server import serving
from support.signals import noise
from vocoloco.hosts.native.hub import cached_files
from vocoloco.weights.catalogue import CATALOGUE


@pytest.fixture(scope="module")
def studio(visit, server):
    with visit(server) as opened:
        yield opened


@pytest.fixture
def page(studio):
    yield studio.page
    studio.assert_private()
    assert studio.errors == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def choose(page, label, path):
    with page.expect_file_chooser() as chooser:
        button(page, label).click()
    chooser.value.set_files(path)


def run(page, name):
    """Presses a job's button, waits for the job, and gives what went wrong, if anything."""
    button(page, name).click()
    expect(button(page, name)).to_be_enabled()
    return " ".join(page.get_by_role("alert").all_inner_texts())


def say(page, text, model="piper-ljspeech"):
    open_tab(page, "Speak")
    page.get_by_label("Model").select_option(model)
    page.get_by_label("Text").fill(text)
    return run(page, "Speak")


def saved_speech(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as WAV").click()
    return download.value.suggested_filename, *read_wav(download.value.path())


def test_speak_then_play_and_save(page):
    expect(page.get_by_text("piper-ljspeech is a download of 64 MB, once. Licence: MIT")).to_be_visible()
    assert say(page, "Good morning, Zoë.") == ""
    name, samples, rate = saved_speech(page)
    assert (name, rate) == ("Good morning Zoë.wav", 22050)
    assert 0.8 < len(samples) / rate < 2.5
    assert samples.std() > 0.02
    page.wait_for_function("() => document.querySelector('#speech').currentTime > 0")
    expect(page.get_by_text("piper-ljspeech is stored on this device")).to_be_visible()


def test_cancel_shows_progress_and_leaves_the_engine_usable(page):
    open_tab(page, "Speak")
    page.get_by_label("Text").fill("This would take a long time. " * 600)
    button(page, "Speak").click()
    expect(page.get_by_role("status")).to_have_text(re.compile(r"Speaking: \d+%, about \d+ (s|min) left"))
    button(page, "Cancel").click()
    assert say(page, "Oh.") == ""
    assert saved_speech(page)[0] == "Oh.wav"


def test_bad_input_gets_one_message(page, tmp_path):
    assert say(page, " ") == "The text is empty. Give some words to speak."
    assert "cannot read '<b>世界</b>'" in say(page, "<b>世界</b>")
    open_tab(page, "Transcribe")
    assert "Choose a file, or record one" in run(page, "Transcribe")
    choose(page, "Choose a file", __file__)
    assert re.fullmatch(r"That file is not audio .* Give a WAV.*", run(page, "Transcribe"))
    choose(page, "Choose a file", write_wav(tmp_path / "long.wav", noise(8000 * 31), 8000))
    assert "up to 30 s" in run(page, "Transcribe")


def test_transcribe_german(page):
    open_tab(page, "Transcribe")
    choose(page, "Choose a file", clip_path("de-fleurs-001"))
    page.get_by_label("Model").select_option("whisper-tiny")
    expect(page.get_by_text("whisper-tiny is a download of 154 MB")).to_be_visible()
    assert run(page, "Transcribe") == ""
    assert page.locator(".transcript").inner_text() == CLIPS["de-fleurs-001"]["whisper_tiny"]
    expect(page.get_by_text("German, 11.2 s")).to_be_visible()


def test_design_a_voice(page):
    open_tab(page, "Speak")
    page.get_by_label("Model").select_option("omnivoice")
    assert page.get_by_label("Language").locator("option").count() == 1 + 646
    page.get_by_label("Language").select_option("French")
    page.get_by_label("Accent").select_option("british accent")
    page.get_by_label("Dialect").select_option("四川话")
    assert "Keep one of them" in say(page, "Oui.", "omnivoice")
    page.get_by_label("Dialect").select_option("Any")
    assert say(page, "Oui.", "omnivoice") == ""
    assert saved_speech(page)[2] == 24000


def test_clone_a_phone_memo_with_whispers_transcript(page, tmp_path):
    open_tab(page, "Clone")
    expect(page.get_by_text("omnivoice is a download of")).to_be_visible()  # speaking fetched no encoder
    choose(page, "Choose a file", transcode(clip_path("en-lj-0008"), tmp_path / "memo.m4a", "m4a"))
    page.get_by_label("Transcribed by").select_option("whisper-tiny")
    assert run(page, "Clone voice") == ""
    assert page.locator(".transcript").inner_text().lower() == "has never been surpassed."

    button(page, "Speak with this voice").click()
    expect(page.get_by_label("Voice").locator("option:checked")).to_have_text("Cloned: memo.m4a")
    assert say(page, "Hello.", "omnivoice") == ""
    assert np.abs(saved_speech(page)[1]).max() > 0.05


def test_clone_from_the_microphone(page):
    open_tab(page, "Clone")
    button(page, "Record").click()
    page.get_by_role("button", name=re.compile(r"Stop recording \([2-9]")).click()
    page.get_by_label("What the clip says").fill("Beep")
    assert run(page, "Clone voice") == ""
    assert page.locator(".transcript").inner_text() == "Beep."


def test_the_doctor_rejects_random_weights(page):
    page.get_by_text("This device:").click()
    page.get_by_label("What to check").select_option("omnivoice")
    assert run(page, "Run the check") == ""
    verdicts = [line.split(".")[0] for line in page.locator(".checks li").all_inner_texts()]
    assert verdicts == ["Passed"] * 5 + ["Failed"] * 6


@pytest.mark.slow
def test_the_benchmark_shows_and_saves_its_results(page):
    if not page.get_by_label("What to time").is_visible():
        page.get_by_text("This device:").click()
    page.get_by_label("What to time").select_option("Codec")
    assert run(page, "Run the benchmark") == ""
    expect(page.get_by_role("row", name="Load codec-encoder, cached")).to_contain_text(re.compile(r"\d s"))
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save as JSON").click()
    results = json.loads(saving.value.path().read_text())["results"]
    assert [result["name"] for result in results] == page.locator(".figures [scope=row]").all_inner_texts()


def test_a_second_visit_downloads_and_converts_nothing(visit, server):
    list_files = """
        const models = await (await navigator.storage.getDirectory()).getDirectoryHandle("models");
        const folder = await models.getDirectoryHandle("piper-ljspeech");
        const files = await Array.fromAsync(folder.values(), (handle) => handle.getFile());
        return Object.fromEntries(files.map((file) => [file.name, file.lastModified]));"""
    with visit(server, "returning") as first:
        assert say(first.page, "Oh.") == ""
        stored = first.run(list_files)
        assert "README.md.gz" in stored  # the licence
    with visit(server, "returning") as second:
        assert say(second.page, "Oh.") == ""
        assert second.run(list_files) == stored
    assert [any(path.startswith("/models/") for path in opened.paths()) for opened in (first, second)] == [True, False]


@pytest.mark.skipif(
    bool(cached_files(CATALOGUE["omnivoice"])), reason="the server has OmniVoice, so the page asks no hub"
)
@pytest.mark.slow
def test_after_a_refused_download_a_folder_serves_for_good(visit, random_model):
    with serving() as url:
        with visit(url, "refused") as opened:
            page = opened.page
            refusal = dict(status=403, headers={"Access-Control-Allow-Origin": "*"})
            page.context.route("https://huggingface.co/**", lambda route: route.fulfill(**refusal))
            page.get_by_label("Model").select_option("omnivoice")
            expect(page.get_by_text(re.compile("download of 2.5 GB.*non-commercial", re.DOTALL))).to_be_visible()
            assert re.search(r"refused \(HTTP 403.*Use a folder", say(page, "Hi.", "omnivoice"))
            choose(page, "Use a folder", random_model("narrow"))
            expect(page.get_by_role("alert")).to_contain_text("another kind of model")
            choose(page, "Use a folder", random_model("small"))
            expect(page.get_by_text("omnivoice is stored on this device")).to_be_visible()
        with visit(url, "refused") as opened:
            assert opened.run("return (await engine.speak('Hi.', {model: 'omnivoice', steps: 1})).sampleRate;") == 24000
            opened.assert_private()


def test_a_browser_without_webgpu_is_told_what_to_do(visit, server):
    with visit(server, "no-webgpu", webgpu=False) as opened:
        expect(opened.page.get_by_role("alert")).to_contain_text("This browser has no WebGPU")
        expect(button(opened.page, "Speak")).to_be_disabled()
        assert "Use a current Chrome" in opened.run("return engine.speak('Hi.').catch((error) => error.message);")
        assert not any(path.startswith("/models/") for path in opened.paths())
        assert opened.run("return engine.tokenize('hello world');") == [14990, 1879]
