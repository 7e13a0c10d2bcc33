"""Takes the pictures in the docs again, from the real page."""

import re

import av
import numpy as np
from playwright.sync_api import expect

from support.data import ROOT
from support.page import button, choose, drop, open_tab, run

CHAPTER = """The lamp had burned every night for 40 years. Nobody in the village could remember the harbour without it.

On the morning after the storm, the keeper climbed the stairs as usual. A small boat was drifting towards the rocks."""
LINES = [
    ("ANNA: Is that a boat out there?", "Ist das ein Boot da draußen?"),
    ("BEN: It has been drifting since dawn.", "Es treibt seit dem Morgengrauen."),
    ("ANNA: Then fetch the rope.", "Dann hol das Seil."),
]


def subtitles(column):
    return "".join(f"00:0{3 * at},500 --> 00:0{3 * at + 2},900\n{line[column]}\n\n" for at, line in enumerate(LINES))


def sunrise(path):
    y, x = np.mgrid[:360, :640][..., None]
    sky = np.where(np.hypot(x - 420, y - 190) < 44, (255, 236, 190), (60, 90, 140) + y * (0.85, 0.4, -0.1))
    sea = (18, 70, 96) + (1 + np.sin(4000 / (np.abs(y - 200) + 20) + np.sin(x / 40))) * np.exp(
        -(((x - 420) / 70) ** 2)
    ) * (70, 45, 12)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", rate=2, width=640, height=360)
        for _ in range(20):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.where(y < 210, sky, sea).astype(np.uint8))))
        file.mux(stream.encode(None))
    return path


def test_take_them(visit, server, tmp_path):
    with visit(server, adapter="lavapipe", viewport={"width": 1100, "height": 680}) as opened:
        page = opened.page
        open_tab(page, "Narrate")
        page.get_by_label("Text", exact=True).fill(CHAPTER)
        page.get_by_label("Title").fill("The keeper")
        assert (run(page, "Create the project"), run(page, "Render")) == ("", "")
        expect(page.get_by_text(re.compile("is a download|Rendered"))).to_have_count(0)
        button(page, "Play segment 2").click()
        page.wait_for_function("() => document.querySelector('.now')?.textContent === 'village'")
        page.screenshot(path=ROOT / "docs/studio.png")

        page.set_viewport_size({"width": 1100, "height": 820})
        drop(page, "The harbour.srt", subtitles(1).encode(), sunrise(tmp_path / "The harbour.mp4"))
        page.get_by_text("Translate it").click()
        (tmp_path / "English.srt").write_text(subtitles(0))
        choose(page, "Add translated subtitles", tmp_path / "English.srt")
        expect(page.get_by_label("ANNA")).to_be_visible()
        assert (run(page, "Create the project"), run(page, "Render")) == ("", "")
        expect(page.get_by_text("Rendered")).to_have_count(0)
        button(page, "Play segment 2").click()
        page.wait_for_function("() => document.querySelector('video').currentTime > 4")
        page.screenshot(path=ROOT / "docs/dubbing.png")
