"""/v1/audio/speech and /v1/models, through OpenAI's Python client."""

import base64
import io
import json
import re
import subprocess
import wave
from types import SimpleNamespace

import av
import numpy as np
import pytest
from openai import BadRequestError, InternalServerError, NotFoundError

from support.api import ENDLESS, KEY, QUICK, TWO_SEGMENTS, refusal
from support.data import clip_path
from support.probe import probe
from vocoloco import Engine
from vocoloco.models.kokoro.model import Kokoro

STOCK_VOICES = "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split()
# What ffprobe calls the container and the codec, the rate, and the media type.
FORMATS = {
    "mp3": ("mp3", "mp3", 24000, "audio/mpeg"),
    "opus": ("ogg", "opus", 48000, "audio/ogg"),
    "aac": ("aac", "aac", 24000, "audio/aac"),
    "flac": ("flac", "flac", 24000, "audio/flac"),
    "wav": ("wav", "pcm_s16le", 24000, "audio/wav"),
}


def from_pcm(content):
    return np.frombuffer(content, "<i2") / 32768


def decoded(content):
    resampler = av.AudioResampler("flt", "mono", 24000)
    with av.open(io.BytesIO(content)) as file:
        frames = [part for frame in [*file.decode(audio=0), None] for part in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def likeness(samples, original):
    """The correlation at the best delay, since some codecs add one."""
    size = len(samples) + len(original)
    products = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(original, size).conj(), size)
    return products.max() / np.linalg.norm(samples) / np.linalg.norm(original)


@pytest.fixture(scope="module")
def pcm(api):
    return {text: api.speak(input=text, response_format="pcm") for text in ("Oh.", TWO_SEGMENTS)}


@pytest.mark.parametrize(
    ("name", "text"),
    [*((name, "Oh.") for name in FORMATS), *((name, TWO_SEGMENTS) for name in FORMATS if name != "wav")],
)
def test_each_format_is_what_it_says_and_holds_the_whole_speech(api, pcm, tmp_path, name, text):
    options = {} if name == "mp3" else {"response_format": name}
    reply = api.client.audio.speech.create(**QUICK | {"input": text}, **options, extra_body={"seed": 1})
    reply.write_to_file(path := tmp_path / "speech")
    found, headers = probe(path), reply.response.headers
    assert (found["format"], found["codec"], found["sample_rate"], headers["content-type"]) == FORMATS[name]
    assert (found["channels"], "content-length" in headers) == (1, text == "Oh.")
    samples, original = decoded(reply.content), from_pcm(pcm[text])
    assert 0 <= len(samples) - len(original) <= (0 if name in ("wav", "flac") else 2400)
    # A random model's output is noise, which is what lossy codecs keep worst.
    assert likeness(samples, original) > (0.999 if name in ("wav", "flac") else 0.8)


def test_a_whole_wav_states_its_length(api, pcm):
    with wave.open(io.BytesIO(api.speak(response_format="wav"))) as file:
        assert (2 * file.getnframes(), file.readframes(file.getnframes())) == (len(pcm["Oh."]), pcm["Oh."])


def test_a_streamed_wav_is_what_ffmpeg_writes_to_a_pipe(api, pcm):
    """ffprobe reads both, and warns of both that their length is not stated."""
    pipe, written = SimpleNamespace(write=lambda content: written.extend(content) or len(content)), bytearray()
    with av.open(pipe, "w", format="wav", container_options={"fflags": "bitexact"}) as file:
        frame = av.AudioFrame.from_ndarray(np.frombuffer(pcm[TWO_SEGMENTS], "<i2")[None], "s16", "mono")
        frame.sample_rate = 24000
        file.mux(file.add_stream("pcm_s16le", rate=24000, layout="mono").encode(frame))
    assert api.speak(input=TWO_SEGMENTS, response_format="wav") == written


def test_the_stock_names_give_the_starter_voice_at_24_khz(api):
    own = Engine().speak("Oh.", seed=1)
    served = from_pcm(api.speak(model="gpt-4o-mini-tts-2025-12-15", voice="coral", response_format="pcm"))
    expected = np.interp(np.arange(len(served)) / 24000, np.arange(len(own.samples)) / 22050, own.samples)
    assert len(served) == pytest.approx(24000 * own.duration, abs=1)
    assert likeness(served, expected) > 0.99


def test_each_option_reaches_the_model(api, pcm):
    def speak(**fields):
        return api.speak(response_format="pcm", **fields)

    plain = pcm["Oh."]
    assert speak(model="omnivoice", voice={"id": "STORED"}, speed=1.0, instructions="") == plain
    assert plain not in [speak(seed=2), speak(language="fr"), speak(instructions="female, low pitch")]
    assert len(speak(speed=0.5)) > 1.2 * len(plain)


def test_events_carry_the_same_bytes(api, pcm):
    lines = api.speak(input=TWO_SEGMENTS, response_format="pcm", stream_format="sse").decode().split("\n\n")
    *deltas, done = [json.loads(line.removeprefix("data: ")) for line in lines[:-1]]
    assert [event["type"] for event in (*deltas, done)] == ["speech.audio.delta"] * 2 + ["speech.audio.done"]
    assert b"".join(base64.b64decode(event["audio"]) for event in deltas) == pcm[TWO_SEGMENTS]


