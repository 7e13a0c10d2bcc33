"""The starter voice and Kokoro: whole speech, and Kokoro's vocoder, which does nine tenths of its arithmetic."""

import numpy as np

from vocoloco.bench.rig import Rig
from vocoloco.models.kokoro import checkpoint, vocoder, voices
from vocoloco.models.kokoro.model import Kokoro
from vocoloco.models.piper.model import Piper
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.script import Segment
from vocoloco.weights.loaded import Weights

# For a second of speech.
_STARTER_OPERATIONS, _KOKORO_OPERATIONS, _VOCODER_OPERATIONS = 7e9, 55e9, 49e9
_SENTENCE, _SENTENCE_SECONDS = "This sentence takes about five seconds to say at a natural pace, give or take. ", 5
_SHORT = Segment("Good morning.", "Good morning.", 0, duration=1)
_VOCODED_SECONDS = 2


async def measure_starter(rig: Rig) -> None:
    model, (name, request, seconds) = rig.model(Piper, "piper"), _two_sentences()
    await rig.load(model, (await model.parts())[0])
    await rig.utterance(name, model, request, seconds * _STARTER_OPERATIONS)
    rig.add_peak_memory()
    await rig.scale_text(model, request, _SHORT, _STARTER_OPERATIONS)


async def measure_kokoro(rig: Rig) -> None:
    model, (name, request, seconds) = rig.model(Kokoro, "kokoro"), _two_sentences()
    await _time_vocoder(rig, await rig.load(model, checkpoint.PART))

    rig.gpu.pool.trim()
    if times := await rig.utterance(name, model, request, seconds * _KOKORO_OPERATIONS):
        rig.watch.add(f"{name}: times real time", "x", [seconds / taken for taken in times])
        rig.add_peak_memory(f"Peak GPU memory, speaking {seconds} s")
    await rig.scale_text(model, request, _SHORT, _KOKORO_OPERATIONS)
    sentence = Segment(_SENTENCE, _SENTENCE, 0, duration=_SENTENCE_SECONDS)
    await rig.speak_an_hour(model, request, sentence, _SENTENCE_SECONDS * _KOKORO_OPERATIONS)


def _two_sentences() -> tuple[str, SpeechRequest, float]:
    seconds = 2 * _SENTENCE_SECONDS
    return f"{seconds} s in two sentences", SpeechRequest(2 * _SENTENCE, duration=seconds, seed=0), seconds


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
        if await rig.watch.time(name, plan.run, _VOCODED_SECONDS * _VOCODER_OPERATIONS):
            await rig.profile(name, space, plan)
