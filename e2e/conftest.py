"""Chromium, with a real profile on disk, against the real server."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.browser import PATIENCE_MS, visiting
from support.server import serving

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def server(tmp_path_factory, random_model, published):
    """Serves the real starter voice and Whispers, and the small random checkpoint as `omnivoice`."""
    published("whisper-tiny")
    models = tmp_path_factory.mktemp("served")
    (models / "omnivoice").symlink_to(random_model("small"))
    with serving("--models", models) as url:
        yield url


# Only for a module: while Playwright is open, its event loop bars asyncio.run.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def visit(playwright, tmp_path_factory, pytestconfig):
    """Opens the page. Visits to one address with one profile share what the browser stored."""
    scratch = tmp_path_factory.mktemp("profiles")
    adapter = "hardware" if pytestconfig.getoption("--gpu") else "software"
    yield lambda url, profile="default", webgpu=True, **emulated: visiting(
        playwright, url, scratch / profile, adapter if webgpu else None, **emulated
    )
    shutil.rmtree(scratch)
