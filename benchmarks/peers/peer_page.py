"""Serves the page on which onnxruntime-web runs, on loopback."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .checkpoints import CACHE


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        # Isolation lets it run its CPU nodes on several threads.
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()

    def log_message(self, *_: object, **__: object) -> None:
        pass


@contextmanager
def serving_peer(model: Path, folder: Path) -> Iterator[str]:
    """Lays the page out in `folder`, and gives its address."""
    shutil.copytree(CACHE / "node_modules/onnxruntime-web/dist", folder / "dist")
    shutil.copy(Path(__file__).with_name("web") / "peer.js", folder)
    shutil.copy(model, folder / "voice.onnx")
    (folder / "index.html").write_text("<!doctype html>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
