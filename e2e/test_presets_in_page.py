"""Kokoro's voices in the page, on its real weights."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from support.page import button, downloads, open_tab, run, say
from support.server import serving
from vocoloco import Engine

pytestmark = pytest.mark.slow

AS_IF_ON_A_GPU = """async () => {
    const app = document.querySelector("script[type=module]").src;
    const { state } = await import(new URL("shared/state.js", app));
    while (!state.device) await new Promise((resolve) => setTimeout(resolve, 50));
    state.device = { ...state.device, isSoftware: false };
}"""
SCENE = "Quillaby met Zorvath.\n\nAnn: Is it Zorvath's?\nBob: Yes, Zorvath said so.\nAnn: Good.\nBob: Yes."


@pytest.fixture(scope="module")
def tab(visit, server, published):
    published("kokoro")
    with visit(server, "presets") as opened:
        yield opened
        assert opened.errors == []


def test_a_visitor_with_a_gpu_is_offered_kokoro_and_hears_samples_before_any_download(tab, pytestconfig):
    page = tab.page
    offer, voices = button(page, "Use Kokoro (326 MB)"), page.get_by_label("Voice")
    expect(voices.locator("optgroup[label=Kokoro] option").first).to_have_text("Heart (American, female, grade A)")
    if not pytestconfig.getoption("--gpu"):
        expect(offer).to_have_count(0)
        page.evaluate(AS_IF_ON_A_GPU)
    expect(offer).to_be_visible()
    button(page, "Not now").click()
    expect(offer).to_have_count(0)

    voices.select_option("preset:bm_george")
    button(page, "Play a sample of George").click()
    button(page, "Pause a sample of George").wait_for()
    assert not [path for path in tab.paths() if "/models/" in path or ("/voices/" in path and path.endswith(".bin"))]


def test_a_blend_joins_the_voices(tab):
    page = tab.page
    open_tab(page, "Voices")
    page.get_by_text("Presets and blends").click()
    page.get_by_label("Blend", exact=True).fill("af_heart*2+am_micheal")
    assert "Did you mean am_michael?" in run(page, "Add the blend")
    page.get_by_label("Blend", exact=True).fill("AF_HEART * 2 + am_michael")
    assert run(page, "Add the blend") == ""
    open_tab(page, "Speak")
    expect(page.get_by_label("Voice")).to_have_value("preset:af_heart*2+am_michael")


def test_a_new_cast_has_distinct_voices_and_guessed_words_can_be_corrected(tab):
    page = tab.page
    open_tab(page, "Narrate")
    page.get_by_label("Voice").select_option("preset:af_heart")
    page.get_by_label("Text").fill(SCENE)
    expect(page.get_by_label("Ann")).to_have_value("preset:am_michael")
    expect(page.get_by_label("Bob")).to_have_value("preset:af_bella")
    assert run(page, "Create the project") == ""

    expect(page.locator("#guesses label")).to_have_text(["Zorvath (3 times)", "Quillaby", "Use them in"])
    page.get_by_label("Zorvath (3 times)").fill("zor-VATH")
    assert run(page, "Save the corrections") == ""
    expect(page.get_by_label("Zorvath (3 times)")).to_have_count(0)
    page.reload()
    expect(page.locator("#guesses label")).to_have_text(["Quillaby", "Use them in"])


def test_a_chosen_voice_is_understood_and_again_after_a_restart_with_no_server(
    visit, published, pytestconfig, tmp_path
):
    def spoken(page, text):
        assert say(page, text, "preset:bf_emma") == ""
        button(page, "Export").click()
        page.get_by_label("Format").select_option("wav")
        ((name, path),) = downloads(page, "Save the audio").items()
        return shutil.copy(path, tmp_path / name)

    published("kokoro")
    with serving() as url, visit(url, "kokoro", "lavapipe") as home:
        if not pytestconfig.getoption("--gpu"):
            home.page.evaluate(AS_IF_ON_A_GPU)
        assert run(home.page, "Use Kokoro (326 MB)") == ""
        expect(home.page.get_by_label("Voice")).to_have_value("preset:af_heart")
        online = spoken(home.page, "Please read it.")
        expect(home.page.locator("#offline")).to_have_text("Ready offline with kokoro.")
        home.page.context.new_cdp_session(home.page).send("Network.clearBrowserCache")
        home.assert_private()

    with visit(url, "kokoro", "lavapipe") as plane:
        offline = spoken(plane.page, "We live here.")
        assert "am_puck has not been used here yet" in say(plane.page, "Hello.", "preset:am_puck")

    heard = [Engine().transcribe(sound, model="whisper-tiny", language="en").text for sound in (online, offline)]
    assert [re.findall(r"\w+", text.lower()) for text in heard] == [["please", "read", "it"], ["we", "live", "here"]]
