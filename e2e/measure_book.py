"""Prints how a long book imports, scrolls, is edited and exports in the page: `pytest -s e2e/measure_book.py`."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

import numpy as np
import pytest
from playwright.sync_api import expect

from support.data import DATA, clip_path
from support.page import button, choose, downloads, open_tab
from support.studio import Studio, long_book
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.media import read_audio
from vocoloco.studio.projects.backup import write_backup

SCROLL = """async () => {
    const gaps = [];
    for (let last = await new Promise(requestAnimationFrame); gaps.length < 300; ) {
        scrollBy(0, 60);
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
    }
    return gaps;
}"""
# Types into a field, or presses a button, and gives the milliseconds until the page has painted some words.
UNTIL_SHOWN = """async ([selector, value, words]) => {
    const [element, started] = [document.querySelector(selector), performance.now()];
    if (value === null) element.click();
    else Object.assign(element, { value }).dispatchEvent(new Event("input"));
    while (!document.querySelector("main").textContent.includes(words)) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return Math.round(performance.now() - started);
}"""


def heap_of(tab):
    return f"""heap {tab.run("return engine.internalCall('status');")["heapBytes"] / 1e6:.0f} MB"""


@pytest.mark.parametrize("characters", [125_000, 500_000, 1_900_000])
def test_a_book(visit, server, tmp_path, characters):
    sentences, random = (DATA / "sentences.txt").read_text("utf-8").splitlines(), np.random.default_rng(0)
    paragraphs = [
        f"On day {day} it rained. " + " ".join(random.choice(sentences, 5)) for day in range(characters // 100)
    ]
    (book := tmp_path / "Book.txt").write_text("\n\n".join(paragraphs)[:characters])
    with visit(server, f"book-{characters}") as tab:
        page = tab.page
        open_tab(page, "Narrate")
        started = perf_counter()
        choose(page, "Open a file", book)
        expect(page.locator(".preview")).to_contain_text("On day 0")
        button(page, "Create the project").click()
        expect(page.locator("#tally")).to_contain_text("segments")
        seconds, gaps = perf_counter() - started, page.evaluate(SCROLL)
        assert page.evaluate("scrollY") > 10_000
        print(
            f"\n{characters:,} characters, {page.locator('#tally').inner_text()}: {seconds:.1f} s, "
            f"{heap_of(tab)}, "
            f"frames of {np.median(gaps):.0f} ms (95th percentile {np.percentile(gaps, 95):.0f})"
        )
        button(page, "Find").click()
        times = {"search": page.evaluate(UNTIL_SHOWN, ["#wanted", "On day 120 ", "1 found"])}
        button(page, "Next").click()
        page.get_by_label("Replace with").fill("On Monday ")
        times["replace"] = page.evaluate(UNTIL_SHOWN, [".panel button:last-of-type", None, "On Monday it"])
        times["undo"] = page.evaluate(UNTIL_SHOWN, ["[aria-label=Undo]", None, "On day 120 it"])
        page.get_by_text("On day 120 it").click()
        page.get_by_label("Written").fill("On day 120 it snowed.")
        times["edit"] = page.evaluate(UNTIL_SHOWN, [".editor .primary", None, "On day 120 it snowed."])
        print(f"In ms: {times}")


@pytest.mark.parametrize("hours", [1, 20])
def test_an_export(visit, server, published, tmp_path, hours):
    def make_backup():
        published("piper-ljspeech")
        studio, clip = Studio(AsyncEngine(NativeHost()), tmp_path), read_audio(clip_path("en-lj-0001"), 30)
        with (tmp_path / "a.vocoloco").open("wb") as file:
            asyncio.run(write_backup(long_book(studio, clip, hours, takes=int(3600 / clip.duration)), file))

    with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop
        pool.submit(make_backup).result()
    with visit(server, f"export-{hours}") as tab:
        page = tab.page
        page.set_default_timeout(0)
        open_tab(page, "Narrate")
        choose(page, "Import a backup", tmp_path / "a.vocoloco")
        button(page, "Export").click()
        page.get_by_label("Format").select_option("mp3")
        page.get_by_label("Loudness").select_option("")
        before, started = heap_of(tab), perf_counter()
        (path,) = downloads(page, "Save the audio").values()
        made = f"{path.stat().st_size / 1e6:.0f} MB in {perf_counter() - started:.0f} s"
        print(f"\n{page.locator('#tally').inner_text()}: {made}, {before} before and {heap_of(tab)} after")
