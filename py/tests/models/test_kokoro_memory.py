"""Kokoro's GPU memory and dispatches at its full shape. They depend only on sizes, so nothing is computed."""

import asyncio
from itertools import count

import numpy as np
import pytest

from vocoloco.bench.checkpoints import official
from vocoloco.bench.random_files import FOLDER, RandomFiles
from vocoloco.gpu.runtime.device import Adapter, WaitClock
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.hosts.native.host import NativeHost
from vocoloco.models.kokoro.model import Kokoro
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.script import Segment
from vocoloco.types.progress import ignore
from vocoloco.weights.loaded import LoadedWeights

LIMIT_BYTES = 500e6
# Segments are cut by an estimate of their length, so some run over.
LONGEST = 1.1 * Kokoro.reading(SpeechRequest("Any text.")).longest
TEXT = 6 * "The little boat drifted past the harbor before sunrise and then "


class CountingDevice:
    """Counts what the pool does not, too: the programs' parameters, and the staging of writes and reads."""

    adapter, waiting = Adapter("counter", is_software=False), WaitClock()

    def __init__(self):
        self.sizes, self.handles = {}, count(1)
        self.staged = self.peak = self.dispatches = 0

    def _stage(self, size):
        self.staged += size
        self.peak = max(self.peak, sum(self.sizes.values()) + self.staged)

    def create_buffer(self, size):
        self.sizes[handle := next(self.handles)] = size
        self._stage(0)
        return handle

    def create_program(self, commands, params):
        return self.create_buffer(len(params))

    def destroy(self, handle):
        del self.sizes[handle]

    def write(self, buffer, offset, data):
        self._stage(memoryview(data).nbytes)

    async def read(self, buffer, size):
        """As odds, these give each symbol 7 frames, which is the mean of the real silent ones."""
        self._stage(size)
        self.staged = 0
        return np.full(size // 4, 7 / 50, np.float32).tobytes()

    async def compile(self, source, access):
        return 0

    def submit(self, program, start, stop):
        self.dispatches += stop - start

    async def wait(self, leave):
        if leave == 0:
            self.staged = 0


class Services:
    """Without the engine's check of the kernels, which this device would fail."""

    def __init__(self, host):
        self.loaded_weights, self.read_asset = LoadedWeights(Gpu(CountingDevice())), host.read_asset

    async def recovering(self, attempt):
        return await attempt()


@pytest.fixture(scope="module")
def model():
    host = NativeHost()
    yield Kokoro(RandomFiles(official("kokoro"), host.store), Services(host))
    asyncio.run(host.store.remove(FOLDER))


def speak(model, lengths):
    """Gives the peak of the memory, and the dispatches."""
    texts = [TEXT[: int(16 * seconds)] for seconds in lengths]
    segments = [Segment(text, text, 0, duration=seconds) for text, seconds in zip(texts, lengths, strict=True)]

    async def durations():
        return [audio.duration async for audio in model.stream(SpeechRequest(TEXT, seed=0), segments, ignore)]

    model.gpu.pool.trim()
    model.gpu.device.peak = model.gpu.device.dispatches = 0
    assert asyncio.run(durations()) == pytest.approx(lengths, abs=0.01)
    assert model.gpu.pool.peak_bytes < model.gpu.device.peak
    return model.gpu.device.peak, model.gpu.device.dispatches


@pytest.mark.parametrize(
    "lengths",
    [[LONGEST, 1, 8, 3, LONGEST, 0.6, 12, 5, 2, 17], [0.5, 1.1, 2.3, 4.7, 9.5, LONGEST], 30 * [2], 9 * [9.3]],
    ids=["mixed", "doubling", "short", "pairs"],
)
def test_segments_of_any_lengths_stay_under_500_mb(model, lengths):
    assert speak(model, lengths)[0] < LIMIT_BYTES


def test_short_sentences_share_their_dispatches_and_more_of_them_take_no_more_memory(model):
    (_, alone), (early_peak, _), (peak, together) = (speak(model, count * [2.5]) for count in (1, 16, 100))
    assert together <= 100 * alone / 4
    assert peak == pytest.approx(early_peak, rel=0.02)
