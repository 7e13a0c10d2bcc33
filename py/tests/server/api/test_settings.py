"""A server with other defaults and limits, no key, and none of the published models."""

import asyncio
import http.client
import json

import openai
import pytest

from support.api import QUICK, api_server, refusal
from support.data import clip_path
from support.hub import mock_hub
from support.probe import probe
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.hub import NotPulledError
from vocoloco_server.api.models import ServedModels

# The estimate is under 2 s, but the model takes nearly a second for the shortest word.
OVERRUN = QUICK | dict(input="Oh. [pause 0.1s] Oh. [pause 0.1s] Oh.", response_format="pcm")


@pytest.fixture(scope="module")
def configured(api, folders, random_model, tmp_path_factory):
    empty = tmp_path_factory.mktemp("empty")
    options = ["--speech-model", random_model("small"), "--default-voice=stored", "--voice-dir", folders[1]]
    with mock_hub(empty) as hub:
        environment = {"HF_HUB_CACHE": str(empty), "HF_ENDPOINT": hub.url, "VOCOLOCO_CACHE": str(empty)}
        with api_server(*options, "--max-seconds=2", "--output-sample-rate=8000", environment=environment) as server:
            server.hub = hub
            yield server


def test_the_stock_names_mean_the_configured_model_and_voice(api, configured):
    speech = configured.speak(voice="alloy", response_format="pcm")
    assert speech == configured.speak(model="small", response_format="pcm")
    assert 3 * len(speech) == len(api.speak(response_format="pcm"))


@pytest.mark.parametrize("name", ["mp3", "aac", "flac", "wav"])
def test_the_rate_is_overridden(configured, tmp_path, name):
    (tmp_path / "speech").write_bytes(configured.speak(response_format=name))
    assert probe(tmp_path / "speech")["sample_rate"] == 8000


@pytest.mark.parametrize("fields", [dict(input="Good morning to you.", speed=0.25), dict(input="Oh. [pause 1.5s]")])
def test_speech_over_the_limit_is_refused_by_estimate_or_by_measure(configured, fields):
    since = len(configured.log)
    assert refusal(configured.speak, **fields) == (openai.BadRequestError, "audio_too_long", "input")
    assert ("compute=" in configured.logged("audio_too_long", since)[0]) == ("speed" not in fields)


def test_a_stream_that_runs_over_the_limit_cannot_be_taken_for_whole(configured):
    for stream_format in ("audio", "sse"):
        request = configured.begin("POST", "/v1/audio/speech", OVERRUN | {"stream_format": stream_format})
        with request as connection, pytest.raises(http.client.IncompleteRead) as raised:
            connection.getresponse().read()
    assert json.loads(raised.value.partial.split(b"data: ")[-1])["error"]["code"] == "audio_too_long"


def test_no_request_starts_a_download(configured):
    at_start_up = configured.hub.connections
    missing = (openai.NotFoundError, "model_not_found", "model")
    listen = configured.client.audio.transcriptions.create
    assert refusal(configured.speak, model="omnivoice") == missing
    assert refusal(configured.speak, model="piper-ljspeech", voice="alloy") == missing
    assert refusal(listen, model="whisper-1", file=clip_path("en-lj-0008")) == missing
    assert refusal(configured.add_voice, "untranscribed", text="") == missing
    assert {model.id for model in configured.client.models.list()} == {"small", "tts-1", "tts-1-hd", "gpt-4o-mini-tts"}
    assert configured.hub.connections == at_start_up


def test_without_a_key_another_site_is_still_refused(configured):
    assert configured.ask("GET", "/v1/voices", Authorization=None) == (200, None)
    assert configured.ask("POST", "/v1/voices", Origin="https://example.test") == (403, "invalid_origin")
    assert configured.ask("GET", "/v1/voices", Host="example.test") == (403, "invalid_host")


def test_a_model_that_was_only_spoken_with_is_served_but_its_encoder_is_not_fetched(omnivoice_hub):
    async def prepare(host, count):
        model = AsyncEngine(host).model(await host.locate("omnivoice"))
        for part in (await model.parts())[:count]:
            await model.files.prepare(part)

    asyncio.run(prepare(NativeHost(), 2))
    omnivoice_hub.sent.clear()
    served = ServedModels(None, None, None)
    asyncio.run(prepare(served, 2))
    with pytest.raises(NotPulledError, match="vocoloco pull omnivoice"):
        asyncio.run(prepare(served, 3))
    assert not omnivoice_hub.sent
