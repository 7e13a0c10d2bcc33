"""A mock of the model hub on loopback, which serves one folder and can misbehave."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        path = re.sub(r"^.*/resolve/\w+", "", self.path).lstrip("/")
        fault = hub.faults.pop(0) if hub.faults else None
        if isinstance(fault, int) or not (hub.folder / path).is_file():
            self.send_error(fault or 404)
            return
        content = (hub.folder / path).read_bytes()
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")) if fault != "ignore range" else None
        start, stop = (int(wanted[1]), int(wanted[2] or len(content) - 1) + 1) if wanted else (0, len(content))
        self.send_response(206 if wanted else 200)
        if wanted:
            self.send_header("Content-Range", f"bytes {start}-{stop - 1}/{len(content)}")
        self.send_header("Content-Length", str(stop - start))
        self.send_header("ETag", f'"{hash(content):x}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        if self.command == "GET":
            stop = (start + stop) // 2 if fault == "drop" else stop
            hub.sent.append((path, start, stop))
            self.wfile.write(content[start:stop])

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def mock_hub(folder, faults=()):
    """Each request takes the next fault: a status, "drop", "ignore range" or None."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.folder, hub.faults, hub.sent = folder, list(faults), []
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
