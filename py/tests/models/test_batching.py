"""Segments that share a pass."""

import asyncio

import numpy as np
import pytest

from support import random_omnivoice
from support.data import clip_path
from support.fakes import WatchedDevice
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.script import Segment
from vocoloco.types.errors import GpuMemoryError

WORDS = ["Oh!", "Is it far?", "No."]
SENTENCE = "The ferry leaves the harbour at dawn."


def segments(texts):
    return [Segment(text, text, 0) for text in texts]


def speak(engine, name, texts, seeds, **options):
    async def run():
        request = SpeechRequest(texts[0], segment_seeds=seeds, **options)
        return await engine.speak_segments(await engine.speech_model(request, name), request, segments(texts))

    return asyncio.run(run())


def assert_neighbours_change_nothing(engine, device, name, texts, readbacks, **options):
    seeds = tuple(range(len(texts)))
    alone = [speak(engine, name, [text], (seed,), **options)[0] for text, seed in zip(texts, seeds, strict=True)]
    device.calls.clear()
    together = speak(engine, name, texts, seeds, **options)
    assert device.calls["read"] == readbacks
    for one, other in zip(alone, together, strict=True):
        assert np.abs(one.audio.samples).max() > 0.05
        np.testing.assert_allclose(other.audio.samples, one.audio.samples, atol=1e-4)
        assert other.words == one.words


def test_the_starter_voice_says_a_segment_alike_among_others(engine, device, fast_gpu):
    assert_neighbours_change_nothing(engine, device, "piper-ljspeech", WORDS, readbacks=2)


@pytest.mark.slow
def test_kokoro_does_too(engine, device, fast_gpu):
    assert_neighbours_change_nothing(engine, device, "kokoro", WORDS, readbacks=2, preset="bf_emma")


@pytest.mark.slow
@pytest.mark.parametrize("quality", ["balanced", "fast"])
def test_omnivoice_does_too(engine, device, random_model, quality, fast_gpu):
    name, clip = str(random_model("small")), read_audio(clip_path(random_omnivoice.REFERENCE_CLIP), 30)
    voice = asyncio.run(engine.clone(clip, random_omnivoice.REFERENCE_TEXT, name))
    options = dict(voice=voice, quality=quality, model_options={"steps": 4, "class_temperature": 0.5})
    assert_neighbours_change_nothing(engine, device, name, WORDS, readbacks=1 + len(WORDS), **options)


def batches_of(engine, count):
    """The sizes of the starter voice's passes, for so many short sentences."""
    sizes = []

    async def run():
        model = await engine.speech_model(request := SpeechRequest(count * f"{SENTENCE} "))
        whole = model.speak
        model.speak = lambda utterances, *rest: sizes.append(len(utterances)) or whole(utterances, *rest)
        await engine.speak(request)

    asyncio.run(run())
    return sizes


@pytest.mark.parametrize(
    ("is_software", "work_per_second", "is_small", "largest"),
    [(False, 1e12, False, 9), (False, 1e12, True, 2), (False, 2e10, False, 4), (True, 1e8, False, 1)],
    ids=["a desktop", "a phone", "a slow GPU", "a slow processor"],
)
def test_batches_start_at_one_and_grow_to_what_the_device_allows(
    engine_on, device, humming_voice, is_software, work_per_second, is_small, largest
):
    engine = engine_on(pretending := WatchedDevice(device), is_small=is_small)
    asyncio.run(engine.gpu_session.tuning())
    pretending.adapter = WatchedDevice(device, is_software=is_software).adapter
    engine.loaded_weights.gpu.queue.work_per_submit = work_per_second / 10
    sizes = batches_of(engine, 30)
    assert (sizes[:4], max(sizes), sum(sizes)) == ([min(size, largest) for size in (1, 1, 2, 4)], largest, 30)


def test_after_a_lack_of_memory_segments_go_one_by_one(engine_on, device, humming_voice, fast_gpu):
    engine = engine_on(device)
    model = asyncio.run(engine.speech_model(SpeechRequest(SENTENCE)))
    hum = model.synthesize

    async def only_one(ids, *rest):
        if len(ids) > 1:
            raise GpuMemoryError("out of memory")
        return await hum(ids, *rest)

    model.synthesize = only_one
    assert batches_of(engine, 6) == [1, 1, 2, 1, 1, 1, 1]
