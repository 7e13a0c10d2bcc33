"""Chromium, with a real profile on disk, against the real server."""

import shutil
from itertools import count

import pytest
from playwright.sync_api import expect, sync_playwright

from support.browser import HAS_LAVAPIPE, PATIENCE_MS, visiting
from support.server import serving
from support.speakers import campplus_models

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def server(tmp_path_factory, random_model, published):
    """Serves the real starter voice, Whispers and CAM++, and the small random checkpoint as `omnivoice`."""
    published("whisper-tiny")
    models = tmp_path_factory.mktemp("served")
    (models / "omnivoice").symlink_to(random_model("small"))
    (models / "campplus").symlink_to(campplus_models() / "campplus")
    with serving("--models", models) as url:
        yield url


# Not for the session: while Playwright is open, its event loop bars asyncio.run.
@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def visit(playwright, tmp_path_factory, pytestconfig):
    """Opens the page. Visits to one address with one profile share what the browser stored.

    SwiftShader compiles faster, and is the WebGPU that users have. lavapipe computes four times as fast, and keeps
    its compiled kernels on disk for the next visit.
    """

    def start(url, profile=None, adapter="swiftshader", **options):
        if adapter and pytestconfig.getoption("--gpu"):
            adapter = "hardware"
        elif adapter == "lavapipe" and not HAS_LAVAPIPE:
            adapter = "swiftshader"
        return visiting(playwright, url, scratch / (profile or f"new-{next(numbers)}"), adapter, **options)

    scratch, numbers = tmp_path_factory.mktemp("profiles"), count()
    yield start
    shutil.rmtree(scratch)


@pytest.fixture(scope="package")
def shared_tab(visit, server):
    """One user's tab, with its models loaded, for all the main jobs. support/schedule.py gives their order."""
    with visit(server, adapter="lavapipe") as opened:
        yield opened
