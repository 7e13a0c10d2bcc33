"""Who is refused, and that it happens before the body is read."""

from urllib.parse import urlsplit

import openai
import pytest

from support.api import KEY, refusal

UPLOAD = ("POST", "/v1/audio/transcriptions")


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (dict(Authorization=None), (401, "invalid_api_key")),
        (dict(Authorization=f"Bearer {KEY[:-1]}"), (401, "invalid_api_key")),
        (dict(Authorization=f"Basic {KEY}"), (401, "invalid_api_key")),
        (dict(Authorization="Bearer é"), (401, "invalid_api_key")),
        (dict(Host="example.test", Authorization=None), (403, "invalid_host")),
        (dict(Host="localhost.example.test:80", Authorization=None), (403, "invalid_host")),
        (dict(Origin="https://example.test"), (403, "invalid_origin")),
        (dict(Origin="http://localhost:1"), (403, "invalid_origin")),
        (dict(Origin="null"), (403, "invalid_origin")),
        (dict(Sec_Fetch_Site="cross-site"), (403, "invalid_origin")),
        (dict(Sec_Fetch_Site="same-site"), (403, "invalid_origin")),
        (dict(Content_Length="100000001"), (413, "request_too_large")),
    ],
)
def test_a_refusal_does_not_wait_for_the_body(api, headers, expected):
    assert api.ask(*UPLOAD, **dict(Content_Length="50000000") | headers) == expected


def test_its_own_names_and_origin_are_let_in(api):
    port = urlsplit(api.url).port
    for host in (f"localhost:{port}", f"127.0.0.1:{port}", f"[::1]:{port}", "LOCALHOST"):
        assert api.ask("GET", "/v1/models", Host=host, Origin=f"http://{host}", Sec_Fetch_Site="same-origin")[0] == 200


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(api):
    assert api.ask("POST", "/v1/audio/speech", iter([b" " * 60_000] * 2)) == (413, "request_too_large")


def test_a_preflight_grants_nothing(api):
    with api.begin("OPTIONS", "/v1/audio/speech", Origin="https://example.test") as connection:
        reply = connection.getresponse()
    assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (403, None)


def test_the_client_raises_its_own_errors(api):
    stranger = api.client.with_options(api_key="wrong")
    foreign = api.client.with_options(default_headers={"Origin": "https://example.test"})
    assert refusal(stranger.models.list) == (openai.AuthenticationError, "invalid_api_key", None)
    assert refusal(foreign.models.list) == (openai.PermissionDeniedError, "invalid_origin", None)
    assert refusal(api.client.files.list) == (openai.NotFoundError, "unknown_url", None)
    assert refusal(api.client.models.delete, "tts-1") == (openai.APIStatusError, "method_not_allowed", None)
    assert refusal(api.speak, input="a" * 2_000_000) == (openai.APIStatusError, "request_too_large", None)


def test_the_page_needs_no_key(api):
    for path in ("/", "/healthz", "/vocoloco.js", "/models.json"):
        assert api.ask("GET", path, Authorization=None) == (200, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--api", "--host=0.0.0.0"], "Give --api-key"),
        (["--api", "--api-key="], "without spaces"),
        (["--api-key=secret"], "Add --api"),
        (["--api", "--output-sample-rate=5"], "--output-sample-rate"),
        (["--api", "--speech-model=omnivoic"], "Did you mean omnivoice?"),
        (["--api", "--speech-model=whisper-base"], "cannot speak"),
        (["--api", "--default-voice=nobody", "--speech-model=piper-ljspeech"], "no voice named"),
    ],
)
def test_a_wrong_setting_stops_the_server_before_it_listens(command, arguments, message):
    status, output, errors = command("serve", "--no-open", "--port=0", *arguments)
    assert (status, output, message in errors.splitlines()[-1]) == (2, "", True), errors
