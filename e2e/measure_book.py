"""Prints how a long book imports and scrolls in the page: `pytest -s e2e/measure_book.py`."""

from time import perf_counter

import numpy as np
import pytest
from playwright.sync_api import expect

from support.data import DATA
from support.page import button, choose, open_tab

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
        heap = tab.run("return engine.internalCall('status');")["heapBytes"]
        print(
            f"\n{characters:,} characters, {page.locator('#tally').inner_text()}: {seconds:.1f} s, "
            f"heap {heap / 1e6:.0f} MB, "
            f"frames of {np.median(gaps):.0f} ms (95th percentile {np.percentile(gaps, 95):.0f})"
        )
