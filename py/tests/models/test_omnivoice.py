"""OmniVoice on random checkpoints, against upstream's results. This proves arithmetic, not speech quality."""

import asyncio
import json
import os
import re
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import vocoloco
from support import random_omnivoice as random
from support.audio import read_wav
from support.data import clip_path
from support.speakers import campplus_models
from vocoloco.gpu import ops
from vocoloco.hosts.native.folders import named_folders
from vocoloco.hosts.native.host import models_directory
from vocoloco.hosts.native.hub import cached_files
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.omnivoice import model as omnivoice_model
from vocoloco.models.omnivoice import network, sampler
from vocoloco.models.omnivoice.model import OmniVoice
from vocoloco.models.shared.contracts import Cloner
from vocoloco.models.shared.higgs_codec import codec
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import CATALOGUE

SHAPES = ["small", "heads128"]
EXACT = dict(raw=True, quality="best", position_temperature=0, class_temperature=0)
REFERENCE = clip_path(random.REFERENCE_CLIP)
SENTENCE = "This is long enough to be a segment by itself. "
USERS_FOLDERS = named_folders(models_directory(None))


@pytest.fixture
def generated(monkeypatch):
    """The codes of every segment that gets decoded."""
    grids, decode = [], codec.Codec.decode
    monkeypatch.setattr(
        codec.Codec, "decode", lambda self, codes, report: grids.append(codes) or decode(self, codes, report)
    )
    return grids


@pytest.fixture
def speak(engine, random_model):
    def run(text, model=None, **options):
        return asyncio.run(engine.speak(SpeechRequest.of(text, **options), str(model or random_model("small"))))

    return run


def copy_of(folder, target):
    return shutil.copytree(folder, target / "copy")


@pytest.mark.parametrize("shape", SHAPES)
def test_the_fixtures_are_not_vacuous(shape):
    expected = random.expected(shape)
    for name in ("reference_codes", "auto_codes", "design_codes", "clone_codes"):
        assert np.mean([len(set(row)) / len(row) for row in expected[name].tolist()]) > 0.6
    assert 0.03 < expected["auto_waveform"].std() < 0.3


