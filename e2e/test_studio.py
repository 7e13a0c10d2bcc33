"""The real page, used as a person would."""

import json
import re

import pytest
from playwright.sync_api import expect

from support.audio import read_wav, transcode, write_wav
from support.data import DATA, clip_path
from support.page import button, choose, downloads, drop, open_tab, problems, run, say, settled
from support.server import serving
from support.signals import noise
from vocoloco import Voice
from vocoloco.hosts.native.hub import cached_files
from vocoloco.weights.catalogue import CATALOGUE


@pytest.fixture
def page(shared_tab):
    yield shared_tab.page
    shared_tab.assert_private()
    assert shared_tab.errors == []


def saved_speech(page):
    button(page, "Export").click()
    page.get_by_label("Format").select_option("WAV")
    ((name, path),) = downloads(page, "Save the audio").items()
    return name, *read_wav(path)


def test_speak_read_along_save_and_find_it_in_the_history(page):
    expect(page.get_by_text("piper-ljspeech is a download of 64 MB, once.")).to_contain_text("English. Licence: MIT")
    page.get_by_label("Text").fill("Good morning, Zoë.")
    page.keyboard.press("Control+Enter")
    page.wait_for_function("() => document.querySelector('.now')?.textContent === 'Zoë.'")
    name, samples, rate = saved_speech(page)
    assert (name, rate) == ("Good morning Zoë.wav", 22050)
    assert 0.8 < len(samples) / rate < 2.5
    assert samples.std() > 0.02
    expect(page.get_by_text("piper-ljspeech is stored on this device")).to_be_visible()
    expect(page.get_by_role("region", name="History").get_by_role("link")).to_contain_text("Good morning Zoë")


def test_stopping_shows_progress_and_leaves_the_engine_usable(page):
    page.evaluate("() => { window.locks = 0; navigator.wakeLock.request = async () => ({release() {}, n: ++locks}); }")
    page.get_by_label("Text").fill("This would take a long time. " * 600)
    button(page, "Speak").click()
    expect(page.locator(".job")).to_contain_text(re.compile(r"Rendering: \d+%, about \d+ (s|min|h) left"))
    # A hidden page loses its wake lock, so one that is shown again must ask anew.
    assert page.evaluate("() => -locks + (document.dispatchEvent(new Event('visibilitychange')) && locks)") == 1
    button(page, "Stop").click()
    assert say(page, "Oh.") == ""
    assert saved_speech(page)[0] == "Oh.wav"


def test_bad_input_gets_one_message(page, tmp_path):
    assert re.fullmatch("The text (is empty|has nothing).*", say(page, " "))
    assert "cannot read '世界'" in say(page, "<b>世界</b>")
    open_tab(page, "Transcribe")
    choose(page, "Choose a recording", __file__)
    assert re.fullmatch(r"That file is not audio .* Give a WAV.*", run(page, "Transcribe"))
    open_tab(page, "Voices")
    for samples, message in ((noise(8000 * 301), "up to 5 minutes"), (0 * noise(8000), "Check the microphone")):
        choose(page, "Choose a recording", write_wav(tmp_path / "memo.wav", samples, 8000))
        expect(page.get_by_role("alert")).to_contain_text(message)
    choose(page, "Choose a recording", transcode(clip_path("en-lj-0008"), tmp_path / "memo.m4a", "alac"))
    expect(page.get_by_role("alert")).to_contain_text(re.compile("lossless .* Compressed in Settings"))
    for name, message in (("a.voice", "not a voice file"), ("a.vocoloco", "not a project"), ("a.srt", "a.srt")):
        drop(page, name, b"nonsense")
        expect(page.get_by_role("alert")).to_contain_text(message)


