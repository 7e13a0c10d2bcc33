"""What the benchmark measures of Higgs Audio v3. No test asserts a speed."""

import asyncio
from dataclasses import replace
from math import inf

import pytest

from support import random_higgs as random
from vocoloco.bench import higgs_v3, kernels, run
from vocoloco.bench.checkpoints import official
from vocoloco.models.higgs_v3.model import row_limit
from vocoloco.models.higgs_v3.network import Config
from vocoloco.types.errors import GpuMemoryError
from vocoloco.weights.loaded import LoadedWeights


def checkpoint(figures):
    known = official(higgs_v3.FAMILY)
    listed = {name: (kind, tuple(shape)) for name, (kind, shape) in random.tensors(figures).items()}
    documents = known.documents | {"config.json": random.config(figures)}
    return replace(known, documents=documents, tensors={"model.safetensors": listed})


@pytest.fixture
def measure(one_run, monkeypatch):
    def on_the_small_shape(engine):
        small = checkpoint(random.SHAPES["higgs-small"])
        report = asyncio.run(run.benchmark(engine, ["higgs"], inf, checkpoint_of=lambda _: small))
        return {result.name: result for result in report.results if result.group == "higgs"}

    monkeypatch.setattr(kernels, "_COPY_QUADS", 1 << 12)
    return on_the_small_shape


def test_the_shapes_are_the_official_ones():
    ours, theirs = official(higgs_v3.FAMILY), checkpoint(random.OFFICIAL)
    assert len(ours.tensors["model.safetensors"]) > 850
    assert ours.tensors["model.safetensors"].items() <= theirs.tensors["model.safetensors"].items()
    config = Config.parse(ours.documents["config.json"])
    assert config == Config.parse(theirs.documents["config.json"])
    assert row_limit(higgs_v3._TEXT, config) - 7 == pytest.approx(10 * 25, rel=0.02)


@pytest.mark.slow
def test_every_stage_is_measured(measure, engine, monkeypatch):
    monkeypatch.setattr(higgs_v3, "_TEXT", "Hi.")
    results = measure(engine)
    assert all(result.median > 0 for result in results.values())
    assert {"Load backbone, cached", "Prompt of 170 rows", "Codec, 50 frames: real-time factor"} <= results.keys()
    assert results["10 s cloned: first audio"].median < results["10 s cloned"].median
    share = results["Decoding, a row: share of the copy ceiling"]
    ceiling = float(share.note.split()[1])
    assert share.median == pytest.approx(100 * results["Decoding, a row: weights read"].median / ceiling, rel=0.01)


def test_a_gpu_that_is_too_small_skips_it(measure, engine, monkeypatch):
    async def refuse(*_):
        raise GpuMemoryError("out of memory")

    monkeypatch.setattr(LoadedWeights, "_upload", refuse)
    (result,) = measure(engine).values()
    assert (result.runs, result.note[:22]) == (0, "skipped: it needs 4 GB")
