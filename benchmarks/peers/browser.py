"""The contest in Chromium: a voice, with its real weights, against onnxruntime-web on WebGPU."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import BrowserContext, Error, Page, sync_playwright

from support.browser import visiting
from support.server import serving

from . import ours
from .contest import Contender, ContestError, Search, log, race, warmed_output
from .peer_page import serving_peer
from .report import Result
from .voices import Voice

NAME = "onnxruntime-web"
# The package has two WebGPU back ends: the C++ provider built for wasm, and the older one in JavaScript.
_BUILDS = {"C++ provider": "ort.webgpu.bundle.min.mjs", "JSEP": "ort.bundle.min.mjs"}
_HEAVY_OPS = {"Conv", "ConvTranspose", "FusedConv", "MatMul", "FusedMatMul", "Gemm"}


def contest(voice: Voice, scratch: Path, *, runs: int, needs_hardware: bool) -> Result:
    log(f"{voice.title} in Chromium")
    kind = "hardware" if needs_hardware else "swiftshader"
    with (
        serving("--models", voice.folder.parent) as url,
        serving_peer(voice.graph, scratch / "peer") as peer_url,
        sync_playwright() as playwright,
        visiting(playwright, url, scratch / "profile", kind) as visit,
    ):
        context, adapter = visit.page.context, ours.page_adapter(visit)
        contender = ours.in_page(visit, voice.sentence, {"model": voice.folder.name, **voice.options})
        expected = warmed_output(contender)
        log(f"  ours is warm, and says {len(expected)} samples")

        search = Search(expected)
        for build in _BUILDS:
            page = context.new_page()
            page.goto(peer_url)
            if not search.offer(build, partial(_peer, page, build, voice, adapter)):
                page.close()
        timings = race([contender, search.winner()], expected, runs, None if needs_hardware else _cpu_clock(context))
    title = f"{voice.title} in Chromium, {voice.sentence!r} ({len(expected)} samples)"
    return Result(title, adapter, not needs_hardware, timings)


def _cpu_clock(context: BrowserContext) -> Callable[[], float]:
    """Of all of Chromium's processes. The contender that is waiting adds next to nothing."""
    assert context.browser
    session = context.browser.new_browser_cdp_session()
    return lambda: sum(process["cpuTime"] for process in session.send("SystemInfo.getProcessInfo")["processInfo"])


def _peer(page: Page, build: str, voice: Voice, our_adapter: str) -> Contender:
    def call(function: str, *given: object) -> Any:
        try:
            return page.evaluate(f"async (given) => (await import('./peer.js')).{function}(...given)", list(given))
        except Error as error:
            raise ContestError(f"{NAME} failed: {error.message.splitlines()[0]}") from error

    adapter, log_text = call("open", _BUILDS[build])
    if adapter != our_adapter:
        raise ContestError(f"{NAME} took {adapter}, and we took {our_adapter}.")
    _require_heavy_ops_on_gpu(log_text)
    speak = partial(call, "speak", {name: list(feed) for name, feed in voice.feeds.items()})
    return Contender(NAME, build, speak, lambda: np.array(call("lastSamples")), spectrum_rate=voice.spectrum_rate)


def _require_heavy_ops_on_gpu(log_text: str) -> None:
    """Some nodes always stay on the CPU: these graphs compute shapes, and one draws noise."""
    _, *sections = re.split(r"Node\(s\) placed on \[(\w+)\]", log_text)
    placed = {
        provider: set(re.findall(r"VerifyEachNodeIsAssignedToAnEp\]\s+(\w+) \(", nodes))
        for provider, nodes in zip(sections[::2], sections[1::2], strict=True)
    }
    on_cpu = placed.pop("CPUExecutionProvider", set()) & _HEAVY_OPS
    if on_cpu or not any("Conv" in kinds for kinds in placed.values()):
        raise ContestError(
            f"{NAME} did not put every heavy node on the GPU. On the CPU: {sorted(on_cpu) or 'unknown'}."
        )
