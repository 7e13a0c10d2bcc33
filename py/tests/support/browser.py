"""Opens the page in Chromium."""

import os
import re
import shutil
import sys
from base64 import b64encode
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
    "swiftshader": ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"],
    # Chromium takes lavapipe only through ANGLE, in WebGPU's compatibility mode, and names it only to developers.
    "lavapipe": [
        *("--enable-unsafe-webgpu", "--enable-gpu", "--ignore-gpu-blocklist", "--enable-webgpu-developer-features"),
        *("--use-angle=vulkan", "--disable-vulkan-surface", "--use-webgpu-adapter=opengles", "--force-webgpu-compat"),
        "--disable-gpu-compositing",  # or the page is drawn through lavapipe too, and misses frames
    ],
    "hardware": ["--enable-unsafe-webgpu", *HARDWARE],
    None: ["--disable-gpu", "--disable-software-rasterizer"],
}
HAS_LAVAPIPE = "lvp_icd" in os.environ.get("VK_ICD_FILENAMES", "")
_IS_FALLBACK = "async () => (await navigator.gpu.requestAdapter()).info.isFallbackAdapter"
_START_WORKER = """async (name) => {
    const [folder] = (await (await fetch(".")).text()).match(/build-\\w+/);
    const worker = new Worker(`${folder}/${name}`, {type: "module"});
    window.ask = (given) => new Promise((done) => {
        worker.onmessage = worker.onerror = (event) => done(event.data);
        worker.postMessage(given);
    });
}"""


@contextmanager
def visiting(playwright, url, profile, adapter, worker=None, flags=(), **emulated):
    """Fails, rather than skips, unless the page gets that kind of adapter.

    Given the script of a `worker`, it opens an empty page in place of the app, with `ask(message)` to reach it.
    """
    flags = [*WEBGPU_FLAGS[adapter], *MICROPHONE_FLAGS, *flags]
    executable = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with closing(
        playwright.chromium.launch_persistent_context(profile, executable_path=executable, args=flags, **emulated)
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        if worker:
            context.route(f"{url}empty.html", lambda route: route.fulfill(content_type="text/html", body="<body>"))
            context.route(f"**/{worker.name}", lambda route: route.fulfill(path=worker))
        opened = Visit(context, f"{url}empty.html" if worker else url)
        if worker:
            opened.page.evaluate(_START_WORKER, worker.name)
            assert opened.page.evaluate(_IS_FALLBACK) == (adapter == "swiftshader")
        elif adapter:
            status = opened.run("return engine.internalCall('status');")
            assert status["isSoftware"] == (adapter != "hardware"), status["adapter"]
        yield opened


def _with_base64(value):
    """Playwright takes seconds to pass a clip as a list of numbers."""
    if isinstance(value, dict):
        return {name: _with_base64(item) for name, item in value.items()}
    return b64encode(value).decode() if isinstance(value, bytes) else value


class Visit:
    """An open page, and everything that it and its worker have requested or complained of."""

    def __init__(self, context, url):
        self.url, self.requests, self.errors = url, [], []
        context.on("request", lambda request: self.requests.append(request))
        self._open(context, url)

    def reopen(self, url):
        """Closes the tab, as a user might in the middle of a job, and goes on in a new one."""
        closed = self.page
        self._open(closed.context, url)
        closed.close()
        return self.page

    def _open(self, context, url):
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.goto(url)

    def run(self, body, argument=None):
        """Runs JavaScript with `engine` and `given` in scope. `blob` makes a Blob of bytes that were given."""
        return self.page.evaluate(
            f"""async (given) => {{
                const engine = await (await import("./vocoloco.js")).createEngine();
                const blob = (text) => new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt())]);
                {body}
            }}""",
            _with_base64(argument),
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
