"""The page, used out of order: in two tabs, with an editor left open, and reloaded at the worst moment."""

import random
import re

import pysubs2
import pytest
from playwright.sync_api import expect

from support.browser import Visit
from support.data import DATA
from support.page import button, downloads, drop, open_tab, problems, run, settled

SAMPLES = DATA / "studio-v1"
WORDS = "oh ah yes no go up".split()
BUTTONS = ["Redo", "Save", "Cancel", "New take", "Render"]
ON_SCREEN = """() => [...document.querySelectorAll(".items .text, #segment-text")]
    .map((part) => part.value || (part.querySelector(".hint") ? "" : part.textContent)).join(" ")"""


@pytest.fixture
def page(shared_tab):
    yield shared_tab.page
    assert shared_tab.errors == []


def narrate(page, text):
    open_tab(page, "Narrate")
    page.get_by_label("Voice").select_option("model:piper-ljspeech")
    page.get_by_label("Text").fill(text)
    page.get_by_label("Check each take").uncheck()
    assert run(page, "Create the project") == ""


def reload(page):
    page.reload()
    page.locator("#tally").wait_for()


def exported_words(page):
    if not page.get_by_label("Subtitles").is_visible():
        button(page, "Export").click()
    page.get_by_label("Format").select_option("WAV")
    page.get_by_label("Subtitles").select_option("SRT")
    (path,) = (path for name, path in downloads(page, "Save the audio", 2).items() if name.endswith(".srt"))
    return " ".join(cue.plaintext for cue in pysubs2.load(path)).split()


@pytest.mark.slow
def test_two_tabs_keep_each_others_drafts_choices_voices_and_edits(page, server):
    other = Visit(page.context, server).page
    open_tab(page, "Speak")
    page.get_by_label("Text").fill("Typed in the first.")
    page.get_by_label("Voice").select_option("model:omnivoice")
    open_tab(other, "Narrate")
    other.get_by_label("Text").fill("Typed in the second.")
    open_tab(other, "Transcribe")
    other.get_by_label("Model").select_option("whisper-tiny")
    stored = other.evaluate(
        "['drafts', 'preferences'].map((name) => JSON.parse(localStorage['vocoloco ' + name]).value)"
    )
    assert stored[0] == {"speech": "Typed in the first.", "narration": "Typed in the second."}
    assert (stored[1]["voice"], stored[1]["transcriber"]) == ("model:omnivoice", "whisper-tiny")

    voices = page.get_by_label("Voice").locator("option[value^='voice:']")
    count = voices.count()
    drop(other, "a.voice", (SAMPLES / "sample.voice").read_bytes())
    expect(voices).to_have_count(count + 1)

    narrate(page, "The first is here.\n\nThe second is there.")
    other.goto(page.url)
    for tab, old, new in ((other, "The first is here.", "One."), (page, "The second is there.", "Two.")):
        button(tab, old).click()
        tab.get_by_label("Written").fill(new)
    expect(button(page, "One.")).to_be_visible()
    expect(button(other, "Two.")).to_be_visible()

    open_tab(other, "Speak")
    other.get_by_label("Text").fill("The same field, in the second.")
    other.close()
    page.get_by_label("Written").fill("Two. And what was typed just before a reload.")
    reload(page)
    assert page.evaluate(ON_SCREEN) == "One. Two. And what was typed just before a reload."
    open_tab(page, "Speak")
    expect(page.get_by_label("Text")).to_have_value("Typed in the first.")


def test_an_open_editor_is_what_is_spoken_exported_and_undone(page):
    narrate(page, "Oh.\n\nAh.")
    button(page, "Ah.").click()
    page.get_by_label("Spoken as").fill("Aha")
    button(page, "Save").click()
    button(page, "Ah.").click()
    expect(page.get_by_label("Spoken as (edited")).to_have_value("Aha.")
    page.get_by_label("Written").fill("Yes.")
    expect(page.get_by_text("replaces the spoken form")).to_contain_text("Aha.")
    assert run(page, "New take") == run(page, "Render the rest") == ""
    assert exported_words(page) == ["Oh.", "Yes."]

    page.get_by_label("Written").fill("No.")
    expect(page.get_by_text("has changed since it was exported")).to_be_visible()
    expect(page.locator("a.file")).to_have_count(0)
    button(page, "Undo").click()
    expect(page.get_by_label("Written")).to_have_value("Yes.")
    button(page, "Save").click()

    button(page, "Yes.").click()
    button(page, "Remove").click()
    expect(button(page, "Oh.")).to_be_focused()
    button(page, "Undo").dblclick()
    assert (settled(page), exported_words(page)) == ("", ["Oh.", "Yes."])


