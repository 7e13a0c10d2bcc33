"""What the benchmark measures and leaves behind. No test asserts a speed."""

import asyncio
import json
import os
from dataclasses import replace
from math import inf
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

from support import random_omnivoice, random_whisper
from support.data import onnx_header
from support.random_weights import read_tensor_table
from vocoloco.bench import codec, kernels, omnivoice, phonemic, random_files
from vocoloco.bench.checkpoints import official
from vocoloco.bench.rig import Rig
from vocoloco.bench.run import benchmark
from vocoloco.hosts.native.hub import HubSource
from vocoloco.models.omnivoice.network import Config
from vocoloco.models.shared.higgs_codec.codec import CONFIG_PATH
from vocoloco.models.shared.higgs_codec.config import Config as CodecConfig
from vocoloco.models.whisper.network import Config as WhisperConfig
from vocoloco.types.errors import InputError


def tensors(table, path="model.safetensors"):
    return {
        name: (kind, tuple(shape)) for name, (kind, shape) in read_tensor_table(table, path).items() if kind != "I64"
    }


def of_shape(family, shape):
    """A checkpoint from the tables of upstream's classes."""
    known = official(family)
    if family == "whisper":
        table, documents = random_whisper.FIXTURES, {"config.json": random_whisper.config(shape)}
    else:
        table = random_omnivoice.FIXTURES
        documents = dict(zip(("config.json", CONFIG_PATH), random_omnivoice.configs(shape), strict=True))
    listed = {path: tensors(table / f"{shape}.tensors.tsv", path) for path in known.tensors}
    return replace(known, documents=known.documents | documents, tensors=listed)


@pytest.mark.parametrize(("family", "shape"), [("omnivoice", "official"), ("whisper", "turbo")])
def test_the_shapes_are_upstreams(family, shape):
    ours, theirs = official(family), of_shape(family, shape)
    for path, listed in ours.tensors.items():
        assert len(listed) > 300
        assert listed.items() <= theirs.tensors[path].items()
    parsers = (
        {"config.json": WhisperConfig} if family == "whisper" else {"config.json": Config, CONFIG_PATH: CodecConfig}
    )
    for path, config in parsers.items():
        assert config.parse(ours.documents[path]) == config.parse(theirs.documents[path])


def test_the_starter_voices_shapes_are_the_real_files(published):
    header = onnx_header(next(published("piper-ljspeech").rglob("*ljspeech*.onnx")))
    ours = official("piper").tensors["voice.onnx"]
    assert len(ours) > 300
    assert ours == {name: (header[name].dtype, header[name].shape) for name in ours}


@pytest.fixture
def brief(one_run, monkeypatch):
    """One run of each measurement, and no download."""
    monkeypatch.delattr(HubSource, "read")


def run(engine, group, **options):
    small = {"omnivoice": of_shape("omnivoice", "small"), "whisper": of_shape("whisper", "narrow")}
    report = asyncio.run(benchmark(engine, [group], checkpoint_of=small.__getitem__, **options))
    return {result.name: result for result in report.results if result.group == group}


@pytest.mark.slow
def test_omnivoice_is_measured_and_nothing_is_left(engine, gpu, brief, monkeypatch):
    monkeypatch.setattr(omnivoice, "SIZES", ((30, 20), (40, 25)))
    monkeypatch.setattr(omnivoice, "_TYPICAL", (40, 25))
    monkeypatch.setattr(omnivoice, "_SPEECH_SECONDS", 0.4)
    monkeypatch.setattr(omnivoice, "_SEGMENT_SECONDS", 0.4)
    engine.forget_models()
    before = gpu.pool.bytes_held, gpu.variants
    results = run(engine, "omnivoice", limit=inf)

    assert all(result.median > 0 for result in results.values())
    for name in ("Step at (30, 20)", "Load backbone, cached", "Time of fast over best", "An hour of speech"):
        assert name in results
    assert results["10 s cloned, fast: first audio"].median <= results["10 s cloned, fast"].median
    assert 80 < sum(result.median for name, result in results.items() if name.startswith("Step at (40, 25):")) < 100.1
    assert results["Recording a step of a new length"].note == "0 kernels compiled"
    assert results["Ten times the text: GPU memory"].median == pytest.approx(1, abs=0.01)
    assert (gpu.pool.bytes_held, gpu.variants) == before
    assert not Path(os.environ["VOCOLOCO_CACHE"], "models", random_files.FOLDER).exists()


