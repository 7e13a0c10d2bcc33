"""VoxCPM on random checkpoints, against upstream's results. This proves arithmetic, not speech quality."""

import asyncio
import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from support import random_voxcpm as random
from support.audio import read_wav
from support.data import clip_path
from support.random_voxcpm import TOLERANCE, error_of
from vocoloco.gpu import ops
from vocoloco.gpu.runtime.variants import HARDWARE
from vocoloco.hosts.native.folders import folder_origin
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.streaming import Utterance
from vocoloco.models.voxcpm import sampler, vae, vae_network
from vocoloco.types.audio import Audio
from vocoloco.types.errors import CheckpointError, InputError
from vocoloco.types.progress import ignore
from vocoloco.types.voice import Voice, pack_voice, unpack_voice

SMALL, WIDER, OFFICIAL = random.SHAPES
RUNS = [(shape, case) for shape in random.SHAPES for case in random.CASES_OF[shape]]
REFERENCE = clip_path(random.REFERENCE_CLIP)
PATCH_SAMPLES = 7056
slow = partial(pytest.param, marks=pytest.mark.slow)


@pytest.fixture
def request_of(engine, random_model):
    def make(shape, case, **changes):
        voice = None
        if random.CASES[case].get("cloned"):
            cloning = engine.clone(read_audio(REFERENCE, 30), random.REFERENCE_TEXT, str(random_model(shape)), raw=True)
            voice = asyncio.run(cloning)
        return SpeechRequest.of(**random.options(shape, case) | {"voice": voice} | changes)

    return make


@pytest.fixture
def speak(engine, random_model):
    return lambda request, folder=None: asyncio.run(engine.speak(request, str(folder or random_model(SMALL)))).samples


@pytest.fixture
def small(model_named, random_model):
    return model_named(random_model(SMALL))


async def collect(pieces):
    return [piece async for piece in pieces]


def joined(clips):
    return np.concatenate([clip.samples for clip in clips])


@pytest.mark.parametrize(("shape", "case"), RUNS)
def test_the_fixtures_are_not_vacuous(shape, case):
    expected = random.expected(shape)
    assert 0.1 < expected[f"{case}_waveform"].std() < 0.3
    assert 1 < expected[f"{case}_latents"].std(axis=1).mean() < 1.5
    assert np.abs(expected[f"{case}_stop_margins"]).min() > 0.5
    assert expected["nearest_tie"] > 2e-5, "the quantizer could round either way"


@pytest.mark.parametrize(("shape", "case"), [run if run[0] == SMALL else slow(*run) for run in RUNS])
def test_raw_speech_is_upstreams(speak, request_of, random_model, shape, case):
    """The cases stop by the head, and at the bound, and are retried with the noise that upstream would have."""
    assert error_of(speak(request_of(shape, case), random_model(shape)), shape, case) < TOLERANCE


def test_say_raw_retries_as_upstream_does(command, random_model, tmp_path):
    arguments = ["Hi", "--raw", "--seed=4", "--steps=3", "--guidance-scale=3", "--model", random_model(SMALL)]
    assert command("say", *arguments, "-o", tmp_path / "out.wav") == (0, "", "")
    assert error_of(read_wav(tmp_path / "out.wav")[0], SMALL, "retried") < 2 * TOLERANCE


def test_say_raw_clones_as_upstream_does(command, random_model, tmp_path):
    case, out = random.CASES["clone"], tmp_path / "out.wav"
    arguments = [case["text"], f"--seed={case['seed']}", "--ref-audio", REFERENCE, "--ref-text", random.REFERENCE_TEXT]
    assert command("say", *arguments, "--raw", "--quality=best", "--model", random_model(SMALL), "-o", out) == (
        0,
        "",
        "",
    )
    samples, rate = read_wav(out)
    assert (rate, error_of(samples, SMALL, "clone") < 2 * TOLERANCE) == (44100, True)


@pytest.mark.parametrize("case", ["plain", "clone"])
@pytest.mark.slow
def test_int8_gives_the_same_on_weights_that_it_holds_exactly(engine, gpu, request_of, random_model, case):
    model, request = engine.model(folder_origin("voxcpm-1.5-int8", random_model(WIDER))), request_of(WIDER, case)
    samples = joined(asyncio.run(collect(model.stream(request, model.segments(request), ignore))))
    w = asyncio.run(model.load(asyncio.run(model.parts())[0]))
    assert w.matrix("feat_decoder.estimator.decoder.layers.0.mlp.gate_up").shape.precision == "int8"
    assert error_of(samples, WIDER, case) < TOLERANCE