def test_an_open_paragraph_does_not_revert_replace_all(page):
    drop(page, "a.vocoloco", (SAMPLES / "transcript.vocoloco").read_bytes())
    page.get_by_role("button", name="Edit at").click()
    text = page.get_by_label("Text (a new line")
    text.fill("It has never\nbeen surpassed.")
    button(page, "Find").click()
    page.locator("#wanted").fill("never")
    page.get_by_label("Replace with").fill("often")
    button(page, "Replace all").click()
    expect(text).to_have_value("It has often")
    button(page, "Save").click()
    expect(page.locator(".words")).to_have_text(["It has often", "been surpassed."])


def test_a_pronunciation_stays_in_its_project_unless_it_is_shared(page):
    narrate(page, "Oh.")
    button(page, "Settings").click()
    for written, scope in (("Mine", "This project"), ("Ours", "This and all new projects")):
        button(page, "Add a word").click()
        page.get_by_label("Written").last.fill(written)
        page.get_by_label("Said as").last.fill("word")
        page.get_by_label("Use it in").last.select_option(scope)
    assert run(page, "Apply") == ""
    narrate(page, "Ah.")
    button(page, "Settings").click()
    expect(page.get_by_label("Written")).to_have_value("Ours")


def test_a_dictation_of_nothing_leaves_no_project(page):
    open_tab(page, "Transcribe")
    page.evaluate("() => { navigator.mediaDevices.getUserMedia = () => Promise.reject(new Error('refused')); }")
    button(page, "Dictate").click()
    expect(page.get_by_role("alert")).to_contain_text("The microphone could not be used")
    page.evaluate("delete navigator.mediaDevices.getUserMedia")
    expect(page.get_by_role("heading", name="Transcribe a recording")).to_be_visible()
    expect(page.get_by_role("link", name="Dictation")).to_have_count(0)


@pytest.mark.parametrize(("seed", "steps"), [(1, 16), *(pytest.param(n, 60, marks=pytest.mark.slow) for n in (2, 3))])
def test_after_a_random_walk_the_export_holds_the_text_on_the_screen(page, seed, steps):
    chance = random.Random(seed)

    def sentences():
        return [f"{chance.choice(WORDS).title()} {chance.choice(WORDS)}." for _ in range(chance.randint(1, 2))]

    def edit():
        if (closed := page.locator(".item .text")).count():
            closed.nth(chance.randrange(closed.count())).click()
        page.wait_for_function(
            "() => document.activeElement.id === 'segment-text' || !document.querySelector('.item .text')"
        )
        page.get_by_label("Written").fill(typed := "\n\n".join(sentences()))
        assert re.sub(r"\s+", " ", typed) in re.sub(r"\s+", " ", page.evaluate(ON_SCREEN))

    def press(name):
        if button(page, name).count() and button(page, name).is_enabled():
            assert run(page, name) == ""

    def reloaded():
        before = page.evaluate(ON_SCREEN).split()
        reload(page)
        assert page.evaluate(ON_SCREEN).split() == before

    def export():
        settled(page)
        press("Render")
        press("Render the rest")
        assert exported_words(page) == page.evaluate(ON_SCREEN).split()

    narrate(page, "Oh no.\n\nGo up.\n\nAh yes.")
    moves = [edit] * 6 + [reloaded, export, *(lambda name=name: press(name) for name in ["Undo"] * 3 + BUTTONS)]
    for move in [move for _ in range(0, steps, len(moves)) for move in chance.sample(moves, len(moves))]:
        move()
        assert problems(page) == ""
    export()