@pytest.mark.slow
def test_the_codec_and_whisper_are_measured(engine, gpu, brief, monkeypatch):
    monkeypatch.setattr(gpu, "batch_bytes", 8_000_000)
    monkeypatch.setattr("vocoloco.models.shared.higgs_codec.codec.WINDOW_FRAMES", 16)
    for name, value in (("_FRAMES", 20), ("_LONG_FRAMES", 48), ("_ENCODED_SECONDS", 1)):
        monkeypatch.setattr(codec, name, value)
    results = run(engine, "codec", limit=inf) | run(engine, "whisper", limit=inf)
    for name in ("Decoder, 20 frames", "Encoder, 1 s", "Turbo's encoder, a window", "Turbo's decoder, a token"):
        assert results[name].median > 0
    assert results["An hour, by turbo"].median > 0
    assert results["Ten times the audio: GPU memory"].median == 1


@pytest.mark.slow
def test_kokoro_is_measured(engine, brief, monkeypatch):
    for name, value in (("_SENTENCE", "Hi there. "), ("_SENTENCE_SECONDS", 0.6), ("_VOCODED_SECONDS", 0.25)):
        monkeypatch.setattr(phonemic, name, value)
    monkeypatch.setattr(Rig, "scaling", AsyncMock())  # which would speak for 22 s more
    report = asyncio.run(benchmark(engine, ["kokoro"], limit=inf))
    results = {result.name: result.median for result in report.results}

    name = "1.2 s in two sentences"
    assert results[f"{name}: times real time"] * results[f"{name}: real-time factor"] == pytest.approx(1, abs=0.01)
    assert 0 < results[f"{name}: first audio"] <= results[name]
    assert 190 < results["Peak GPU memory, speaking 1.2 s"] < 250
    assert 80 < sum(share for label, share in results.items() if label.startswith("Vocoder, 0.25 s:")) < 100.1


def test_what_would_pass_the_limit_is_skipped_and_says_so(command, brief):
    status, output, errors = command("bench", "--only=starter", "--limit=1e-9")
    assert (status, errors) == (0, "")
    assert "Load voice, first" in output
    assert output.count("skipped: a run would take about") == 2


def test_the_command_prints_json(command, gpu, brief, monkeypatch):
    monkeypatch.setattr(kernels, "GEMM_ROWS", 16)
    monkeypatch.setattr(kernels, "ATTENTIONS", [(40, 2, 64)])
    status, output, _ = command("bench", "--json", "--only=kernels")
    report = json.loads(output)
    assert (status, report["adapter"]) == (0, gpu.device.adapter.name)
    results = {result["name"]: result for result in report["results"]}
    assert {"Multiply-add ceiling", "Copy ceiling", "GEMM 16 x 3072 x 1024, baseline"} <= results.keys()
    assert all(0 < result["low"] <= result["median"] <= result["high"] for result in results.values())


def test_bad_options_are_refused(engine):
    for options, message in ((dict(only=["voices"]), "no benchmark group"), (dict(limit=float("nan")), "above 0")):
        with pytest.raises(InputError, match=message):
            asyncio.run(benchmark(engine, **options))


@pytest.mark.slow
def test_every_group_loads_at_the_full_shape(command, brief):
    status, output, _ = command("bench", "--json", "--limit=1e-9")
    loads = [result for result in json.loads(output)["results"] if result["name"].startswith("Load")]
    assert (status, len(loads)) == (0, 22)
