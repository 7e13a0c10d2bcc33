"""The contest in Chromium: the starter voice, with its real weights, against onnxruntime-web on WebGPU."""

import asyncio
import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Error, Page, sync_playwright

from support.browser import visiting
from support.server import serving

from . import ours
from .contest import Contender, ContestError, Search, log, race, warmed_output
from .peer_page import serving_peer
from .report import Result

NAME = "onnxruntime-web"
# The package has two WebGPU back ends: the C++ provider built for wasm, and the older one in JavaScript.
_BUILDS = {"C++ provider": "ort.webgpu.bundle.min.mjs", "JSEP": "ort.bundle.min.mjs"}
_HEAVY_OPS = {"Conv", "ConvTranspose", "FusedConv", "MatMul", "FusedMatMul", "Gemm"}


def contest(sentence: str, scratch: Path, *, runs: int, needs_hardware: bool) -> Result:
    log("The starter voice in Chromium")
    folder = scratch / "served" / "noiseless"
    model = ours.noiseless_starter_voice(folder)
    ids = asyncio.run(ours.phoneme_ids(folder, sentence))
    kind = "hardware" if needs_hardware else "software"
    with (
        serving("--models", folder.parent) as url,
        serving_peer(model, scratch / "peer") as peer_url,
        sync_playwright() as playwright,
        visiting(playwright, url, scratch / "profile", kind) as visit,
    ):
        context, adapter = visit.page.context, ours.page_adapter(visit)
        contender = ours.in_page(visit, folder.name, sentence)
        expected = warmed_output(contender)
        log(f"  ours is warm, and says {len(expected)} samples")

        search = Search(expected)
        for build in _BUILDS:
            page = context.new_page()
            page.goto(peer_url)
            if not search.offer(build, partial(_peer, page, build, ids, adapter)):
                page.close()
        timings = race([contender, search.winner()], expected, runs)
    title = f"Starter voice in Chromium, {sentence!r} ({len(expected)} samples)"
    return Result(title, adapter, not needs_hardware, timings)


def _peer(page: Page, build: str, ids: list[int], our_adapter: str) -> Contender:
    def call(function: str, *given: object) -> Any:
        try:
            return page.evaluate(f"async (given) => (await import('./peer.js')).{function}(...given)", list(given))
        except Error as error:
            raise ContestError(f"{NAME} failed: {error.message.splitlines()[0]}") from error

    adapter, log_text = call("open", _BUILDS[build])
    if adapter != our_adapter:
        raise ContestError(f"{NAME} took {adapter}, and we took {our_adapter}.")
    _require_heavy_ops_on_gpu(log_text)
    return Contender(NAME, build, partial(call, "speak", ids), lambda: np.array(call("lastSamples")))


def _require_heavy_ops_on_gpu(log_text: str) -> None:
    """Some nodes always stay on the CPU: this graph computes shapes, and draws noise."""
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
