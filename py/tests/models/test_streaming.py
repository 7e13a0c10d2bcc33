"""The models that speak frame by frame, in every place where a voice is used. Their weights are random."""

import asyncio
import json
from contextlib import aclosing

import numpy as np
import pytest

from support.audio import read_wav
from support.commands import assert_refused
from support.data import clip_path
from vocoloco import Audio, Voice
from vocoloco.audio.pitch import median_pitch
from vocoloco.audio.stretch import stretched
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.studio.checking.checker import Checker
from vocoloco.studio.checking.verdict import Fault, Verdict
from vocoloco.studio.narration.casting import Casting
from vocoloco.text.subtitles import Cue
from vocoloco.types.errors import GpuMemoryError

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

CLIP = clip_path("en-lj-0008")
RATES = {"voxcpm-small": 44_100, "higgs-small": 24_000}


@pytest.fixture(params=RATES)
def model(request, random_model):
    return random_model(request.param)


@pytest.mark.parametrize("speed", [0.25, 0.8, 1.2, 2])
def test_stretching_keeps_the_pitch_the_level_and_the_order(speed):
    speech = read_audio(clip_path("en-lj-0001"), 30)
    paced = stretched(speech, speech.duration / speed)
    assert paced.duration == pytest.approx(speech.duration / speed, abs=1e-4)
    assert median_pitch(paced) == pytest.approx(median_pitch(speech), rel=0.1)
    outlines = [[part.std() for part in np.array_split(audio.samples, 8)] for audio in (paced, speech)]
    np.testing.assert_allclose(*outlines, atol=0.25 * speech.samples.std())


@pytest.mark.parametrize("speed", [0.25, 1.2, 4])
def test_a_stretched_tone_stays_pure(speed):
    tone = Audio(np.sin(2 * np.pi * 130 * np.arange(120_000) / 24_000).astype(np.float32), 24_000)
    power = np.abs(np.fft.rfft(stretched(tone, 5 / speed).samples[:24_000] * np.hanning(24_000))) ** 2
    assert power[127:134].sum() > 0.999 * power.sum()


@pytest.mark.slow
def test_a_saved_voice_is_encoded_again_from_its_clip(command, random_model, model, tmp_path):
    library = ("--voice-dir", tmp_path)
    added = command("voices", "add", "Her", CLIP, "--text", "Hello.", "--model", random_model("small"), *library)
    assert added[0] == 0
    for name, voice in (("her", ["--voice=Her"]), ("own", [])):
        assert command("say", "Oh.", "--model", model, *voice, "--seed=1", "-o", f"{name}.wav", *library)[0] == 0
    (hers, rate), (own, _) = read_wav("her.wav"), read_wav("own.wav")
    assert rate == RATES[model.name]
    assert not np.allclose(hers[:4000], own[:4000], atol=0.01)


def test_a_voice_file_keeps_its_codes_exactly(engine, model):
    voice = asyncio.run(engine.clone(read_audio(CLIP, 30), "Hello.", str(model), raw=True))
    voice.save("her.voice")
    ((made,), (kept,)) = voice.codes.values(), Voice.load("her.voice").codes.values()
    np.testing.assert_array_equal(kept, made, strict=True)


def test_only_a_model_that_needs_no_transcript_takes_a_voice_without_one(command, random_model, tmp_path):
    options = ("--voice-dir", tmp_path, "--model")
    assert command("voices", "add", "Her", CLIP, "--text=", *options, random_model("higgs-small"))[0] == 0
    say = ("say", "Oh.", "--voice=Her", "--dry-run", *options)
    assert json.loads(command(*say, random_model("higgs-small"))[1])["segments"][0]["voice"] == "Her"
    assert_refused(command(*say, random_model("voxcpm-small")), "needs to know what a voice's clip says")
    assert_refused(command("say", "Oh.", "--top-k=3", "--dry-run", *options, random_model("small")), "no top k option")


def test_a_stream_that_meets_a_fault_goes_on_where_it_was(engine, model, model_named, monkeypatch):
    async def listen():
        async with aclosing(engine.stream(SpeechRequest("Oh. [pause 0.1s]", seed=1), str(model))) as stream:
            return [audio.samples async for audio in stream]

    async def failing_once(*arguments):
        async with aclosing(pieces(*arguments)) as made:
            yield await anext(made)
            if not faults:
                faults.append(GpuMemoryError("no room"))
                raise faults[0]
            async for piece in made:
                yield piece

    clean, pieces, faults = asyncio.run(listen()), model_named(model).pieces, []
    monkeypatch.setattr(model_named(model), "pieces", failing_once)
    np.testing.assert_array_equal(np.concatenate(asyncio.run(listen())), np.concatenate(clean))
    assert faults
    assert len(clean) > 2
    assert clean[0][0] == clean[-1][-1] == 0


def test_a_dub_stretches_a_take_that_overruns_and_keeps_its_speaker(studio, model):
    project = studio.render(studio.dub([Cue(0, 0.1, "Oh."), Cue(0.2, 1, "Ah.")], {"": Casting(str(model))}))
    natural, hurried = project.by_id[1].takes
    assert natural.seconds / hurried.seconds == pytest.approx(1.2, abs=0.02)
    assert project.is_flagged(project.by_id[1])
    assert asyncio.run(studio.reopen(project).voice(project.head.cast[""])).text == "Oh."


def test_a_take_that_was_cut_off_is_spoken_again_at_its_own_length(studio, random_model, monkeypatch):
    async def cut_off_once(*_arguments):
        return [Verdict(verdicts.pop(0))]

    async def no_download(*_arguments):
        pass

    verdicts = [(Fault("cut off", 3, 3, 0),), ()]
    monkeypatch.setattr(Checker, "check", cut_off_once)
    monkeypatch.setattr(studio.engine, "download", no_download)
    project = studio.render(studio.narration("Oh.", {"": Casting(str(random_model("voxcpm-small")))}, check=True))
    second = project.current_take(project.by_id[1])
    assert (second.attempt, second.length % 7056) == (1, 0)
