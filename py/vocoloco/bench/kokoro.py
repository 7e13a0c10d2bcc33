"""Kokoro: whole speech, and its vocoder, which does nine tenths of the arithmetic."""

import numpy as np

from vocoloco.bench.rig import Rig, speak_repeatedly
from vocoloco.models.kokoro import checkpoint, vocoder, voices
from vocoloco.models.kokoro.model import Kokoro
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.script import Segment
from vocoloco.weights.loaded import Weights

_OPERATIONS_PER_SECOND, _VOCODER_OPERATIONS_PER_SECOND = 55e9, 49e9
_SENTENCE, _SENTENCE_SECONDS = "This sentence takes about five seconds to say at a natural pace, give or take. ", 5
_SHORT, _SHORT_SECONDS = "Good morning.", 1
_VOCODED_SECONDS = 2


async def measure(rig: Rig) -> None:
    model = rig.model(Kokoro, "kokoro")
    w = await rig.load(model, checkpoint.PART)
    await _time_vocoder(rig, w)

    rig.gpu.pool.trim()
    seconds = 2 * _SENTENCE_SECONDS
    name, request = f"{seconds} s in two sentences", SpeechRequest(2 * _SENTENCE, duration=seconds, seed=0)
    if times := await rig.utterance(name, model, request, seconds * _OPERATIONS_PER_SECOND):
        rig.watch.add(f"{name}: times real time", "x", [seconds / taken for taken in times])
        rig.add_peak_memory(f"Peak GPU memory, speaking {seconds} s")

    async def speak(count: int) -> None:
        await speak_repeatedly(model, request, Segment(_SHORT, _SHORT, 0, duration=_SHORT_SECONDS), count)

    await rig.scaling("the text", speak, _SHORT_SECONDS * _OPERATIONS_PER_SECOND)


async def _time_vocoder(rig: Rig, w: Weights) -> None:
    name, random = f"Vocoder, {_VOCODED_SECONDS} s", np.random.default_rng(0)
    steps = round(_VOCODED_SECONDS * vocoder.SAMPLE_RATE / vocoder.SOURCE.step_samples)
    inputs = w.matrix(f"{vocoder.PREFIX}.ups.0").shape.inputs
    with rig.gpu.workspace(rounds=True) as space:
        features, noise, timbre = (
            space.upload(random.standard_normal(shape, np.float32))
            for shape in ((steps, inputs), (steps, vocoder.SOURCE.step_samples), (1, voices.STYLE_CHANNELS // 2))
        )
        pitch = space.upload(random.uniform(100, 300, (steps, 1)))
        plan = await space.record(lambda: vocoder.generate(w, features, vocoder.excite(w, pitch, noise), timbre))
        if await rig.watch.time(name, plan.run, _VOCODED_SECONDS * _VOCODER_OPERATIONS_PER_SECOND):
            await rig.profile(name, space, plan)
