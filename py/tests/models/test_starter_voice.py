import asyncio
import re
from dataclasses import replace

import jiwer
import numpy as np
import onnxruntime
import pytest

from vocoloco.models.shared.phonemic import Utterance
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.normalise.spelling import raw_spoken

SENTENCES = [
    "The harbour lights came on just before the storm arrived.",
    "Could you please send me the report by Friday afternoon?",
    "She bought 12 oranges, a loaf of bread and some cheese.",
    "Dr. Patel will see the next patient in 15 minutes.",
    "Nobody expected the old bridge to survive the flood.",
    "Turn left at the library, then walk straight towards the river.",
    "In 1969, two astronauts walked on the surface of the moon.",
    "What a wonderful surprise it was to find you here!",
    "The committee postponed its decision until further notice.",
    "Prices rose by 7% over the course of the year.",
    "My grandmother's recipe calls for butter, sugar and three eggs.",
    "Electric cars are becoming cheaper and more reliable.",
    "He didn't know whether to laugh or to cry.",
    "The children built an enormous castle out of wet sand.",
    "Photosynthesis turns sunlight into chemical energy.",
    "We're leaving early tomorrow, so pack your bags tonight.",
    "A journalist should always protect her sources.",
    "The orchestra played quietly while the audience waited.",
    "Thick fog covered the valley for most of the morning.",
    "Remember to back up your computer before the update.",
]


@pytest.fixture
def speak(engine):
    return lambda text, **options: asyncio.run(engine.speak(SpeechRequest.of(text, **options)))


@pytest.mark.parametrize("text", ["Oh!", "Is the harbour open, or not?"])
def test_matches_onnx_runtime(model_named, published, text):
    voice = model_named("piper-ljspeech")
    config = replace(asyncio.run(voice.config()), noise=0, duration_noise=0)
    ids = config.ids(asyncio.run(voice.pronounce(SpeechRequest(text), text)).phonemes)
    (ours,) = asyncio.run(voice.synthesize([np.c_[ids]], config, [Utterance(None, None, np.random.default_rng())]))

    session = onnxruntime.InferenceSession(published("piper-ljspeech") / voice.files.path_ending(".onnx"))
    inputs = {"input": np.array([ids]), "input_lengths": np.array([len(ids)]), "scales": np.float32([0, 1, 0])}
    theirs = session.run(None, inputs)[0].ravel()
    assert np.abs(theirs).max() > 0.1
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


def test_seed_speed_and_duration(speak):
    first, again, other = (speak("Hello.", seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.samples, again.samples)
    assert not np.array_equal(first.samples, other.samples)
    assert speak("Hello.", seed=1, speed=2).duration < 0.75 * first.duration
    assert speak("Yes. No.", duration=1.2).duration == pytest.approx(1.2, abs=0.02)


@pytest.mark.slow
def test_whisper_base_understands_it(engine, speak):
    def words(text):
        return " ".join(re.findall(r"[a-z']+", raw_spoken(text, "en").lower()))

    heard = [asyncio.run(engine.transcribe(speak(text, seed=1), "whisper-base")).text for text in SENTENCES]
    errors = jiwer.wer([words(text) for text in SENTENCES], [words(text) for text in heard])
    print(f"word errors: {errors:.1%} of {sum(len(words(text).split()) for text in SENTENCES)}", *heard, sep="\n")
    assert errors <= 0.10
