"""`vocoloco.Engine`, from plain code and from async code."""

import asyncio
import gc
import inspect
import multiprocessing
import os
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest

import vocoloco
from support.audio import write_wav
from support.data import clip_path
from support.random_omnivoice import REFERENCE_CLIP, REFERENCE_TEXT
from vocoloco.hosts.native.jobs import JobOptions, SpeechOptions
from vocoloco.models import model_options
from vocoloco.models.shared.speech_request import COMMON_OPTIONS

CLIP = clip_path(REFERENCE_CLIP)
TWO_SEGMENTS = "Oh. [pause 0.1s] Ah."
# Half an hour of work, were it not cancelled.
ENDLESS = dict(text="Oh. [pause] " + "And so it goes on. " * 1000, steps=64)


@pytest.fixture(scope="module")
def library():
    return vocoloco.Engine()


@pytest.fixture(scope="module")
def quick(library, random_model):
    """The options under which a word takes a moment."""
    return dict(voice=library.clone(CLIP, text=REFERENCE_TEXT, model=random_model("small")), seed=1, steps=1)


def test_every_way_to_speak_gives_the_same_samples(library, quick, random_model, tmp_path):
    whole = library.speak(TWO_SEGMENTS, **quick).samples
    quick["voice"].save(tmp_path / "mine.voice")
    loaded = quick | dict(voice=vocoloco.Voice.load(tmp_path / "mine.voice"), model=random_model("small"))

    async def awaited():
        pieces = [audio async for audio in library.aio.stream(TWO_SEGMENTS, **quick)]
        blocking = library.speak(TWO_SEGMENTS, **quick)  # as in a notebook, whose loop is running
        return pieces, [await library.aio.speak(TWO_SEGMENTS, **quick)], [blocking]

    streamed = list(library.stream(TWO_SEGMENTS, **quick))
    assert len(streamed) == 2
    respelled = library.speak("Oh. [pause 0.1s] Zed.", dictionary={"Zed": "Ah"}, **loaded)
    for pieces in (streamed, [respelled], *asyncio.run(awaited())):
        np.testing.assert_array_equal(np.concatenate([audio.samples for audio in pieces]), whole)


def test_a_callback_or_a_loop_may_call_the_engine_again(library, quick):
    threads, lengths = set(), []

    def on_progress(progress):
        threads.add(threading.current_thread())
        if progress.done == progress.total:
            lengths.append(library.speak("Oh.", **quick).duration)

    for _ in library.stream(TWO_SEGMENTS, on_progress=on_progress, **quick):
        lengths.append(library.speak("Oh.", **quick).duration)
    assert (threads, len(lengths) >= 3, len(set(lengths))) == ({threading.current_thread()}, True, 1)


def test_threads_and_loops_each_get_their_own_result(library, quick):
    def speak(seed):
        options = quick | {"seed": seed, "steps": 4}  # one step leaves nothing to chance
        audio = asyncio.run(library.aio.speak("Oh.", **options)) if seed % 2 else library.speak("Oh.", **options)
        return audio.samples.tobytes()

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(speak, range(4)))
    assert (together, len(set(together))) == ([speak(seed) for seed in range(4)], 4)


def by_event(library, options):
    cancel = threading.Event()
    with pytest.raises(CancelledError):
        library.speak(cancel=cancel, on_progress=lambda _: cancel.set(), **options)