def test_the_language_picker_tells_how_well_each_is_served(page):
    open_tab(page, "Speak")
    page.get_by_label("Voice").select_option("model:omnivoice")
    page.get_by_label("Language").click()
    for search, facts in (
        ("abua", "Abua.*10.. h of training.*No number reading.*No checking"),
        ("Mandarin", "Chinese zh"),
        ("Farsi", "Persian"),
        ("Deutsch", "German"),
        ("Español", "Spanish"),
        ("russ", "Russian.*Reads numbers.*Checked"),
    ):
        page.get_by_label("Search").fill(search)
        expect(page.get_by_role("dialog").get_by_role("listitem").first).to_contain_text(re.compile(facts, re.DOTALL))
    page.keyboard.press("Enter")
    expect(page.get_by_label("Language")).to_contain_text("Russian")


@pytest.mark.slow
def test_the_chosen_language_reads_the_numbers(page):
    open_tab(page, "Speak")
    page.get_by_label("Voice").select_option("model:omnivoice")
    page.get_by_label("Language").click()
    page.get_by_label("Search").fill("russ")
    page.keyboard.press("Enter")
    page.get_by_label("Text").fill("22 000 км")
    page.get_by_label("Insert a pause or a sound").select_option("laughter")
    assert run(page, "Speak") == ""
    page.locator(".item .text").click()
    expect(page.get_by_label("Spoken as")).to_have_value(re.compile(r"двадцать две тысячи километров \[laughter\]"))
    assert saved_speech(page)[2] == 24000


@pytest.mark.slow
def test_design_a_voice_then_rename_export_delete_and_undo(page):
    open_tab(page, "Voices")
    page.get_by_text("Design a voice").click()
    page.get_by_label("Accent").select_option("british accent")
    page.get_by_label("Dialect").select_option("四川话")
    page.get_by_label("Sample", exact=True).fill("This is the sentence that I would like to hear.")
    assert "Keep one of them" in run(page, "Audition")
    page.get_by_label("Dialect").select_option("Any")
    assert run(page, "Audition") == ""
    page.get_by_label("Name for this voice").fill("Nan")
    page.keyboard.press("Enter")

    button(page, "Rename Nan").click()
    page.get_by_label("New name").fill("Zoë 語")
    page.keyboard.press("Enter")
    voice = Voice.load(downloads(page, "Export Zoë 語")["Zoë 語.voice"])
    assert (voice.design, len(voice.codes)) == ("british accent", 1)
    button(page, "Delete Zoë 語").click()
    expect(page.get_by_text("No voices yet")).to_be_visible()
    button(page, "Undo").dblclick()
    expect(button(page, "Play Zoë 語")).to_be_focused()
    drop(page, "other.voice", (DATA / "studio-v1" / "sample.voice").read_bytes())
    expect(page.get_by_role("region", name="Library").locator("strong")).to_have_text(["Zoë", "Zoë 語"])


@pytest.mark.slow
def test_the_library_can_be_listed_while_voices_are_added(shared_tab):
    added, listed = shared_tab.run(
        """const call = (...parts) => engine.internalCall(...parts), file = new File([blob(given)], "a.voice");
           let isAdding = true;
           const listing = (async () => { while (isAdding) await call("voices"); })();
           const added = [];
           while (added.length < 20) added.push(await call("import_voice", {}, file));
           isAdding = false;
           await listing;
           const listed = (await call("voices")).map(({name}) => name);
           for (const name of added) await call("remove_voice", {name});
           return [added, listed];""",
        (DATA / "studio-v1" / "sample.voice").read_bytes(),
    )
    assert len(set(added) & set(listed)) == 20