@pytest.mark.parametrize("fields", [["few_rows"], list(vars(HARDWARE))])
@pytest.mark.slow
def test_the_kernels_for_hardware_give_the_same(speak, request_of, random_model, gpu, monkeypatch, fields):
    request = request_of(WIDER, "clone")
    monkeypatch.setattr(gpu, "variants", replace(gpu.variants, **{name: getattr(HARDWARE, name) for name in fields}))
    request.voice.codes.clear()
    assert error_of(speak(request, random_model(WIDER)), WIDER, "clone") < TOLERANCE


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "residual_lm.layers.0.input_layernorm.weight",
        "feat_encoder.special_token",
        "fsq_layer.out_proj.bias",
        "feat_decoder.estimator.delta_time_mlp.linear_2.bias",
        "decoder.model.3.block.1.weight_g",
    ],
)
def test_parity_fails_with_a_wrong_weight(speak, request_of, tmp_path, name):
    shape = (random.tensors(SMALL) | random.tensors(SMALL, random.VAE_FILE))[name][1]
    folder = random.build(SMALL, tmp_path, {name: random.draw(f"other.{name}", shape)})
    assert error_of(speak(request_of(SMALL, "plain"), folder), SMALL, "plain") > 30 * TOLERANCE


def test_parity_fails_without_the_quantizers_rounding(speak, request_of, monkeypatch):
    monkeypatch.setattr(ops, "round_to", lambda x, _scale: x)
    assert error_of(speak(request_of(SMALL, "plain")), SMALL, "plain") > 30 * TOLERANCE


@pytest.mark.parametrize("shape", [SMALL, slow(WIDER), slow(OFFICIAL)])
def test_the_encoder_gives_upstreams_latents_in_windows(request_of, monkeypatch, shape):
    monkeypatch.setattr(vae, "WINDOW_FRAMES", 20)
    voice = unpack_voice(pack_voice(request_of(shape, "clone").voice), "the voice")
    (latents,) = voice.codes.values()
    np.testing.assert_allclose(latents, random.expected(shape)["reference_latents"], atol=5e-5, strict=True)


def test_decoding_in_windows_is_exact_and_needs_all_its_context(small, gpu, monkeypatch):
    latents = np.random.default_rng(0).standard_normal((60, 64), np.float32)

    async def decode(*runs):
        settings = await small.settings()
        w = await small.load(settings.decoder)
        with gpu.workspace() as space:
            decoder = vae.Decoder(space, w, settings.config.vae, latents[:0])
            return np.concatenate([await decoder.decode(run) for run in runs])

    whole = asyncio.run(decode(latents))
    monkeypatch.setattr(vae, "WINDOW_FRAMES", 9)
    np.testing.assert_array_equal(asyncio.run(decode(*np.split(latents, [1, 5, 30]))), whole)
    reach = vae_network.decoder_reach
    monkeypatch.setattr(vae_network, "decoder_reach", lambda config: reach(config) - 1)
    assert not np.array_equal(asyncio.run(decode(latents)), whole)


@pytest.mark.parametrize(("case", "patches"), [("plain", [2, 2, 2, 1]), ("clone", [2, 2])])
def test_a_stream_comes_two_patches_at_a_time_and_adds_up_to_upstreams(small, request_of, case, patches):
    request = request_of(SMALL, case)
    utterance = Utterance(request, request.text, request.voice, request.noise(0), is_live=True)
    clips = [piece.audio for piece in asyncio.run(collect(small.pieces(utterance, ignore)))]
    assert [len(clip.samples) / PATCH_SAMPLES for clip in clips] == patches
    assert error_of(joined(clips), SMALL, case) < TOLERANCE


def test_a_stream_is_not_retried_and_ends_at_the_bound(engine, request_of, random_model):
    clips = asyncio.run(collect(engine.stream(request_of(SMALL, "retried"), str(random_model(SMALL)))))
    assert len(joined(clips)) == (6 + 10) * PATCH_SAMPLES


def test_each_patch_is_two_replays_and_each_pair_one_readback(speak, request_of, device):
    speak(request_of(SMALL, "retried"))  # or the device's check would be counted
    device.calls.clear()
    speak(request_of(SMALL, "retried"))
    # Attempts of 16, 6 and 5 patches, and then one window of audio.
    assert (device.calls["create_program"], device.calls["read"]) == (3 + 1, 8 + 3 + 3 + 1)


def test_a_new_length_compiles_nothing(speak, request_of, gpu):
    request = request_of(SMALL, "clone", steps=2)
    speak(request)
    compiled = len(gpu.pipelines)
    longer = "A good deal longer than the first text was, and in another tile. " * 4
    speak(replace(request, text=longer, model_options={"steps": 3}))
    assert len(gpu.pipelines) == compiled


