"""Higgs Audio v3 in Chromium, on random checkpoints that the page reads in ranges, against upstream's results."""

import shutil

import numpy as np
import pytest

from support import random_higgs as random
from support.data import clip_path
from support.server import serving

# The everyday run makes the same comparisons natively, in py/tests/models/test_higgs.py.
pytestmark = pytest.mark.slow

SMALL, _, WIDE = random.SHAPES
CLIP = clip_path(random.REFERENCE_CLIP).read_bytes()
PREPARE = """const {text, transcript, ...options} = {...given.request, model: "higgs-v3", raw: true};
             await engine.acceptLicence(options.model);
             const cloning = {text: transcript, model: options.model, raw: true};
             if (transcript !== null) options.voice = await engine.clone(blob(given.clip), cloning);"""
SPEAK = PREPARE + "return Array.from((await engine.speak(text, options)).samples);"


@pytest.fixture(scope="module")
def page(visit, random_model, tmp_path_factory):
    models = tmp_path_factory.mktemp("higgs")
    random.build_far(random_model(SMALL), SMALL, models / "higgs-v3")
    with serving("--models", models) as url, visit(url, "higgs") as opened:
        yield opened
        opened.assert_private()


def given(mode):
    request = {name.replace("_k", "K").replace("_p", "P"): value for name, value in random.REQUESTS[mode].items()}
    return {"request": request, "clip": CLIP}


def assert_is_upstreams(samples, shape, mode):
    """One different code would change the waveform by far more than this."""
    np.testing.assert_allclose(samples[:: random.SAMPLE_STEP], random.expected(shape)[f"{mode}_waveform"], atol=1e-5)


@pytest.mark.parametrize("mode", random.REQUESTS)
def test_raw_speech_is_upstreams(page, mode):
    assert_is_upstreams(page.run(SPEAK, given(mode)), SMALL, mode)


def test_a_stream_comes_in_pieces_that_add_up_to_upstreams(page):
    pieces = page.run(
        f"""{PREPARE} const pieces = [];
            for await (const {{samples}} of engine.stream(text, options)) pieces.push([...samples]);
            return pieces;""",
        given("plain"),
    )
    assert 0 < len(pieces[0]) < 24000 / 2
    assert_is_upstreams(np.concatenate(pieces), SMALL, "plain")


def test_layers_of_the_official_width_match_upstream_in_a_small_heap(visit, tmp_path):
    random.build(WIDE, tmp_path / "higgs-v3")
    with serving("--models", tmp_path) as url, visit(url, "higgs-wide") as opened:
        samples = opened.run(SPEAK, given("cloned"))
        status = opened.run("return engine.internalCall('status');")
    shutil.rmtree(tmp_path)
    print(f"Python heap: {status['heapBytes'] / 1e6:.0f} MB")
    assert_is_upstreams(samples, WIDE, "cloned")
    assert status["heapBytes"] < 400e6
