"""What other programs than OpenAI's own clients expect of the server."""

import asyncio
import os
import subprocess
import sys
from base64 import b64decode
from itertools import takewhile

import pytest
from websockets import InvalidStatus
from websockets.sync.client import connect

from support.api import KEY, QUICK
from support.data import clip_path
from vocoloco.models.shared.contracts import Cloner
from vocoloco.types.audio import from_pcm
from vocoloco_server.api.stock_voices import MadeUpVoices

AGENTS_SDK_DEFAULT = "You will receive partial sentences. Do not complete the sentence, just read out the text."
PIPELINE = """
import asyncio, sys
from pathlib import Path
import numpy as np
from agents.voice import AudioInput, VoicePipeline, VoiceWorkflowBase
from vocoloco.hosts.native.media import read_audio

class Echo(VoiceWorkflowBase):
    async def run(self, transcription):
        print(transcription)
        yield transcription

async def main():
    clip = read_audio(Path(sys.argv[1]), 30)
    result = await VoicePipeline(workflow=Echo()).run(AudioInput(clip.samples, clip.sample_rate))
    pieces = [event.data async for event in result.stream() if event.type == "voice_stream_event_audio"]
    np.concatenate(pieces).tofile(sys.argv[2])

asyncio.run(main())
"""


@pytest.mark.slow
def test_free_instructions_are_followed_as_far_as_the_model_can(api):
    plain, designed = api.speak(), api.speak(instructions="female, whisper")
    assert api.speak(instructions=AGENTS_SDK_DEFAULT) == api.speak(instructions="Cheerful. Don't whisper.") == plain
    assert api.speak(instructions="A warm female voice, whispering. Not elderly.") == designed != plain
    starter = api.speak(voice="ash")
    assert api.speak(voice="ash", instructions=AGENTS_SDK_DEFAULT) == starter
    assert api.speak(voice="ash", model="piper-ljspeech", instructions="female") == starter


@pytest.mark.parametrize("stream", [True, False])
def test_a_speech_request_may_say_stream(api, stream):
    assert api.ask("POST", "/v1/audio/speech", QUICK | {"stream": stream}) == (200, None)


def test_open_webui_finds_its_lists(api):
    voices = {voice["id"]: voice["name"] for voice in api.client.get("/audio/voices", cast_to=object)["voices"]}
    models = {model["id"] for model in api.client.get("/audio/models", cast_to=object)["models"]}
    assert voices.keys() >= {"stored", "alloy", "verse"}
    assert models >= {"tts-1", "piper-ljspeech", "omnivoice"}
    assert not models & {"whisper-1", "whisper-tiny"}


def test_the_key_lets_a_container_in(api):
    assert api.ask("GET", "/v1/models", Host="host.docker.internal:26256") == (200, None)
    for wrong in (None, "Bearer wrong"):
        assert api.ask("GET", "/v1/models", Host="host.docker.internal", Authorization=wrong) == (403, "invalid_host")


def test_a_stock_voice_of_a_cloning_model_is_one_speaker(engine, random_model):
    def clip(made_up, name):
        return asyncio.run(made_up.get(model, name, None, lambda _: None)).clip.samples.tobytes()

    model, server, restarted = (
        asyncio.run(engine.find(str(random_model("small")), Cloner)),
        *map(MadeUpVoices, [engine] * 2),
    )
    assert clip(server, "alloy") == clip(restarted, "alloy") != clip(server, "coral")


def test_requests_for_a_stock_voice_speak_in_that_speaker(api):
    """Without noise, the speech of a short text depends only on its reference."""
    fields = dict(model="omnivoice", voice="alloy", input="Oh.", response_format="pcm")
    still = dict(position_temperature=0, steps=2)
    first, again = (api.client.audio.speech.create(**fields, extra_body=still).content for _ in range(2))
    assert first == again != api.client.audio.speech.create(**fields | {"voice": "onyx"}, extra_body=still).content


@pytest.mark.slow
def test_the_agents_sdk_runs_its_voice_pipeline_unchanged(api, tmp_path):
    settings = dict(OPENAI_BASE_URL=f"{api.url}v1", OPENAI_API_KEY=KEY, OPENAI_AGENTS_DISABLE_TRACING="1")
    command = [sys.executable, "-c", PIPELINE, clip_path("en-lj-0008"), tmp_path / "reply.pcm"]
    assert "never been surpassed" in subprocess.check_output(command, env=os.environ | settings, text=True)
    from_pcm((tmp_path / "reply.pcm").read_bytes(), 24_000).save(tmp_path / "reply.wav")
    heard = api.client.audio.transcriptions.create(model="whisper-1", file=tmp_path / "reply.wav")
    assert "never been surpassed" in heard.text


def test_the_realtime_socket_reads_aloud_and_is_guarded_like_the_rest(api):
    def read_aloud(text):
        connection.response.create(response={"input": [{"role": "user", "content": [{"text": text}]}]})
        return list(takewhile(lambda event: event.type != "response.done", connection))

    with api.client.realtime.connect(model="any") as connection:
        connection.session.update(session={"type": "realtime", "audio": {"output": {"voice": "ash"}}})
        assert [connection.recv().type for _ in range(2)] == ["session.created", "session.updated"]
        speech = from_pcm(b"".join(b64decode(event.delta) for event in read_aloud("Yes.")), 24_000)
        assert (0.2 < speech.duration < 1.5, speech.samples.max() > 0.05) == (True, True)
        assert [event.error.param for event in read_aloud("a" * 5000)] == ["input"]
        connection.input_audio_buffer.commit()
        assert "only reads text aloud" in connection.recv().error.message
    url, key = f"{api.url.replace('http', 'ws')}v1/realtime", {"Authorization": f"Bearer {KEY}"}
    for options in ({}, dict(additional_headers=key, origin="https://other.test")):
        with pytest.raises(InvalidStatus, match="403"):
            connect(url, **options)
