"""vocoloco.js, as another page would call it."""

import numpy as np
import pytest

from support import random_omnivoice as random
from support.audio import FORMATS, transcode
from support.data import clip_path
from support.server import serving
from vocoloco.types.voice import unpack_voice

EXACT = dict(model="omnivoice", raw=True, quality="best", positionTemperature=0, classTemperature=0)
REFERENCE = clip_path(random.REFERENCE_CLIP)
CLONE = "await engine.clone(blob(given.clip), {text: given.transcript, raw: true})"
CLIP = dict(clip=REFERENCE.read_bytes(), transcript=random.REFERENCE_TEXT)


@pytest.fixture(scope="module")
def page(shared_tab):
    yield shared_tab
    shared_tab.assert_private()
    assert len(shared_tab.page.workers) == 1  # every createEngine() shared the studio's


@pytest.mark.slow
def test_transcribe_gives_each_segment_as_it_is_heard_and_word_times(page):
    result, heard = page.run(
        """const heard = [], options = {model: "whisper-tiny", language: "en", onSegment: (one) => heard.push(one)};
           return [await engine.transcribe(blob(given.clip), options), heard];""",
        CLIP,
    )
    (segment,) = result["segments"]
    assert (result["text"], result["language"], result["notices"]) == (f"{random.REFERENCE_TEXT}.", "en", [])
    assert heard == [segment]
    assert "".join(word["word"] for word in segment["words"]).strip() == result["text"]
    assert 0 <= segment["words"][0]["start"] < segment["words"][-1]["end"] <= result["duration"]


def assert_a_cloned_voice_is_upstreams(page):
    file, samples = page.run(
        f"""const voice = {CLONE};
            const {{samples}} = await engine.speak(given.request.text, {{...given.request, voice}});
            return [Array.from(await voice.file.bytes()), Array.from(samples)];""",
        CLIP | {"request": random.REQUESTS["clone"] | EXACT},
    )
    expected = random.expected("small")
    (codes,) = unpack_voice(bytes(file), "the page's file").codes.values()
    np.testing.assert_array_equal(codes, expected["reference_codes"])
    np.testing.assert_allclose(samples[:: random.SAMPLE_STEP], expected["clone_waveform"], atol=1e-5)


def test_a_cloned_voice_gives_upstreams_codes_and_waveform(page):
    assert_a_cloned_voice_is_upstreams(page)


@pytest.mark.slow
def test_it_does_so_on_chromiums_own_adapter_too(visit, server):
    with visit(server) as opened:
        assert_a_cloned_voice_is_upstreams(opened)


def test_a_stream_adds_up_to_the_speech_and_leaving_it_cancels_the_rest(page):
    pieces, whole, respelled, failure = page.run(
        f"""const {{file}} = {CLONE}, options = {{voice: file, seed: 1, steps: 1}}, pieces = [];
            for await (const {{samples}} of engine.stream("Oh. [pause 0.1s] Ah.", options)) pieces.push([...samples]);
            for await (const first of engine.stream("Oh. [pause] " + "On and on. ".repeat(999), {{voice: file}})) break;
            const speak = async (text, more) => [...(await engine.speak(text, {{...options, ...more}})).samples];
            return [
              pieces,
              await speak("Oh. [pause 0.1s] Ah."),
              await speak("Oh. [pause 0.1s] Zed.", {{dictionary: {{Zed: "Ah"}}}}),
              await engine.stream("").next().catch((error) => error.name),
            ];""",
        CLIP,
    )
    assert (len(pieces), failure) == (2, "InputError")
    assert pieces[0] + pieces[1] == whole == respelled


def test_the_codec_works_on_its_own(page):
    expected = random.expected("small")
    samples, codes = page.run(
        """const audio = await engine.decodeAudio(given);
           return [Array.from(audio.samples), await engine.encodeAudio(audio)];""",
        expected["auto_codes"].tolist(),
    )
    np.testing.assert_allclose(samples[:: random.SAMPLE_STEP], expected["auto_waveform"], atol=1e-5)
    assert np.shape(codes) == expected["auto_codes"].shape


@pytest.mark.parametrize("kind", FORMATS)
def test_common_formats_decode_to_the_right_length(page, tmp_path, kind):
    clip = transcode(REFERENCE, tmp_path / "clip", kind).read_bytes()
    assert page.run("return (await engine.encodeAudio(blob(given)))[0].length;", clip) in (44, 45, 46)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("speak('')", "The text is empty"),
        ("speak(5)", "Give a string"),
        ("speak('Hi', {model: 'nope'})", "Unknown model 'nope'"),
        ("speak('Hi', {model: 5})", "Unknown model 5"),
        ("speak('Hi', {language: 'Klingon'})", "Unknown language"),
        ("speak('Hi', {instruct: 'grumpy'})", "Unknown voice attribute"),
        ("speak('Hi', {speed: NaN})", "from 0.25 to 4"),
        ("speak('Hi', {sped: 2})", "Unknown option 'sped'"),
        ("speak('Hi', {voice: {}})", "not a cloned voice"),
        ("speak('Hi', {voice: new Blob(['nonsense'])})", "not a voice file"),
        ("transcribe('file.wav')", "not a recording"),
        ("transcribe(new Blob([]))", "not audio"),
        ("decodeAudio([[1], [2, 3]])", "differ in length"),
    ],
)
def test_bad_calls_reject_with_the_cause(page, call, message):
    name, text = page.run(f"return engine.{call}.catch((error) => [error.name, error.message]);")
    assert name == "InputError"
    assert message in text


def test_jobs_queue_report_progress_and_abort(page):
    page.run("await engine.internalCall('remove', {model: 'piper-ljspeech'});")
    stages, aborted, same = page.run(
        """const stop = new AbortController(), stages = new Set();
           const onProgress = ({stage}) => stages.add(stage) && stage === "compute" && stop.abort();
           const [long, first, second] = await Promise.all([
             engine.speak("On and on. ".repeat(999), {signal: stop.signal, onProgress}).catch((error) => error.name),
             engine.speak("Oh.", {seed: 1}),
             engine.speak("Oh.", {seed: 1}),
           ]);
           return [[...stages], long, first.samples.length > 0 && first.samples.join() === second.samples.join()];"""
    )
    assert (stages, aborted, same) == (["download", "load", "compute"], "AbortError", True)


@pytest.mark.slow
def test_the_official_shape_loads_in_a_small_heap_and_matches_upstream(visit, random_model, tmp_path):
    (tmp_path / "omnivoice").symlink_to(random_model("official"))
    with serving("--models", tmp_path) as url, visit(url, "official") as opened:
        samples, status = opened.run(
            """const {samples} = await engine.speak(given.text, given);
               await engine.encodeAudio({samples, sampleRate: 24000});
               return [Array.from(samples), await engine.internalCall("status")];""",
            random.SHORT_STEP | EXACT | {"steps": 1},
        )
    print(f"Python heap: {status['heapBytes'] / 1e6:.0f} MB; GPU buffers: {status['peakGpuBytes'] / 1e6:.0f} MB")
    # One different token would change the waveform by far more than this.
    np.testing.assert_allclose(
        samples[:: random.SAMPLE_STEP], random.expected("official")["short_step_waveform"], atol=1e-5
    )
    assert status["heapBytes"] < 400e6