def by_interrupt(library, options):
    def interrupt(_progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.speak(on_progress=interrupt, **options)


def by_leaving_the_loop(library, options):
    for _ in library.stream(**options):
        break


def by_cancelling_the_task(library, options):
    async def main():
        started = asyncio.Event()
        task = asyncio.create_task(library.aio.speak(on_progress=lambda _: started.set(), **options))
        await started.wait()  # so the loop is free while the job runs
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(main())


@pytest.mark.parametrize("stop", [by_event, by_interrupt, by_leaving_the_loop, by_cancelling_the_task])
def test_a_cancelled_job_frees_the_engine_and_leaves_the_model_loaded(library, quick, stop):
    library.speak("Oh.", **quick)
    stop(library, quick | ENDLESS)
    reports = []
    asyncio.run(asyncio.wait_for(library.aio.speak("Oh.", on_progress=reports.append, **quick), 120))
    assert {report.stage for report in reports} == {"compute"}


def test_transcription_gives_segments_as_they_are_heard(library):
    events = []
    transcript = library.transcribe(
        CLIP, model="whisper-tiny", language="en", on_segment=events.append, on_progress=events.append
    )
    assert transcript.text == f"{REFERENCE_TEXT}."
    assert tuple(event for event in events if isinstance(event, vocoloco.TranscriptSegment)) == transcript.segments
    assert [word.word.strip() for word in transcript.segments[0].words] == transcript.text.split()
    assert events[0].stage == "read"


def test_memory_does_not_grow_with_a_recordings_length(library, tmp_path):
    def peak_bytes(seconds):
        path = write_wav(tmp_path / "quiet.wav", np.zeros(seconds * 16000, np.float32), 16000)
        tracemalloc.start()
        try:
            assert asyncio.run(library.aio.transcribe(path, model="whisper-tiny")).duration == seconds
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    library.transcribe(vocoloco.Audio(np.zeros(99, np.float32), 16000), model="whisper-tiny")  # which loads it
    assert peak_bytes(300) < peak_bytes(100) + 1e6  # the extra PCM alone is 6 MB


def test_mistakes_are_named(library):
    with pytest.raises(TypeError, match="'sped'"):
        library.speak("Oh.", sped=2)
    with pytest.raises(vocoloco.InputError, match="Give a path"):
        library.transcribe(b"RIFF")
    with pytest.raises(vocoloco.InputError, match="not trained to translate"):
        library.transcribe(CLIP, model="whisper-large-v3-turbo", translate=True)
    with pytest.raises(vocoloco.InputError, match="empty"):
        asyncio.run(library.aio.speak(""))


def test_the_two_sets_of_calls_and_the_options_agree(library):
    def calls(kind):
        public = {name: call for name, call in vars(kind).items() if not name.startswith("_")}
        return {
            name: [parameter for parameter in inspect.signature(call).parameters.values() if parameter.name != "cancel"]
            for name, call in public.items()
        }

    assert calls(vocoloco.Engine) == calls(type(library.aio))
    options = SpeechOptions.__annotations__.keys() - JobOptions.__annotations__.keys()
    assert options == {"voice", "dictionary", *COMMON_OPTIONS, *model_options()}


def test_an_engine_takes_its_thread_with_it():
    before = set(threading.enumerate())
    engine = vocoloco.Engine()
    (thread,) = set(threading.enumerate()) - before
    del engine
    gc.collect()
    assert not thread.is_alive()


@pytest.mark.parametrize(
    "odd", [5, [1], "a\0b", "\ud800", "x" * 5000, vocoloco.Audio([[1], [1, 2]], "x")], ids=lambda odd: ascii(odd)[:9]
)
def test_any_odd_argument_raises_an_error_of_ours(library, odd):
    for call in (
        lambda: library.speak("Oh.", model=odd),
        lambda: library.speak("Oh.", voice=odd),
        lambda: library.speak("Oh.", cancel=odd),
        lambda: library.speak("Oh.", on_progress=odd),
        lambda: library.clone(odd),
        lambda: library.transcribe(odd),
        lambda: library.accept_licence(odd),
        lambda: vocoloco.Engine(models_dir=odd),
        lambda: vocoloco.Voice.load(odd),
        lambda: vocoloco.Audio(np.zeros(9), 8000).save(odd),
    ):
        with pytest.raises(vocoloco.VocoLocoError):
            call()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_after_a_fork_an_engine_refuses_and_does_not_hang(library, quick):
    def child():
        for engine in (library, vocoloco.Engine()):
            with pytest.raises(vocoloco.VocoLocoError, match="spawn"):
                engine.speak("Oh.", **quick)

    (process := multiprocessing.get_context("fork").Process(target=child, daemon=True)).start()
    process.join(60)
    assert process.exitcode == 0


def test_a_lost_device_raises_an_error_and_does_not_abort_the_process():
    script = """if True:
        import asyncio, pytest
        from vocoloco.hosts.native.device import DeviceLostError, WgpuDevice
        (device := WgpuDevice())._device.destroy()
        pytest.raises(DeviceLostError, asyncio.run, device.wait(0))"""
    subprocess.run([sys.executable, "-c", script], check=True)
