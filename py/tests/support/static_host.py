"""The plainest of static hosts, on loopback: no special headers, few media types, and no support for Range."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        host.paths.append(self.path)
        with host.changed:
            host.changed.wait_for(lambda: not (host.held and host.held in self.path))
        super().do_GET()

    def end_headers(self):
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        super().end_headers()

    def guess_type(self, path):
        return MEDIA_TYPES.get(Path(path).suffix, "application/octet-stream")

    def log_message(self, *_):
        pass


class StaticHost(ThreadingHTTPServer):
    def __init__(self, root, headers):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=root))
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.headers = headers
        self.paths, self.held, self.changed = [], None, threading.Condition()

    def hold(self, part):
        """Leaves requests unanswered while their paths contain this. None lets them go."""
        with self.changed:
            self.held = part
            self.changed.notify_all()

    def handle_error(self, *_):
        """A client that has what it wants hangs up."""


@contextmanager
def static_host(root, headers=None):
    with StaticHost(root, headers or {}) as host:
        threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield host
        finally:
            host.hold(None)
            host.shutdown()