@pytest.mark.parametrize("mode", random.REQUESTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_say_raw_gives_upstreams_tokens_and_waveform(command, random_model, generated, tmp_path, shape, mode):
    request = dict(random.REQUESTS[mode])
    arguments = [request.pop("text"), *(f"--{name}={value}" for name, value in request.items())]
    if mode == "clone":
        arguments += ["--ref-audio", REFERENCE, "--ref-text", random.REFERENCE_TEXT]
    arguments += ["--raw", "--quality=best", "--position-temperature=0", "--class-temperature=0"]
    assert command("say", *arguments, "--model", random_model(shape), "-o", tmp_path / "out.wav") == (0, "", "")

    expected = random.expected(shape)
    np.testing.assert_array_equal(generated, [expected[f"{mode}_codes"]])
    samples, rate = read_wav(tmp_path / "out.wav")
    assert rate == 24000
    np.testing.assert_allclose(samples[:: random.SAMPLE_STEP], expected[f"{mode}_waveform"], atol=2**-15)


def test_no_guidance_runs_one_branch(speak, generated):
    speak(**random.REQUESTS["auto"], **EXACT, steps=8, guidance_scale=0)
    np.testing.assert_array_equal(generated, [random.expected("small")["unguided_codes"]])


@pytest.mark.parametrize("shape", [*SHAPES, pytest.param("official", marks=pytest.mark.slow)])
def test_the_encoder_gives_upstreams_codes(engine, random_model, shape):
    cloning = engine.clone(read_audio(REFERENCE, 30), random.REFERENCE_TEXT, str(random_model(shape)), raw=True)
    np.testing.assert_array_equal([*asyncio.run(cloning).codes.values()], [random.expected(shape)["reference_codes"]])


@pytest.mark.parametrize("norm", ["self_attn.k_norm", "post_attention_layernorm"])
def test_parity_fails_with_a_wrong_norm_weight(speak, random_model, generated, tmp_path, norm):
    folder = copy_of(random_model("small"), tmp_path)
    tensors = load_file(folder / "model.safetensors")
    tensors[f"llm.layers.1.{norm}.weight"] = tensors[f"llm.layers.0.{norm}.weight"].copy()
    save_file(tensors, folder / "model.safetensors")
    speak(**random.REQUESTS["auto"], **EXACT, model=folder)
    assert np.mean(generated[0] == random.expected("small")["auto_codes"]) < 0.7


def test_parity_fails_with_a_wrong_mask(speak, generated, monkeypatch):
    attend = ops.attend
    monkeypatch.setattr(ops, "attend", lambda q, k, v, head_size, _segments, **_: attend(q, k, v, head_size))
    speak(**random.REQUESTS["auto"], **EXACT)
    assert np.mean(generated[0] == random.expected("small")["auto_codes"]) < 0.7


def test_a_copy_saved_by_other_tools_gives_the_same_voice(engine, speak, random_model, generated, tmp_path):
    folder = copy_of(random_model("small"), tmp_path)
    for file in ("model.safetensors", random.CODEC_FILE):
        tensors = {
            name.replace("parametrizations.weight.original0", "weight_g").replace(
                "parametrizations.weight.original1", "weight_v"
            ): values.astype(np.float16)
            for name, values in load_file(folder / file).items()
        }
        save_file(tensors, folder / file, {"format": "pt"})
    config = json.loads((folder / "config.json").read_text())
    config["llm_config"]["rope_theta"] = config["llm_config"].pop("rope_parameters")["rope_theta"]
    (folder / "config.json").write_text(json.dumps(config, indent=2), encoding="utf-8-sig", newline="\r\n")

    voice = asyncio.run(engine.clone(read_audio(REFERENCE, 30), random.REFERENCE_TEXT, str(folder), raw=True))
    speak(**random.REQUESTS["clone"], **EXACT, voice=voice, model=folder)
    np.testing.assert_array_equal(generated, [random.expected("small")["clone_codes"]])


@pytest.mark.parametrize("noise", [{}, dict(position_temperature=0, class_temperature=1.0)])
def test_a_seed_fixes_the_speech(speak, noise):
    first, again, other = (speak("Hi.", seed=seed, steps=3, raw=True, **noise).samples for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_finished_speech_is_levelled_and_keeps_a_given_length(speak):
    samples = speak("Hi.", steps=1).samples
    assert len(samples) == 22 * 960
    assert np.sqrt(np.mean(samples**2)) == pytest.approx(0.1, rel=0.05)
    assert speak("Hi.", steps=1, duration=1.0).duration == 1.0
    assert speak("This is the first one. And this is the next.", steps=1, duration=3).duration == 3


@pytest.fixture
def references(monkeypatch):
    """The reference of every segment that gets generated."""
    found = []
    monkeypatch.setattr(
        "vocoloco.models.omnivoice.model.Unmasking",
        lambda *given: found.extend(len(given[3]) * [given[4].tolist()]) or sampler.Unmasking(*given),
    )
    return found


def test_later_segments_take_the_first_as_their_reference(speak, generated, references):
    speak(3 * SENTENCE, steps=1)
    assert references == [[[]] * 8, generated[0].tolist(), generated[0].tolist()]


@pytest.mark.parametrize(
    ("text", "sample"),
    [
        ("Oui.\n\nLa mer était calme ce matin-là, et nous sommes partis.", r"Oui\. La mer .* partis\."),
        ("Да.", r"(Да\. )+Да\."),
    ],
)
def test_the_reference_that_is_not_heard_is_in_the_texts_own_words(speak, monkeypatch, text, sample):
    said, ids_of = [], omnivoice_model.prompt_ids
    monkeypatch.setattr(
        omnivoice_model, "prompt_ids", lambda *given, **more: said.append(given[1]) or ids_of(*given, **more)
    )
    speak(text, steps=1)
    assert re.fullmatch(sample, said[0])


def test_a_short_text_is_given_a_reference_that_is_not_heard(speak, generated, references):
    assert speak("Yes.", steps=1).duration == generated[1].shape[1] / 25
    assert references == [[[]] * 8, generated[0].tolist()]
    assert generated[0].shape[1] >= 2 * 25


@pytest.mark.parametrize("shape", SHAPES)
def test_a_step_from_fresh_memory_or_one_masked_row_equals_a_whole_step(model_named, random_model, gpu, shape):
    model, draw = model_named(random_model(shape)), np.random.default_rng(0)

    async def compare():
        config, w = (await model.settings()).config, await model.load((await model.parts())[0])
        width = w.matrix("audio_heads").shape.inputs
        with gpu.workspace() as space:
            text, memory = (
                space.upload(draw.standard_normal((37, width))),
                sampler.new_memory(space, config, 37, 35, width),
            )
            varied, masked = (space.upload(np.resize(draw.standard_normal((n, width)), (35, width))) for n in (35, 1))

            async def logits(target, memory, *rows):
                step = partial(network.guided_logits, w, config, text, target, 2.0, network.Rows(*rows), memory)
                return await space.read(await space.run(step))

            for target, first in ((varied, 35), (masked, 1)):
                whole = await logits(target, None, True, 35)
                for rows in ((True, first), (False, 0), (False, 35), (True, 0)):
                    np.testing.assert_allclose(await logits(target, memory, *rows), whole, atol=1e-3)

    asyncio.run(compare())


def test_fast_skips_rows_and_equals_balanced_when_it_refreshes_every_step(speak, monkeypatch):
    fast = sampler.QUALITIES["fast"]
    assert [step for step in range(16) if fast.rows_at(step, 9).prompt] == [0, 8]
    assert [step for step in range(16) if fast.rows_at(step, 9).unconditional] == [0, 3, 6, 9, 12, 15]
    balanced = speak("Hi.", seed=1).samples
    assert not np.array_equal(speak("Hi.", seed=1, quality="fast").samples, balanced)
    monkeypatch.setitem(sampler.QUALITIES, "fast", replace(fast, prompt_interval=1, unconditional_interval=1))
    assert np.array_equal(speak("Hi.", seed=1, quality="fast").samples, balanced)


def test_the_next_segments_text_is_prepared_while_the_gpu_works(speak, monkeypatch, fast_gpu):
    events, embed, codes = [], OmniVoice._embed, sampler.Unmasking.codes
    monkeypatch.setattr(OmniVoice, "_embed", lambda *given: events.append("text") or embed(*given))
    monkeypatch.setattr(sampler.Unmasking, "codes", lambda self: events.append("codes") or codes(self))
    speak(4 * SENTENCE, steps=2)
    assert events == ["text", "text", "text", "codes", "text", "codes", "codes"]


def test_an_utterance_reads_back_only_its_codes_and_its_samples(speak, device):
    speak(SENTENCE, steps=1)
    device.calls.clear()
    speak(SENTENCE, steps=6)
    assert device.calls["read"] == 2


def test_a_new_length_compiles_nothing(speak, gpu):
    speak("Hi.", steps=1)
    compiled = len(gpu.pipelines)
    speak("A good deal longer than the first text was, and in another tile.", steps=1)
    assert len(gpu.pipelines) == compiled


def test_the_library_offers_the_parts_and_decodes_exactly_in_windows(random_model, monkeypatch):
    monkeypatch.setattr(codec, "WINDOW_FRAMES", 20)
    library, folder, expected = vocoloco.Engine(), random_model("small"), random.expected("small")
    assert library.tokenize("hello world", model=folder) == [14990, 1879]
    audio = library.decode_audio(expected["auto_codes"].tolist(), model=folder)
    np.testing.assert_allclose(audio.samples[:: random.SAMPLE_STEP], expected["auto_waveform"], atol=1e-5)
    assert library.encode_audio(audio, model=folder).shape == expected["auto_codes"].shape
    with pytest.raises(vocoloco.InputError, match="0 to 1023"):
        library.decode_audio([[1024]] * 8, model=folder)


@pytest.mark.parametrize("shape", [*SHAPES, pytest.param("official", marks=pytest.mark.slow)])
def test_the_doctor_measures_what_upstream_does(model_named, random_model, shape):
    measured = asyncio.run(model_named(random_model(shape)).probe(ignore))
    np.testing.assert_allclose(measured, random.expected(shape)["probe"], atol=1e-4)


def test_int8_is_another_copy_of_the_same_folder_and_a_phones_default(random_model, engine_on, device, tmp_path):
    (tmp_path / "omnivoice").symlink_to(random_model("heads128"))
    phone = engine_on(device, tmp_path, is_small=True)

    async def measure(name):
        model = await phone.find(name, Cloner)
        await phone.gpu_session.open()
        measured, w = await model.probe(ignore), await model.load((await model.parts())[0])
        assert list(phone.loaded_weights._loaded.values()) == [w], "a phone holds one model at a time"
        return model.files.origin.name, w.matrix("llm.layers.0.mlp.gate_up").shape.precision, measured

    *whole, expected = asyncio.run(measure("omnivoice"))
    *halved, measured = asyncio.run(measure(None))
    assert (whole, halved) == (["omnivoice", "f16"], ["omnivoice-int8", "int8"])
    after_one_layer = 3
    assert 0 < np.abs(measured - expected)[after_one_layer].max() < 0.1 * np.abs(expected[after_one_layer]).max()


@pytest.mark.slow
def test_the_doctor_rejects_weights_that_are_not_the_published_ones(command, random_model):
    status, output, _ = command("doctor", "--model", random_model("small"), "--models", campplus_models())
    assert (status, output.count("FAIL")) == (1, 8)
    assert "FAIL  Words" in output


@pytest.mark.skipif(
    "omnivoice" not in USERS_FOLDERS and "model.safetensors" not in cached_files(CATALOGUE["omnivoice"]),
    reason="the real OmniVoice weights are neither in the Hugging Face cache nor under VOCOLOCO_MODELS",
)
def test_the_real_weights_give_the_published_values(command):
    status, output, errors = command("doctor", "--model", USERS_FOLDERS.get("omnivoice", "omnivoice"))
    assert status == 0, output + errors


@pytest.mark.slow
def test_the_official_shape_has_the_published_file_sizes(random_model):
    for path in ("model.safetensors", random.CODEC_FILE):
        assert os.path.getsize(random_model("official") / path) == CATALOGUE["omnivoice"].files[path].size


@pytest.mark.slow
@pytest.mark.parametrize(("is_phone", "limit"), [(False, 1.3e9), (True, 0.8e9)])
def test_ten_cloned_seconds_at_the_official_shape_fit(random_model, engine_on, device, tmp_path, is_phone, limit):
    (tmp_path / "omnivoice").symlink_to(random_model("official"))
    engine = engine_on(device, tmp_path, is_small=is_phone)
    voice = asyncio.run(engine.clone(read_audio(clip_path("en-lj-0001"), 30), "Printing, in the only sense."))
    request = SpeechRequest.of("Ten seconds of speech. " * 6, voice, duration=10, steps=1)
    assert asyncio.run(engine.speak(request)).duration == 10
    peak = engine.loaded_weights.gpu.pool.peak_bytes
    print(f"peak GPU buffers: {peak / 1e6:.0f} MB")
    assert peak < limit
