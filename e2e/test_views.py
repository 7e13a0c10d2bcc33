"""Every view, filled with hostile text: axe finds nothing serious, nothing overflows, and no text becomes markup."""

import asyncio
import io
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from support.data import DATA, ROOT, clip_path
from support.page import button, choose, drop, open_tab, run, settled
from support.videos import SUBTITLED
from vocoloco.hosts.native.store import DiskStore
from vocoloco.studio.projects.backup import read_backup, write_backup
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.projects.store import ProjectStore

SAMPLES = DATA / "studio-v1"
HOSTILE = '"><img src=x onerror=alert(1)>'
PERSIAN = "من فردا به کتابخانه می‌روم. تو هم می‌آیی؟"
LOOKS = [("light", 1200), ("dark", 360)]


@pytest.fixture(scope="module")
def backups(tmp_path_factory):
    """The sample projects, with hostile text wherever a user's text goes, and a flagged take."""

    async def spoil(kind):
        project_store = ProjectStore(DiskStore(tmp_path_factory.mktemp("projects")))
        project = await read_backup(project_store, io.BytesIO((SAMPLES / f"{kind}.vocoloco").read_bytes()), kind)
        first, *rest = project
        if kind == "transcript":
            words = (replace(first.words[0], word=HOSTILE, probability=0.1), *first.words[1:])
            head, items = project.head, [replace(first, speaker=HOSTILE, words=words)]
        else:
            head = replace(project.head, notes=(HOSTILE,), chapters=(HOSTILE, "Two"))
            items = [
                replace(first, text=HOSTILE, takes=first.takes[:1]),
                *(replace(line, text=PERSIAN) for line in rest),
            ]
        project.apply(Change(replace(head, title=HOSTILE), items))
        await write_backup(project, file := io.BytesIO())
        return file.getvalue()

    with ThreadPoolExecutor(1) as pool:  # Playwright's event loop may be running on this thread
        return {kind: pool.submit(asyncio.run, spoil(kind)).result() for kind in ("narration", "dub", "transcript")}


@pytest.fixture(scope="module")
def tab(backups, visit, server):
    with visit(server, "views") as opened:
        opened.page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text("utf-8"))
        yield opened


@pytest.fixture
def audit(tab):
    page = tab.page

    def check(view):
        for scheme, width in LOOKS:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
            serious = [
                (rule["id"], node["html"])
                for rule in found
                if rule["impact"] in ("serious", "critical")
                for node in rule["nodes"]
            ]
            assert serious == [], (view, scheme)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, view
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{view}-{scheme}.png")
        assert page.locator("img").count() == 1, view
        assert page.locator("button:disabled, [aria-disabled]:not([title$='.'])").all() == [], "each must say why"

    yield check
    assert tab.errors == []


@pytest.mark.slow
def test_the_empty_views_and_the_dialogs(tab, audit):
    page = tab.page
    for number, name in enumerate(("Speak", "Narrate", "Dub", "Transcribe", "Voices", "Models"), 1):
        page.keyboard.press(f"Alt+{number}")
        expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
        page.evaluate("document.querySelectorAll('details').forEach((part) => { part.open = true; })")
        audit(name)
    page.keyboard.press("?")
    audit("shortcuts")
    page.keyboard.press("Escape")
    open_tab(page, "Speak")
    page.get_by_label("Voice").select_option("model:omnivoice")
    page.get_by_label("Language").click()
    page.get_by_text("h of training").first.wait_for()
    audit("languages")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Language")).to_be_focused()


@pytest.mark.parametrize(
    ("kind", "editor", "panels"),
    [
        ("narration", ".item .text", ["Settings", "Export"]),
        ("dub", ".item .text", []),
        ("transcript", ".item > :last-child", ["Find", "Export"]),
    ],
)
def test_an_open_project(tab, audit, backups, kind, editor, panels):
    page = tab.page
    drop(page, "a.vocoloco", backups[kind])
    assert settled(page) == ""
    expect(page.locator(".items")).to_contain_text(HOSTILE)
    if kind == "narration":
        assert page.get_by_text(PERSIAN).evaluate("(text) => getComputedStyle(text).direction") == "rtl"
        expect(page.locator(".faults mark")).to_have_text("left")
        button(page, "“left” was not heard").click()
        button(page, "Pause playing").wait_for()
        page.evaluate("document.querySelector('.player button')?.click()")
    audit(kind)
    page.locator(editor).first.click()
    audit(f"{kind}-editor")
    for panel in panels:
        button(page, panel).click()
        audit(f"{kind}-{panel}")
    button(page, "Back to the list").click()
    expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()
    audit(f"{kind}-list")


def test_the_forms_with_a_source(tab, audit):
    page = tab.page
    drop(
        page,
        f"{HOSTILE}.srt",
        "1\n00:00:01,000 --> 00:00:02,000\nANNA: Où est Zoë? &lt;img src=x&gt;\n".encode("cp1252"),
    )
    page.get_by_label("Encoding").wait_for()
    drop(page, f"{HOSTILE}.mkv", (SUBTITLED / "text.mkv").read_bytes())
    page.get_by_text("shown as the original").wait_for()
    page.get_by_text("Translate it").click()
    audit("dub-form")
    assert run(page, "Create the project") == ""
    button(page, "Export").click()
    audit("dub-video")
    drop(page, "a.voice", (SAMPLES / "sample.voice").read_bytes())
    choose(page, "Choose a recording", clip_path("en-fleurs-005"))
    page.get_by_label("What the excerpt says").wait_for()
    button(page, "Speak with it").wait_for()
    audit("memo")
    drop(page, f"{HOSTILE}.voice", b"")
    expect(page.get_by_role("alert")).to_contain_text(HOSTILE)
    audit("error")


def test_a_download_that_is_not_on_the_page_is_asked_for(tab, published):
    page, questions = tab.page, []
    page.once("dialog", lambda dialog: questions.append(dialog.message) or dialog.dismiss())
    published("kokoro")
    open_tab(page, "Voices")
    page.get_by_text("Presets and blends").click()
    page.get_by_label("Blend", exact=True).fill("af_heart+am_adam")
    button(page, "Add the blend").click()
    assert run(page, "Hear af_heart+am_adam") == ""
    assert questions == ["This needs kokoro, which is a download of 326 MB, once. Download it?"]
    open_tab(page, "Models")
    expect(page.get_by_role("region", name="kokoro")).to_contain_text(re.compile(r"Not downloaded|: \d MB stored"))