@pytest.mark.parametrize("name", ["mp3", "opus", "aac", "flac", "wav"])
def test_the_first_segment_can_be_played_before_the_rest_is_made(api, name):
    since, fields = len(api.log), ENDLESS | {"voice": "stored", "response_format": name, "stream_format": "sse"}
    with api.client.audio.speech.with_streaming_response.create(**fields) as reply:
        first = json.loads(next(reply.iter_lines()).removeprefix("data: "))
    assert len(decoded(base64.b64decode(first["audio"]))) > 24000  # the word, and most of its pause
    assert float(re.search(r"audio=(\S+)", api.logged("ended=disconnected", since)[0])[1]) < 30


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (dict(input=""), (BadRequestError, "missing_required_parameter", "input")),
        (dict(voice=None), (BadRequestError, "missing_required_parameter", "voice")),
        (dict(sped=2), (BadRequestError, "unknown_parameter", "sped")),
        (dict(input="Oh. [pause 30s] " * 25), (BadRequestError, "audio_too_long", "input")),
        (dict(model="gpt-5"), (NotFoundError, "model_not_found", "model")),
        (dict(voice="nobody"), (NotFoundError, "voice_not_found", "voice")),
        (dict(model="broken"), (InternalServerError, "model_error", None)),
        *(
            ({name: value}, (BadRequestError, "invalid_value", name))
            for name, values in {
                "input": ["a" * 4097, "  ", "🎉", 5, ["Oh."]],
                "model": ["whisper-1", "piper-ljspeech", 1],
                "voice": [{"name": "stored"}, 1],
                "speed": [0.2, 5, "1", True, 10**400],
                "seed": [-1, 1.5],
                "language": ["Klingon"],
                "instructions": [5],
                "response_format": ["ogg"],
                "stream_format": ["websocket"],
            }.items()
            for value in values
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_the_field(api, fields, expected):
    assert refusal(api.speak, **fields) == expected


@pytest.mark.parametrize("body", ["", "[]", "{", "[" * 50_000, b"\xff", '{"seed": 1' + "0" * 5000 + "}"], ids=len)
def test_a_body_that_is_not_a_json_object_is_refused(api, body):
    assert api.ask("POST", "/v1/audio/speech", body) == (400, "invalid_body")


@pytest.mark.parametrize("name", ["input", "model", "voice", "language", "instructions", "\ud800"], ids=ascii)
def test_half_a_character_is_refused_cleanly(api, name):
    assert api.ask("POST", "/v1/audio/speech", QUICK | {name: "\ud800"})[0] in (400, 404)


def test_a_request_cannot_name_a_path(api, folders):
    for model in (str(folders[0] / "omnivoice"), f"../{folders[0].name}/omnivoice", "./omnivoice"):
        assert api.ask("POST", "/v1/audio/speech", QUICK | {"model": model}) == (404, "model_not_found")
    for voice in (str(folders[1] / "stored.voice"), f"../{folders[1].name}/stored", "stored.voice"):
        assert api.ask("POST", "/v1/audio/speech", QUICK | {"voice": voice}) == (404, "voice_not_found")


def test_the_models_are_listed(api):
    names = {model.id for model in api.client.models.list()}
    assert {"piper-ljspeech", "omnivoice", "whisper-tiny", "tts-1", "whisper-1"} <= names
    assert api.client.models.retrieve("tts-1").object == "model"
    assert refusal(api.client.models.retrieve, "gpt-5") == (NotFoundError, "model_not_found", "model")


def test_the_log_has_one_line_of_timings_and_none_of_the_text(api):
    since = len(api.log)
    api.speak(input="Marmalade.")
    refusal(api.speak, input="Marmalade.", language="Marmalade", voice="alloy")
    refusal(api.client.get, "/voices/Marmalade", cast_to=object)
    api.logged("/v1/voices/{id} 404", since)
    spoken, refused, _ = api.log[-3:]
    assert spoken.startswith("POST /v1/audio/speech 200 ")
    assert {"queue", "compute", "encode", "first_byte", "total", "audio"} <= set(re.findall(r"(\w+)=[\d.]+", spoken))
    assert "ended=invalid_value" in refused
    assert "marmalade" not in "".join(api.log).lower()


def test_the_npm_client_passes_on_every_route_format_and_error(api, tmp_path):
    script = __file__.replace("test_speech.py", "npm-client.js")
    subprocess.run(["node", script, f"{api.url}v1", KEY, clip_path("en-lj-0008"), tmp_path], check=True)
    for name, (container, codec, *_) in FORMATS.items():
        assert (probe(tmp_path / name)["format"], probe(tmp_path / name)["codec"]) == (container, codec)


@pytest.mark.parametrize(("name", "shape"), [("voxcpm-1.5", "voxcpm-small"), ("higgs-v3", "higgs-small")])
@pytest.mark.slow
def test_another_model_speaks_with_a_stored_voice(api, folders, random_model, name, shape):
    (folders[0] / name).symlink_to(random_model(shape))
    try:
        natural, fast = (api.speak(model=name, speed=speed, response_format="pcm") for speed in (1, 2))
        assert api.speak(model=name, instructions="female", speed=1, response_format="pcm") == natural
    finally:
        (folders[0] / name).unlink()
    assert np.frombuffer(natural, "<i2").std() > 300
    assert len(natural) / len(fast) == pytest.approx(2, rel=0.01)


@pytest.mark.slow
def test_kokoro_takes_presets_and_blends_and_gives_each_stock_voice_its_own(api, published):
    published("kokoro")
    alloy, heart, blend = (
        api.speak(model=model, voice=voice, response_format="pcm")
        for model, voice in (("kokoro", "alloy"), ("tts-1", "af_heart"), ("kokoro", "af_heart*2+am_michael"))
    )
    assert alloy == heart != blend
    assert np.abs(from_pcm(blend)).max() > 0.1
    assert sorted(filter(None, (preset.stock_name for preset in Kokoro.presets.values()))) == sorted(STOCK_VOICES)
    assert refusal(api.speak, model="kokoro", voice="af_heart+")[::2] == (BadRequestError, "voice")
