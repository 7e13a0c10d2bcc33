import http.client
import json
import re
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from support.server import serving
from vocoloco.weights.catalogue import CATALOGUE


@pytest.fixture(scope="module")
def get(tmp_path_factory):
    models = tmp_path_factory.mktemp("models")
    (models / "mine").mkdir()
    (models / "mine/config.json").write_text('{"model_type": "whisper"}')
    (models / "mine/notes.txt").write_text("private")
    (models / "secret.json").write_text("private")

    def request(path, method="GET", **headers):
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        connection.request(method, path, headers=headers)
        with connection.getresponse() as response:
            response.body = response.read()
        connection.close()
        return response

    with serving("--models", models) as url:
        yield request


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/", "text/html"),
        ("/healthz", "text/plain"),
        ("/vocoloco.js", "text/javascript"),
        ("/vocoloco.d.ts", "text/plain"),
        ("/manifest.webmanifest", "application/manifest+json"),
        ("/BUILD/vendor/pyodide/pyodide.asm.wasm", "application/wasm"),
    ],
)
def test_files_have_their_type_and_a_strict_policy(get, path, media_type):
    response = get(path.replace("BUILD", re.search(r"build-\w+", get("/").body.decode())[0]))
    assert (response.status, response.headers.get_content_type()) == (200, media_type)
    policy = response.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert "'unsafe-" not in policy


def test_the_first_start_makes_the_starter_voice_and_a_whisper_ready(get):
    listing = json.loads(get("/models.json").body)
    assert all(
        listing[name]["files"].keys() == CATALOGUE[name].files.keys() for name in ("piper-ljspeech", "whisper-base")
    )
    assert listing["mine"]["family"] == "whisper"


def test_model_files_are_served_in_ranges(get):
    response = get("/models/mine/config.json", Range="bytes=2-11")
    assert (response.status, response.body, response.headers["Content-Range"]) == (206, b"model_type", "bytes 2-11/25")
    assert get("/models/mine/config.json", Range="bytes=99-").status == 416


@pytest.mark.parametrize(
    "path", ["/models/mine/notes.txt", "/models/mine/../secret.json", "/models/%2e/secret.json", "/../pyproject.toml"]
)
def test_nothing_else_is_served(get, path):
    assert get(path).status == 404


def test_another_sites_host_name_is_refused(get):
    assert get("/healthz", Host="example.test").status == 400


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_without_the_flag_there_is_no_api(get, method):
    assert get("/v1/models", method).status == get("/v1/audio/speech", method).status == 404


def test_without_the_flag_no_code_of_the_api_is_loaded():
    code = "import sys, vocoloco_server.cli, vocoloco_server.site.app as app; app.create_app(); print(*sys.modules)"
    assert "vocoloco_server.api" not in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_localhost_answers_on_ipv6_too():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    with serving() as url:
        for address in ("127.0.0.1", "::1"):
            socket.create_connection((address, urlsplit(url).port)).close()
