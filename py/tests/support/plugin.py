"""Options and fixtures that the native tests and the browser tests share."""

import asyncio
import os
import shutil
import sys
from contextlib import ExitStack
from dataclasses import replace
from math import inf

import hypothesis
import pytest
from huggingface_hub import constants

from vocoloco.bench import rig, stopwatch
from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.engine.gpu_session import GpuSession
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.hosts.native.device import WgpuDevice
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.hub import HubSource, cached_files
from vocoloco.models.piper.model import Piper
from vocoloco.models.whisper.batch import Batch
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.loaded import LoadedWeights
from vocoloco_server import cli

from . import random_higgs, random_omnivoice, random_voxcpm, random_whisper, signals
from .fakes import HostWith, WatchedDevice
from .hub import mock_hub, pins_of
from .schedule import schedule
from .studio import Studio

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the slow checks")
    parser.addoption("--gpu", action="store_true", help="require a hardware GPU, natively and in Chromium")


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    schedule(items)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ.pop("VOCOLOCO_MODELS", None)
    os.environ["VOCOLOCO_CACHE"] = str(folder := tmp_path_factory.mktemp("cache"))
    os.environ["VOCOLOCO_VOICES"] = str(folder / "voices")
    yield
    shutil.rmtree(folder)


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def humming_voice(monkeypatch):
    """Puts a hum of the right length in place of the starter voice's network. Gives the seconds of each segment."""

    async def synthesize(_self, ids, config, utterances, report):
        lengths = [
            said.seconds or len(own) / 32 * config.length_scale for own, said in zip(ids, utterances, strict=True)
        ]
        made.extend(lengths)
        report(1)
        return [
            signals.syllables(length, config.sample_rate, said.noise)
            for length, said in zip(lengths, utterances, strict=True)
        ]

    made = []
    monkeypatch.setattr(Piper, "synthesize", synthesize)
    return made


@pytest.fixture
def quick_voice(humming_voice, monkeypatch):
    """The same, in batches that depend on no GPU."""
    monkeypatch.setattr(Piper, "batch_length", lambda _self, _request, segments: len(segments))
    return humming_voice


@pytest.fixture
def fast_gpu(monkeypatch):
    """However busy this machine is, only memory limits a batch."""
    monkeypatch.setattr(Gpu, "largest_dispatch", inf)


@pytest.fixture
def encoder_passes(monkeypatch):
    """The seconds of each window that Whisper encodes."""
    passes, encode = [], Batch.encode
    monkeypatch.setattr(Batch, "encode", lambda *given: passes.append(len(given[2]) / 16000) or encode(*given))
    return passes


@pytest.fixture(scope="session")
def published():
    """Downloads a real model, and gives its folder in the Hugging Face cache."""

    def pull(name):
        HubSource(CATALOGUE[name]).pull()
        return cached_files(CATALOGUE[name])["README.md"].parent

    return pull


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Puts a folder on a mock hub as one of the catalogue's models, with nothing cached yet. Gives the hub."""

    def start(name, folder, pins=None):
        hub = running.enter_context(mock_hub(folder))
        monkeypatch.setitem(CATALOGUE, name, replace(CATALOGUE[name], files=pins or pins_of(folder), revision="0" * 40))
        monkeypatch.setenv("VOCOLOCO_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        return hub

    with ExitStack() as running:
        yield start


@pytest.fixture
def omnivoice_hub(publish, random_model):
    """Publishes the small random checkpoint as `omnivoice`, with a codec that is fetched in parts."""
    pins, codec = pins_of(random_model("small")), random_omnivoice.CODEC_FILE
    return publish("omnivoice", random_model("small"), pins | {codec: replace(pins[codec], speaking_bytes=1)})


@pytest.fixture
def one_run(monkeypatch):
    """The benchmark times each measurement once, and scales an hour from two segments."""
    monkeypatch.setattr(stopwatch, "_RUNS", 1)
    monkeypatch.setattr(rig, "_MANY_SEGMENTS", 2)


@pytest.fixture(scope="session")
def random_model(tmp_path_factory, published):
    """Builds a random checkpoint once, by the name of its shape."""
    root = tmp_path_factory.mktemp("random")

    def build(shape):
        if not (root / shape).exists() and shape in random_whisper.SHAPES:
            random_whisper.build(shape, root / shape, published("whisper-tiny"))
        elif not (root / shape).exists():
            maker = next(maker for maker in (random_omnivoice, random_voxcpm, random_higgs) if shape in maker.SHAPES)
            maker.build(shape, root / shape)
        return root / shape

    yield build
    shutil.rmtree(root)


@pytest.fixture(scope="session")
def device(pytestconfig):
    """Fails, rather than skips, where there is no adapter."""
    device = WatchedDevice(WgpuDevice())
    assert not (pytestconfig.getoption("--gpu") and device.adapter.is_software), "wgpu found no hardware GPU"
    return device


@pytest.fixture(scope="session")
def engine(device):
    return AsyncEngine(HostWith(device))


@pytest.fixture
def engine_on():
    """Makes another engine, from the arguments of `HostWith`."""

    def make(*arguments, **options):
        made.append(AsyncEngine(HostWith(*arguments, **options)))
        return made[-1]

    made = []
    yield make
    for engine in made:
        engine.forget_models()


@pytest.fixture(scope="session")
def gpu(engine):
    return asyncio.run(engine.gpu_session.open())


@pytest.fixture(scope="session")
def model_named(engine, gpu):
    return lambda name: engine.model(asyncio.run(NativeHost().locate(str(name))))


@pytest.fixture
def command(monkeypatch, capsys, gpu):
    """Runs `vocoloco` in this process, on kernels that are already compiled. Gives (status, output, errors)."""

    async def open_shared_gpu(self):
        self._loaded_weights = self._loaded_weights or LoadedWeights(gpu)
        opened.append(self._loaded_weights)
        return gpu

    def run(*arguments):
        status = 0
        with monkeypatch.context() as patch:
            patch.setattr(GpuSession, "open", open_shared_gpu)
            patch.setattr(sys, "argv", ["vocoloco", *map(str, arguments)])
            try:
                cli.main()
            except SystemExit as stop:
                status = stop.code
        return status, *capsys.readouterr()

    opened = []
    yield run
    for loaded_weights in opened:
        loaded_weights.unload_all()


@pytest.fixture
def studio(engine, gpu, tmp_path):
    return Studio(engine, tmp_path / "projects")
