"""VoxCPM in Chromium, on random checkpoints that the page reads in ranges, against upstream's results."""

import shutil

import numpy as np
import pytest

from support import random_voxcpm as random
from support.data import DATA, clip_path
from support.random_voxcpm import TOLERANCE, error_of
from support.server import serving

# The everyday run makes the same comparisons natively, in py/tests/models/test_voxcpm.py.
pytestmark = pytest.mark.slow

SMALL, _, OFFICIAL = random.SHAPES
CLIP = dict(clip=clip_path(random.REFERENCE_CLIP).read_bytes(), transcript=random.REFERENCE_TEXT)
VOICE = """const {text, ...options} = given.options;
           const cloning = {text: given.transcript, model: options.model, raw: true};
           if (given.clip) options.voice = await engine.clone(blob(given.clip), cloning);"""
SPEAK = VOICE + "return Array.from((await engine.speak(text, options)).samples);"


@pytest.fixture(scope="module")
def page(visit, tmp_path_factory):
    """The tensors lie past 2^32, which is more than Pyodide's NumPy integers and file offsets hold."""
    models = tmp_path_factory.mktemp("voxcpm")
    random.build_far(SMALL, models / "voxcpm-1.5")
    shutil.copy(DATA / "pth/object.pth", random.build(SMALL, models / "unsafe") / random.VAE_FILE)
    with serving("--models", models) as url, visit(url, "voxcpm") as opened:
        yield opened
        opened.assert_private()


def given(shape, case, model="voxcpm-1.5"):
    options = {name.replace("_scale", "Scale"): value for name, value in random.options(shape, case).items()}
    return {"options": options | {"model": model}} | (CLIP if random.CASES[case].get("cloned") else {})


@pytest.mark.parametrize(
    ("model", "case"),
    [
        ("voxcpm-1.5", "plain"),
        ("voxcpm-1.5", "clone"),
        ("voxcpm-1.5", "retried"),
        ("voxcpm-1.5-int8", "clone"),
    ],
)
def test_raw_speech_is_upstreams(page, model, case):
    assert error_of(page.run(SPEAK, given(SMALL, case, model)), SMALL, case) < TOLERANCE


def test_a_stream_comes_in_pieces_that_add_up_to_upstreams(page):
    pieces = page.run(
        f"""{VOICE} const pieces = [];
            for await (const {{samples}} of engine.stream(text, options)) pieces.push([...samples]);
            return pieces;""",
        given(SMALL, "plain"),
    )
    assert len(pieces) >= 4
    assert error_of(np.concatenate(pieces), SMALL, "plain") < TOLERANCE


def test_a_pickle_with_an_object_is_refused(page):
    name, message = page.run("return engine.speak('Hi.', {model: 'unsafe'}).catch((e) => [e.name, e.message]);")
    assert name == "CheckpointError"
    assert "its pickle names 'argparse.Namespace'" in message


def test_the_official_shape_loads_in_a_small_heap_and_matches_upstream(visit, tmp_path):
    random.build(OFFICIAL, tmp_path / "voxcpm-1.5")
    with serving("--models", tmp_path) as url, visit(url, "voxcpm-official") as opened:
        samples = opened.run(SPEAK, given(OFFICIAL, "clone"))
        status = opened.run("return engine.internalCall('status');")
    shutil.rmtree(tmp_path)
    error = error_of(samples, OFFICIAL, "clone")
    print(f"Python heap: {status['heapBytes'] / 1e6:.0f} MB; GPU: {status['peakGpuBytes'] / 1e6:.0f} MB; {error=:.1e}")
    assert error < TOLERANCE
    assert status["heapBytes"] < 400e6
