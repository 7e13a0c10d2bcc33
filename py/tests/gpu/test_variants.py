"""Each of the tuner's candidates, on the op cases and inside the models. Dawn compiles as Chrome does."""

import asyncio
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from op_cases.cases import CASES
from op_cases.harness import check
from op_cases.settings import CANDIDATES, TOLERANCES, cases_for, setting_named
from support import random_omnivoice
from support.data import clip_path
from support.dawn import dawn_device
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.engine.stored_tuning import Tuning
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.omnivoice import network
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.whisper import checkpoint
from vocoloco.weights.loaded import LoadedWeights

ROUNDING = [name for name in CANDIDATES if name.startswith(("f16", "int8"))]
# A software adapter compiles each of these kernels for seconds.
pytestmark = pytest.mark.slow


def op_cases():
    for candidate in CANDIDATES:
        for name in cases_for(candidate):
            yield "dawn", candidate, name
            if "matrix" not in candidate:  # wgpu has no subgroup matrices
                yield "wgpu", candidate, name


@pytest.fixture(scope="module")
def using(gpu):
    """Gives a runtime's GPU with a candidate in use, and the candidate's setting."""

    def use(runtime, candidate):
        chosen = gpus[runtime]
        setting = setting_named(candidate, chosen.device.adapter)
        if setting is None:
            pytest.skip(f"{runtime} on this driver lacks what it needs; lavapipe 26 has it")
        chosen.variants = setting.variants
        return chosen, setting

    with dawn_device() as dawn:
        gpus = {"dawn": Gpu(dawn), "wgpu": Gpu(gpu.device)}
        yield use


@pytest.fixture
def engine_with():
    def make(gpu):
        engine = AsyncEngine(NativeHost())
        engine.gpu_session._loaded_weights, engine.gpu_session._tuning = LoadedWeights(gpu), Tuning([], 1e9)
        made.append(engine)
        return engine

    made = []
    yield make
    for engine in made:
        engine.loaded_weights.unload_all()


@pytest.mark.parametrize(("runtime", "candidate", "name"), list(op_cases()))
def test_op_matches_its_reference(using, runtime, candidate, name):
    gpu, setting = using(runtime, candidate)
    asyncio.run(check(gpu, name, CASES[name], setting.arithmetic))


@pytest.mark.parametrize("candidate", [name for name in CANDIDATES if name not in ROUNDING and "matvec" not in name])
def test_an_exact_candidate_gives_upstreams_speech(using, engine_with, random_model, candidate):
    exact = dict(raw=True, quality="best", position_temperature=0)
    request = SpeechRequest.of(**random_omnivoice.REQUESTS["auto"], **exact)
    speech = asyncio.run(engine_with(using("dawn", candidate)[0]).speak(request, str(random_model("small"))))
    expected = random_omnivoice.expected("small")["auto_waveform"]
    np.testing.assert_allclose(speech.samples[:: random_omnivoice.SAMPLE_STEP], expected, atol=1e-5)


@pytest.mark.parametrize("candidate", [name for name in ROUNDING if name.startswith("f16") and "128" not in name])
def test_an_f16_candidate_keeps_a_steps_logits_and_only_where_rounding_is_allowed(
    using, engine_with, random_model, candidate
):
    """Unmasking is chaotic, so rounding changes tokens. One step on fixed inputs can still be compared."""
    gpu, _ = using("dawn", candidate)

    async def logits(rounds):
        model = engine_with(gpu).model(await NativeHost().locate(str(random_model("heads128"))))
        config, w = (await model.settings()).config, await model.load((await model.parts())[0])
        with gpu.workspace(rounds=rounds) as space:
            prompt, target = (space.upload(np.random.default_rng(n).standard_normal((n, 72))) for n in (37, 35))
            step = partial(network.guided_logits, w, config, prompt, target, 2.0, network.Rows(True, 35), None)
            return await space.read(await space.run(step))

    exact, rounded = asyncio.run(logits(False)), asyncio.run(logits(True))
    products_in_a_row = 4 * 3 + 1
    assert 0 < np.abs(rounded - exact).max() / np.abs(exact).max() < products_in_a_row * TOLERANCES["f16"]


@pytest.mark.parametrize("candidate", [name for name in ROUNDING if "128" not in name] + ["matvec: 64 threads"])
def test_real_whisper_hears_the_same_words(using, engine_with, published, monkeypatch, tmp_path, candidate):
    if candidate.startswith("int8"):
        monkeypatch.setattr(checkpoint, "_INT8_FROM_WIDTH", 0)
        monkeypatch.setenv("VOCOLOCO_CACHE", str(tmp_path))
    published("whisper-tiny")
    gpu, _ = using("dawn", candidate)
    if "matrix" in candidate and gpu.device.adapter.is_software:  # which would compile the real tile for too long
        gpu.variants = replace(gpu.variants, f16_gemm=replace(gpu.variants.f16_gemm, tile_rows=32, tile_quads=4))
    engine = engine_with(gpu)
    heard = asyncio.run(engine.transcribe(read_audio(clip_path("en-lj-0008"), 30), "whisper-tiny"))
    assert heard.text.lower().strip(".") == random_omnivoice.REFERENCE_TEXT
