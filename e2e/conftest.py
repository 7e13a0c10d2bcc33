"""Chromium, with a real profile on disk, against the real server."""

import os
import shutil
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support.server import serving
from vocoloco.assets import WEB
from vocoloco.weights.origin import KNOWN_PATHS

# A software adapter on two busy cores is very slow.
PATIENCE_MS = 300_000
SOFTWARE = ["--use-webgpu-adapter=swiftshader"]
HEADLESS_VULKAN = ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"]
HARDWARE = ["--enable-gpu", "--ignore-gpu-blocklist", *(HEADLESS_VULKAN if sys.platform == "linux" else [])]

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def server(tmp_path_factory, random_model, published):
    """Serves the real starter voice and Whispers, and the small random checkpoint as `omnivoice`."""
    published("whisper-tiny")
    models = tmp_path_factory.mktemp("served")
    (models / "omnivoice").symlink_to(random_model("small"))
    with serving("--models", models) as url:
        yield url


# Not for the whole session: while Playwright is open, its event loop bars asyncio.run.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def launch(playwright, pytestconfig):
    @contextmanager
    def open_browser(profile, webgpu=True):
        adapter = HARDWARE if pytestconfig.getoption("--gpu") else SOFTWARE
        flags = ["--enable-unsafe-webgpu", *adapter] if webgpu else ["--disable-gpu", "--disable-software-rasterizer"]
        flags += ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
        executable = os.environ.get("CHROMIUM") or shutil.which("chromium")
        context = playwright.chromium.launch_persistent_context(profile, executable_path=executable, args=flags)
        context.set_default_timeout(PATIENCE_MS)
        try:
            yield context
        finally:
            context.close()

    return open_browser


class Visit:
    """An open page, and everything that it and its worker have requested or complained of."""

    def __init__(self, context, url):
        self.url, self.requests, self.errors = url, [], []
        context.on("request", lambda request: self.requests.append(request))
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.goto(url)

    def run(self, body, argument=None):
        """Runs JavaScript with `engine`, `given` and `blob(bytes)` in scope."""
        return self.page.evaluate(
            f"""async (given) => {{
                const engine = await (await import("./vocoloco.js")).createEngine();
                const blob = (bytes) => new Blob([Uint8Array.from(bytes)]);
                {body}
            }}""",
            argument,
        )

    def paths(self):
        return [urlsplit(request.url).path for request in self.requests if not request.url.startswith("blob:")]

    def assert_private(self):
        """Every request is a bare GET, to the page's own origin, of a file that exists regardless of the user."""
        for request in self.requests:
            assert request.url.removeprefix("blob:").startswith(self.url), request.url
            assert (request.method, request.post_data, urlsplit(request.url).query) == ("GET", None, "")
        for path in set(self.paths()) - {"/", "/python.zip", "/models.json"}:
            assert (WEB / path[1:]).is_file() or (
                path.startswith("/models/") and path.split("/", 3)[3] in KNOWN_PATHS
            ), path
        assert "/python.zip" in self.paths(), "the worker's requests are not being seen"


@pytest.fixture(scope="module")
def visit(launch, tmp_path_factory, pytestconfig):
    """Opens the page. Visits to one address with one profile share what the browser stored."""
    scratch = tmp_path_factory.mktemp("profiles")

    @contextmanager
    def open_page(url, profile="default", webgpu=True):
        with launch(scratch / profile, webgpu) as context:
            opened = Visit(context, url)
            if webgpu:  # fails, rather than skips, where there is no adapter
                status = opened.run("return engine.internalCall('status');")
                assert status["isSoftware"] != pytestconfig.getoption("--gpu"), status["adapter"]
            yield opened

    yield open_page
    shutil.rmtree(scratch)
