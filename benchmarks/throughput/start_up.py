"""Times a return visit in Chromium, from the navigation until Python answers and until the studio is ready."""

from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from support.browser import visiting
from support.server import serving

_VISITS = 5
# `status` waits behind the page's own first calls, which list the models and open the GPU.
_TIMES = """const answering = performance.now();
    await engine.internalCall("status");
    return [answering, performance.now()];"""


def return_visit(python: str, profile: Path) -> dict[str, float]:
    with (
        serving(program=(python, "-m", "vocoloco_server"), cwd=profile.parent) as url,
        sync_playwright() as playwright,
        visiting(playwright, url, profile, "swiftshader") as opened,
    ):
        times = []
        for _ in range(_VISITS):
            opened.page.get_by_text("The app is saved on this device").wait_for()
            opened.reopen(url)
            times.append(opened.run(_TIMES))
    answering, ready = map(median, zip(*times, strict=True))
    return {"Until Python answers, ms": round(answering), "Until the studio is ready, ms": round(ready)}