def test_the_qualities_are_numbers_of_steps_and_a_seed_fixes_the_speech(speak):
    fast, again, other = (speak(SpeechRequest("Hi there.", seed=seed, quality="fast")) for seed in (1, 1, 2))
    assert np.array_equal(fast, again)
    assert np.array_equal(fast, speak(SpeechRequest.of("Hi there.", seed=1, steps=6)))
    assert not np.array_equal(fast, other)
    assert not np.array_equal(fast, speak(SpeechRequest("Hi there.", seed=1)))


def test_one_step_leaves_the_noise_as_it_is(small):
    utterance = Utterance(SpeechRequest.of("Hi.", steps=1), "Hi.", None, np.random.default_rng(7), is_live=True)
    codes = asyncio.run(collect(small.pieces(utterance, ignore)))[0].codes
    np.testing.assert_array_equal(codes[:, :4], np.random.default_rng(7).standard_normal((64, 4), dtype=np.float32))


def test_later_segments_go_on_from_the_first_and_progress_only_rises(engine, random_model, monkeypatch):
    prompts, fractions, make = [], [], sampler.Sampler.__init__
    monkeypatch.setattr(sampler.Sampler, "__init__", lambda *given: prompts.append(given[4]) or make(*given))

    def note(progress):
        fractions.extend([progress.done] if progress.stage == "compute" else [])

    request = SpeechRequest.of(3 * "This is long enough to be a segment by itself. ", steps=2, seed=1)
    asyncio.run(engine.speak(request, str(random_model(SMALL)), note))
    first, second, third = (prompt.reference for prompt in prompts)
    assert (len(first), len(second) >= 16, np.array_equal(second, third)) == (0, True, True)
    assert (np.diff(fractions).min() > -1e-9, fractions[-1]) == (True, pytest.approx(1))


@pytest.mark.parametrize(
    ("transcript", "text", "raw", "whole"),
    [
        ("some", "thing", True, "something"),
        ("some", "thing", False, "some thing"),
        ("好。", "是", False, "好。是"),
    ],
)
def test_only_raw_mode_runs_the_transcript_into_the_text(small, request_of, monkeypatch, transcript, text, raw, whole):
    voice, asked, rows = replace(request_of(SMALL, "clone").voice, text=transcript), [], small.files.table_rows
    monkeypatch.setattr(small.files, "table_rows", lambda *given: asked.append(given[2]) or rows(*given))
    asyncio.run(small.prompt(Utterance(SpeechRequest(text, raw=raw), text, voice, None, is_live=False)))
    assert asked == [[*asyncio.run(small.tokenize(whole)), 101]]


def test_bad_requests_are_explained(speak, small):
    clip, name = Audio(np.ones(8000, np.float32), 8000), asyncio.run(small.codec_name())

    def voice(shape, text="Oh."):
        return Voice(text, clip, codes={name: np.zeros(shape, np.float32)})

    for options, message in (
        (dict(language="French"), "French"),
        (dict(instruct="female"), "no instruct option"),
        (dict(text="On and on. " * 999, raw=True), "up to about 120 s"),
        (dict(voice=voice((64, 4), "𠮷" * 2500)), "no room to speak"),
        *((dict(voice=voice(shape)), "damaged") for shape in ((63, 4), (64, 5), (64, 0))),
    ):
        with pytest.raises(InputError, match=message):
            speak(SpeechRequest.of(**{"text": "Hi."} | options))


@pytest.mark.parametrize(
    ("section", "change", "message"),
    [
        ("lm_config", dict(use_mup=True), "variant of VoxCPM"),
        ("lm_config", dict(vocab_size=1000), "more tokens than the model"),
        ("lm_config", dict(vocab_size=80_000), "should have 80000 rows"),
        ("lm_config", dict(num_key_value_heads=1), "do not match its config"),
        ("dit_config", dict(num_layers=3), "no tensor feat_decoder"),
        ("audio_vae_config", dict(use_noise_block=True), "variant of the AudioVAE"),
        ("audio_vae_config", dict(decoder_rates=[7, 7, 6, 2, 3]), "do not match its config"),
    ],
)
def test_a_config_that_does_not_fit_is_explained(speak, random_model, tmp_path, section, change, message):
    for path in random_model(SMALL).iterdir():
        if path.name != "config.json":
            (tmp_path / path.name).symlink_to(path)
    config = random.config(SMALL)
    config[section] |= change
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(CheckpointError, match=message):
        speak(SpeechRequest.of("Hi.", steps=2), tmp_path)
