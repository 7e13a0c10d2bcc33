"""Opens the page in Chromium."""

import os
import re
import shutil
import sys
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from vocoloco.storage.assets import WEB
from vocoloco.weights.origin import KNOWN_PATHS

# A software adapter on two busy cores is very slow.
PATIENCE_MS = int(os.environ.get("PATIENCE_MS", "300000"))
HEADLESS_VULKAN = ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"]
HARDWARE = ["--enable-gpu", "--ignore-gpu-blocklist", *(HEADLESS_VULKAN if sys.platform == "linux" else [])]

MICROPHONE_FLAGS = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
WEBGPU_FLAGS = {
    "software": ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"],
    "hardware": ["--enable-unsafe-webgpu", *HARDWARE],
    None: ["--disable-gpu", "--disable-software-rasterizer"],
}


@contextmanager
def visiting(playwright, url, profile, adapter, **emulated):
    """Fails, rather than skips, unless the page gets that kind of adapter."""
    flags = [*WEBGPU_FLAGS[adapter], *MICROPHONE_FLAGS]
    executable = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with closing(
        playwright.chromium.launch_persistent_context(profile, executable_path=executable, args=flags, **emulated)
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        opened = Visit(context, url)
        if adapter:
            status = opened.run("return engine.internalCall('status');")
            assert status["isSoftware"] == (adapter == "software"), status["adapter"]
        yield opened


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
        """As they are under web/: without the build's folder."""
        urls = [request.url for request in self.requests if not request.url.startswith("blob:")]
        return [re.sub(r"^/build-\w+", "", urlsplit(url).path) for url in urls]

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