@pytest.mark.slow
def test_clone_from_the_microphone(page):
    open_tab(page, "Voices")
    page.get_by_text("Models", exact=True).last.click()
    page.get_by_label("Transcribed by").select_option("whisper-tiny")
    page.evaluate("navigator.audioSession = {}")
    button(page, "Record").click()
    page.wait_for_function("() => document.querySelector('meter')?.value > 0.5")
    expect(page.locator(".recording")).to_have_text(re.compile("0:0[2-9]"))
    assert page.evaluate("navigator.audioSession.type") == "play-and-record"
    button(page, "Stop recording").click()
    expect(page.get_by_role("button", name=re.compile(r"Download whisper-tiny \(\d+ MB\)"))).to_be_visible()
    assert (settled(page), page.evaluate("navigator.audioSession.type")) == ("", "playback")
    expect(page.get_by_text("whisper-tiny is a download of")).to_be_visible()
    page.get_by_label("What the excerpt says").fill("Beep")
    button(page, "Save the voice").click(force=True)
    expect(page.get_by_role("region", name="Activity")).to_contain_text("Confirm that the voice's owner has agreed.")
    page.get_by_label("owner has agreed").check()
    button(page, "Save the voice").click()
    expect(page.get_by_text("“My voice” is ready.")).to_be_visible()
    assert problems(page) == ""


@pytest.mark.slow
def test_the_doctor_rejects_random_weights(page):
    open_tab(page, "Models")
    page.get_by_text("This device:").click()
    page.get_by_label("What to check").select_option("omnivoice")
    assert run(page, "Run the check") == ""
    verdicts = [line.split(".")[0] for line in page.locator(".checks li").all_inner_texts()]
    assert verdicts == ["Passed"] * 5 + ["Failed"] * 8


@pytest.mark.slow
def test_the_benchmark_shows_and_saves_its_results(page):
    open_tab(page, "Models")
    if not page.get_by_label("What to time").is_visible():
        page.get_by_text("This device:").click()
    page.get_by_label("What to time").select_option("Codec")
    assert run(page, "Run the benchmark") == ""
    expect(page.get_by_role("row", name="Load codec-encoder, cached")).to_contain_text(re.compile(r"\d s"))
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save as JSON").click()
    results = json.loads(saving.value.path().read_text())["results"]
    assert [result["name"] for result in results] == page.locator(".figures [scope=row]").all_inner_texts()


@pytest.mark.slow
def test_a_second_visit_downloads_and_converts_nothing(visit, server):
    list_files = """
        const models = await (await navigator.storage.getDirectory()).getDirectoryHandle("models");
        const folder = await models.getDirectoryHandle("piper-ljspeech");
        const files = await Array.fromAsync(folder.values(), (handle) => handle.getFile());
        return Object.fromEntries(files.map((file) => [file.name, file.lastModified]));"""
    with visit(server, "returning", "lavapipe") as first:
        assert say(first.page, "Oh.") == ""
        stored = first.run(list_files)
        assert "README.md.gz" in stored  # the licence
    with visit(server, "returning", "lavapipe") as second:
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
            page.get_by_label("Voice").select_option("model:omnivoice")
            expect(page.get_by_text(re.compile("download of 2.5 GB.*non-commercial", re.DOTALL))).to_be_visible()
            assert re.search(r"refused \(HTTP 403.*Use a folder", say(page, "Hi.", "model:omnivoice"))
            choose(page, "Use a folder", random_model("narrow"))
            expect(page.get_by_role("alert")).to_contain_text("another kind of model")
            choose(page, "Use a folder", random_model("small"))
            expect(page.get_by_text("omnivoice is stored on this device")).to_be_visible()
        with visit(url, "refused") as opened:
            assert opened.run("return (await engine.speak('Hi.', {model: 'omnivoice', steps: 1})).sampleRate;") == 24000
            opened.assert_private()


@pytest.mark.slow
def test_a_browser_without_webgpu_is_told_what_to_do(visit, server):
    with visit(server, "no-webgpu", adapter=None) as opened:
        expect(opened.page.get_by_role("alert")).to_contain_text("This browser has no WebGPU")
        expect(button(opened.page, "Speak")).to_be_disabled()
        assert "Use a current Chrome" in opened.run("return engine.speak('Hi.').catch((error) => error.message);")
        assert not any(path.startswith("/models/") for path in opened.paths())
        assert opened.run("return engine.tokenize('hello world');") == [14990, 1879]
