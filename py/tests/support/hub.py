"""A mock of the model hub on loopback, which serves one folder and can misbehave."""

import hashlib
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from vocoloco.hosts.native.folders import model_files
from vocoloco.weights.catalogue import Pin


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        path = re.sub(r"^.*/resolve/\w+|^/signed-\d+", "", self.path).lstrip("/")
        is_signed = self.path.startswith("/signed-")
        if hub.redirects and not is_signed:
            # As the real one does: to another origin, and an address that works only for a while.
            hub.signature += 1
            self.answer(302, Location=f"{hub.cdn_url}/signed-{hub.signature}/{path}")
            return
        fault = hub.faults.pop(0) if hub.faults and path.endswith(hub.faulty) else None
        if fault == "expire":
            hub.expired.add(self.path)
        if self.path in hub.expired or isinstance(fault, int) or not (hub.folder / path).is_file():
            self.answer(403 if self.path in hub.expired else fault or 404)
        else:
            self.send_file(path, fault)

    def send_file(self, path, fault):
        hub, content = self.server, (self.server.folder / path).read_bytes()
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")) if fault != "ignore range" else None
        start, stop = (int(wanted[1]), int(wanted[2] or len(content) - 1) + 1) if wanted else (0, len(content))
        headers = {"Content-Length": stop - start, "ETag": f'"{hash(content):x}"', "X-Repo-Commit": "0" * 40}
        if wanted:
            headers["Content-Range"] = f"bytes {start}-{stop - 1}/{len(content)}"
        self.answer(206 if wanted else 200, **headers)
        if self.command == "GET":
            stop = (start + stop) // 2 if fault in ("drop", "stall") else stop
            hub.sent.append((path, start, stop))
            self.wfile.write(content[start:stop])
            if fault == "stall":
                self.rfile.read()  # until the client hangs up

    def answer(self, status, **headers):
        self.send_response(status)
        cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "Content-Range"}
        for name, value in ({"Content-Length": 0} | cors | headers).items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self, folder, faults, redirects):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.cdn_url = (f"http://{name}:{self.server_port}" for name in ("127.0.0.1", "localhost"))
        self.folder, self.faults, self.faulty, self.sent = folder, list(faults), "", []
        self.redirects, self.signature, self.expired = redirects, 0, set()
        self.connections = 0

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        """A client that has what it wants hangs up."""


@contextmanager
def mock_hub(folder, faults=(), redirects=False):
    """Each request for a path that ends in `faulty` takes the next fault.

    A fault is a status, "drop", "stall", "ignore range", "expire" or None.
    """
    with Hub(folder, faults, redirects) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()


def pins_of(folder):
    """What the catalogue would say of a folder's files."""
    return {
        path: Pin(file.stat().st_size, hashlib.sha256(file.read_bytes()).hexdigest())
        for path, file in model_files(folder).items()
    }
