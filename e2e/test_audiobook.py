"""From a Word manuscript to an audiobook, through the real page. Kokoro speaks it under `--slow`."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from support.listening import word_errors
from support.manuscripts import manuscript, pdf, png
from support.page import button, choose, downloads, drop, open_tab, run, settled
from support.probe import book_of, statistics
from vocoloco import Engine
from vocoloco.hosts.native.media import read_audio

CHAPTERS = {"Morning": "The dog woke up.", "Noon": "The dog ate well.", "Night": "Then it slept."}
EDITED = "Morning. The horse woke up. Noon. The horse ate well. Nobody came to see it. Night. Then it slept."
LONG_BOOK = "\n\n".join(
    f"Chapter {1 + day // 50}\n\n" * (day % 50 == 0) + f"On day {day} the dog slept." for day in range(300)
)
KEEP_MEDIA_KEYS = """() => {
    window.mediaKeys = {};
    navigator.mediaSession.setActionHandler = (name, handler) => (mediaKeys[name] = handler);
}"""


def text(page, words):
    return page.locator(".item .text").filter(has_text=words)


def replace_all(page, wanted, replacement):
    page.get_by_label("Find", exact=True).last.fill(wanted)
    page.get_by_label("Replace with").fill(replacement)
    button(page, "Replace all").click()
    expect(page.get_by_text("0 found")).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("voice", ["model:piper-ljspeech", "preset:af_heart"])
def test_a_manuscript_becomes_an_audiobook(shared_tab, published, tmp_path, voice):
    page = shared_tab.page
    published("kokoro" if voice.startswith("preset") else "piper-ljspeech")
    drop(page, "draft.docx", manuscript(CHAPTERS))
    expect(page.get_by_label("Author")).to_have_value("Zoë Marsh")
    ticks = [(box.text_content().strip(), box.is_checked()) for box in page.locator(".contents label").all()]
    assert ticks == [("Copyright", False), ("Contents", False), *((title, True) for title in CHAPTERS)]
    page.get_by_label("Voice", exact=True).select_option(voice)
    page.get_by_role("checkbox", name="Check").uncheck()
    assert run(page, "Create the project") == ""

    button(page, "Find").click()
    page.locator("#wanted").fill("DOG")
    expect(page.locator(".item mark")).to_have_text(["dog", "dog"])
    replace_all(page, "dog", "horse")
    text(page, "ate well").click()
    page.get_by_label("Change the paragraph").select_option("Insert a paragraph after")
    expect(page.get_by_label("Written")).to_have_value("")
    page.get_by_label("Written").fill("Nobody came to see it.")
    button(page, "Save").click()
    button(page, "Settings").click()
    (tmp_path / "cover.png").write_bytes(png())
    choose(page, "Choose a cover", tmp_path / "cover.png")
    expect(page.get_by_alt_text("The cover")).to_have_js_property("naturalWidth", 48)
    page.get_by_label("At a scene break").fill("2")
    button(page, "Apply").click()

    button(page, "Render this chapter").first.click()
    assert settled(page) == ""
    expect(button(page, "Render this chapter")).to_have_count(2)
    button(page, "Export").click()
    page.get_by_label("Format").select_option("acx")
    page.get_by_label("Subtitles").select_option("")
    page.get_by_label("Part").select_option("Morning")
    button(page, "Render the rest").click()
    expect(page.locator(".job")).to_have_count(1)
    (chapter,) = downloads(page, "Save the audio").values()
    rms, peak = map(float, re.findall(r"(-[\d.]+) dB", page.locator(".remarks").inner_text()))
    assert [rms, peak] == pytest.approx([statistics(chapter)[name] for name in ("rms", "peak")], abs=0.2)

    page.get_by_label("Format").select_option("m4b")
    page.get_by_label("Part").select_option("all")
    path = downloads(page, "Save the audio")["Salt & Rope.m4b"]
    book, audio = book_of(path), read_audio(path, 60)
    assert (book["tags"]["title"], book["tags"]["artist"], book["cover"]) == ("Salt & Rope", "Zoë Marsh", png())
    assert [title for title, *_ in book["chapters"]] == list(CHAPTERS)
    heard = Engine().transcribe(audio, language="en", model="whisper-tiny").text
    assert word_errors(EDITED, heard) < 0.15
    assert re.search("horse.*horse.*Nobody came to see it", heard, re.IGNORECASE)
    for _, start, _ in book["chapters"][1:]:
        before, after = (
            audio.samples[int((start + at) * audio.sample_rate) :][: audio.sample_rate] for at in (-1.5, 0)
        )
        assert abs(before).max() < 0.001 < 0.05 < abs(after).max()

    for suffix in ("mp3", "opus"):
        page.get_by_label("Format").select_option(suffix)
        other = book_of(downloads(page, "Save the audio")[f"Salt & Rope.{suffix}"])
        assert (other["tags"]["artist"], other["cover"]) == ("Zoë Marsh", png())
        assert [one[1] for one in other["chapters"]] == pytest.approx([one[1] for one in book["chapters"]], abs=0.01)
    page.get_by_label("Format").select_option("epub")
    with zipfile.ZipFile(downloads(page, "Save the audio")["Salt & Rope.epub"]) as epub:
        assert sum(name.endswith(".mp3") for name in epub.namelist()) == 3
    page.get_by_label("Format").select_option("mp3")
    button(page, "Export").click()

    page.evaluate(KEEP_MEDIA_KEYS)
    button(page, "Play").click()
    page.get_by_label("Listening speed").select_option("0.75")
    page.evaluate("mediaKeys.nexttrack()")
    page.wait_for_function("() => navigator.mediaSession.metadata?.title === 'Noon'")
    page.get_by_label("Position in the book").fill(str(int(book["chapters"][2][1]) + 1))
    expect(page.locator(".item.playing")).to_contain_text(re.compile("Night|slept"))
    page.evaluate("mediaKeys.pause()")
    button(page, "Resume playing").wait_for()
    button(page, "Stop playing").click()
    assert page.evaluate("[navigator.mediaSession.playbackState, mediaKeys.pause]") == ["none", None]


@pytest.mark.slow
def test_the_view_stays_where_the_user_left_it(shared_tab):
    page = shared_tab.page
    drop(page, "long.txt", LONG_BOOK.encode())
    expect(page.locator(".contents li")).to_have_count(6)
    page.get_by_label("Voice", exact=True).select_option("model:piper-ljspeech")
    assert run(page, "Create the project") == ""
    page.get_by_label("Go to a chapter").select_option("Chapter 5")
    line = text(page, "day 200 ")
    button(page, "Find").click()
    page.locator("#wanted").fill("On day 1")
    top = line.bounding_box()["y"]
    replace_all(page, "On day 1", "It rained all night long. It went on all morning. It was day 1")
    assert line.bounding_box()["y"] == pytest.approx(top, abs=2)
    button(page, "Find").click()

    box = line.bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + box["height"] - 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 40, box["y"] + box["height"] - 10)
    page.mouse.up()
    page.get_by_label("Give the selection to").select_option("preset:bm_george")
    expect(page.locator(".item").filter(has_text="bm_george").locator(".text")).to_have_text("On day")
    button(page, "Undo").click()
    line.wait_for()

    page.reload()
    expect(line).to_be_in_viewport()
    page.set_viewport_size({"width": 360, "height": 700})
    tops = {box.bounding_box()["y"] for box in page.locator(".toolbar button").all()}
    assert (len(tops), page.evaluate("document.documentElement.scrollWidth")) == (1, 360)
    page.set_viewport_size({"width": 1280, "height": 720})


def test_a_pdf_is_read_in_the_page_and_a_scan_is_refused(shared_tab):
    page = shared_tab.page
    drop(page, "typeset.pdf", pdf([[(700, 11, "It rained all day."), (40, 9, "1")]]))
    expect(page.locator(".preview")).to_have_text("It rained all day.")
    drop(page, "scan.pdf", pdf([[]]))
    expect(page.get_by_role("alert")).to_contain_text("scan.pdf is a scan")
    open_tab(page, "Speak")
