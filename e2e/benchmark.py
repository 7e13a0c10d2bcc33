"""Times the engine on a hardware GPU, at the full official shapes, on random weights. See docs/performance.md.

PYTHONPATH=py/tests python e2e/benchmark.py [kernels] [omnivoice] [whisper] [page]
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from op_cases.harness import Operands
from support import random_omnivoice, random_whisper, signals
from support.browser import visiting
from support.server import serving
from vocoloco import Audio, Voice
from vocoloco.engine import AsyncEngine
from vocoloco.gpu import ops
from vocoloco.hosts.native.host import NativeHost
from vocoloco.hosts.native.hub import HubSource, cached_files
from vocoloco.models.omnivoice.sampler import QUALITIES, Prompt, Sampling, unmask
from vocoloco.models.request import SpeechRequest
from vocoloco.models.whisper import decoding, network
from vocoloco.progress import ignore
from vocoloco.weights.catalogue import CATALOGUE

RUNS = 5
REPEATS = 20
REFERENCE_TEXT = "A reference of four seconds, or about a dozen words."
TEXT = "This sentence takes about five seconds to say at a natural pace, give or take. " * 2


async def timed(label, job, count=1, operations=0):
    """Warms up, then prints the median and the range of one of `count` items."""
    await job()
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        await job()
        times.append(1000 * (time.perf_counter() - started) / count)
    show(label, times, operations)


def show(label, times, operations=0):
    median = statistics.median(times)
    rate = f", {operations / median / 1e9:.1f} TFLOP/s" if operations else ""
    print(f"{label}: {median:.3f} ms ({min(times):.3f} to {max(times):.3f}){rate}", flush=True)


async def kernels(engine, _host, _scratch):
    gpu, make = await engine.open_gpu(), Operands("benchmark")

    async def time_op(label, operations, operands, op):
        def repeated():
            given = operands()
            return [op(*given) for _ in range(REPEATS)][-1]

        with gpu.workspace() as space:
            plan = await space.record(repeated)
            await timed(label, lambda: plan.run(times=5), 5 * REPEATS, operations)

    for inputs, columns in ((1024, 4096), (2048, 1024), (1024, 6144), (3072, 1024)):

        def product(inputs=inputs, columns=columns):
            return make.dense(640, inputs)[0], make.matrix(columns, inputs, precision="f16", bias=False)[0]

        await time_op(f"GEMM 640 x {inputs} x {columns}", 2 * 640 * inputs * columns, product, ops.linear)
    for segments, heads, key_heads, size in (([390, 250], 16, 8, 128), ([1500], 20, 20, 64)):

        def attention(segments=segments, counts=(heads, key_heads, key_heads), size=size):
            return *(make.dense(sum(segments), count * size)[0] for count in counts), size, segments

        operations = 4 * heads * size * sum(length**2 for length in segments)
        await time_op(f"Attention {segments}, {heads} heads of {size}", operations, attention, ops.attend)


def official_omnivoice(scratch):
    folder = scratch / "models/omnivoice"
    return folder if folder.exists() else random_omnivoice.build("official", folder)


async def omnivoice(engine, host, scratch):
    folder = str(official_omnivoice(scratch))
    gpu, model, random = await engine.open_gpu(), engine.model(await host.locate(folder)), np.random.default_rng(0)
    codes = random.integers(0, 1024, (8, 168))
    await timed("Codec encoder, 8 s", lambda: model.encode_audio(Audio(signals.noise(192_000), 24_000), ignore))
    await timed("Codec decoder, 168 frames", lambda: model.decode_audio(codes, ignore))

    config, w = (await model.settings()).config, await model.load((await model.parts())[0])
    for rows, frames in ((140, 100), (390, 250), (1000, 500)):
        prompt = Prompt(random.standard_normal((rows - frames, 1024), np.float32), codes[:, :0], frames)
        run = lambda prompt=prompt: unmask(gpu, w, config, prompt, Sampling(), random, ignore)  # noqa: E731
        await timed(f"OmniVoice step, (L, T) = ({rows}, {frames})", run, count=32)
    voice = Voice(REFERENCE_TEXT, folder, codes[:, :100], 0.1)
    for quality in QUALITIES:
        request = SpeechRequest(TEXT, voice=voice, duration=10, quality=quality)
        await timed(f"10 s of cloned speech, {quality}", lambda request=request: engine.speak(request))
    print(f"Peak GPU buffers: {gpu.pool.peak_bytes / 1e6:.0f} MB")


async def whisper(engine, host, scratch):
    tiny = CATALOGUE["whisper-tiny"]
    for path in ("tokenizer.json", "generation_config.json"):
        await HubSource(tiny).size(path)  # downloads it
    folder = random_whisper.build("turbo", scratch / "turbo", cached_files(tiny)["tokenizer.json"].parent)
    gpu, model = await engine.open_gpu(), engine.model(await host.locate(str(folder)))
    config, w = (await model.settings()).config, await model.load((await model.parts())[0])
    with gpu.workspace() as space:
        mel, bias = space.upload(np.zeros((3000, 128))), space.upload(np.zeros((1, config.vocabulary)))
        encoder = await space.record(lambda: network.cross_attention_memory(w, config, network.encode(w, config, mel)))
        await timed("Whisper turbo encoder, one window", encoder.run)

        state = decoding.new_state(space, config, encoder.result, random_whisper.PROMPT)
        step = await space.record(
            lambda: ops.append_argmax(network.next_logits(w, config, state, bias), state.tokens, state.cursor)
        )

        async def decode():
            space.write(state.cursor, np.array([[0]]))
            for _ in range(100 // decoding.TOKENS_PER_READBACK):
                await step.run(times=decoding.TOKENS_PER_READBACK)
                await space.read(state.tokens)

        await timed("Whisper turbo, one token", decode, count=100)


def time_in_page(scratch):
    def timed_call(label, call, runs=RUNS):
        body = f"const start = performance.now(); await engine.{call}; return performance.now() - start;"
        show(f"In Chromium: {label}", [opened.run(body, given) for _ in range(runs)])

    given = dict(text=TEXT, voice=dict(text=REFERENCE_TEXT, model="omnivoice", codes=[[7] * 100] * 8))
    official_omnivoice(scratch)
    with serving("--models", scratch / "models") as url, sync_playwright() as playwright:
        for visit in ("first", "second"):
            with visiting(playwright, url, scratch / "profile", "hardware") as opened:
                print(f"In Chromium: engine ready, {visit} visit: {opened.run('return performance.now();'):.0f} ms")
                timed_call(f"first words of the starter voice, {visit} visit", "speak('Good morning.')", runs=1)
                timed_call(f"loading OmniVoice, {visit} visit", "speak('Hi.', {model: 'omnivoice', steps: 1})", runs=1)
                if visit == "second":
                    for quality in QUALITIES:
                        options = f"{{voice: given.voice, duration: 10, quality: '{quality}'}}"
                        timed_call(f"10 s of cloned speech, {quality}", f"speak(given.text, {options})")
                    speak = "speak(given.text, {duration: 10, seed: 1})"
                    timed_call("10 s of the starter voice", speak)
                    opened.run(f"window.speech = await engine.{speak};", given)
                    timed_call("whisper-tiny on those 10 s", "transcribe(speech, {model: 'whisper-tiny'})")


async def page(_engine, _host, scratch):
    HubSource(CATALOGUE["whisper-tiny"]).pull()
    await asyncio.to_thread(time_in_page, scratch)


async def main():
    suites = {suite.__name__: suite for suite in (kernels, omnivoice, whisper, page)}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOCOLOCO_CACHE"] = scratch
        host = NativeHost()
        engine = AsyncEngine(host)
        print((await engine.open_gpu()).device.adapter)
        for name in sys.argv[1:] or suites:
            await suites[name](engine, host, Path(scratch))


if __name__ == "__main__":
    asyncio.run(main())
