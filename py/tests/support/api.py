"""A server with --api, and the ways that tests talk to it."""

import http.client
import json
import subprocess
import threading
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import openai
import pytest

from .data import clip_path
from .random_omnivoice import REFERENCE_CLIP, REFERENCE_TEXT
from .server import server_process

KEY = "a-key-for-tests"
PATIENCE_SECONDS = 200
# With a stored voice, the random OmniVoice says this in a fraction of a second.
QUICK = dict(model="tts-1", voice="stored", input="Oh.")
TWO_SEGMENTS = "Oh. [pause 0.2s] Ah."
# A quick first segment, and then minutes of work.
ENDLESS = dict(model="tts-1", voice="alloy", input="Oh. [pause] " + "And so it goes on. " * 200, response_format="pcm")


class ApiServer:
    def __init__(self, url, process):
        self.url, self.process = url, process
        self.client = openai.OpenAI(base_url=f"{url}v1", api_key=KEY, max_retries=0, timeout=PATIENCE_SECONDS)
        self.log, self._logged = [], threading.Condition()
        threading.Thread(target=self._follow_log, daemon=True).start()

    def speak(self, **fields):
        extra = {name: fields.pop(name) for name in ("language", "seed", "sped") if name in fields}
        return self.client.audio.speech.create(**QUICK | fields, extra_body={"seed": 1} | extra).content

    def add_voice(self, name, audio=None, text=REFERENCE_TEXT):
        return self.client.post(
            "/voices",
            cast_to=object,
            body={"id": name, "text": text},
            files=[("audio", ("clip", clip_path(REFERENCE_CLIP).read_bytes() if audio is None else audio))],
            options={"headers": {"Content-Type": "multipart/form-data"}},
        )

    def voice_names(self):
        return [voice["id"] for voice in self.client.get("/voices", cast_to=object)["data"]]

    def begin(self, method, path, body=None, **headers):
        """Sends a request as it is given, and does not wait for the answer."""
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE_SECONDS)
        given = {
            name.replace("_", "-"): value for name, value in ({"Authorization": f"Bearer {KEY}"} | headers).items()
        }
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, content, {name: value for name, value in given.items() if value})
        return closing(connection)

    def ask(self, *request, **headers):
        """The status, and the error's code if there is one."""
        with self.begin(*request, **headers) as connection, connection.getresponse() as response:
            body = response.read()
            return response.status, json.loads(body)["error"]["code"] if response.status >= 400 else None

    def logged(self, part, since, count=1):
        """Waits for that many lines with `part`, after the first `since` of the log."""

        def found():
            lines = [line for line in self.log[since:] if part in line]
            return lines if len(lines) >= count else None

        with self._logged:
            return self._logged.wait_for(found, PATIENCE_SECONDS) or pytest.fail(f"{part} is not in {self.log[since:]}")

    def _follow_log(self):
        for line in self.process.stderr:
            with self._logged:
                self.log.append(line)
                self._logged.notify_all()


@contextmanager
def api_server(*arguments, **options):
    with server_process("--api", *arguments, stderr=subprocess.PIPE, **options) as (url, process):
        server = ApiServer(url, process)
        with server.client:
            yield server


def refusal(call, *arguments, **options):
    """What OpenAI's client makes of a refusal: its class, code and field. The message must be one clean line."""
    with pytest.raises(openai.APIStatusError) as raised:
        call(*arguments, **options)
    error = raised.value
    assert error.body.keys() == {"message", "type", "param", "code"}
    assert error.body["message"]
    assert "\n" not in error.body["message"]
    assert "pytest-" not in error.body["message"], "it shows a path of the server"
    assert error.response.headers["x-should-retry"] == ("true" if error.code == "queue_full" else "false")
    return type(error), error.code, error.param
