"""Higgs Audio v3 on random checkpoints, against upstream's results. This proves arithmetic, not speech quality."""

import asyncio
import json
import shutil
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from support import random_higgs as random
from support import random_omnivoice
from support.audio import read_wav
from support.data import clip_path
from support.random_weights import safetensors_header
from vocoloco.gpu import ops
from vocoloco.gpu.runtime.variants import HARDWARE
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.higgs_v3 import delay, network, prompt, sampler
from vocoloco.models.higgs_v3.model import HiggsV3, row_limit
from vocoloco.models.shared.higgs_codec import config as codec_config
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.types.audio import Audio
from vocoloco.types.errors import CheckpointError, InputError
from vocoloco.types.voice import Voice
from vocoloco.weights import loaded
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.catalogue import CATALOGUE

SMALL, DEEP, WIDE = random.SHAPES
REFERENCE = clip_path(random.REFERENCE_CLIP)
CONFIG = network.Config.parse(random.config(random.OFFICIAL))
TTS, AUDIO, TEXT, REF_AUDIO, REF_TEXT, ANGER, SIGH, PAUSE = random.ADDED
SENTENCE = "This is long enough to be a segment by itself. "
slow = partial(pytest.param, marks=pytest.mark.slow)


@pytest.fixture
def speak(engine, gpu, random_model):
    def run(text, model=None, **options):
        return asyncio.run(engine.speak(SpeechRequest.of(text, **options), str(model or random_model(SMALL))))

    return run


@pytest.fixture
def speak_as_upstream(engine, speak, random_model):
    def run(mode, folder=None):
        request, folder = dict(random.REQUESTS[mode]), folder or random_model(SMALL)
        if (transcript := request.pop("transcript")) is not None:
            request["voice"] = asyncio.run(engine.clone(read_audio(REFERENCE, 30), transcript, str(folder), raw=True))
        return speak(**request, model=folder, raw=True), request.get("voice")

    return run


@pytest.fixture
def drawn(monkeypatch):
    """For each utterance: its prompt, its rows without those queued past the end, and how often they were read."""
    utterances, frames, begin = [], delay.whole_frames, sampler.RowSampler.__init__

    def note_prompt(self, *given):
        utterances.append(SimpleNamespace(prompt=given[3], reads=0))
        begin(self, *given)

    def note_rows(rows, config):
        utterances[-1].rows = rows
        utterances[-1].reads += 1
        return frames(rows, config)

    monkeypatch.setattr(sampler.RowSampler, "__init__", note_prompt)
    monkeypatch.setattr(delay, "whole_frames", note_rows)
    return utterances


@pytest.fixture
def end_at(monkeypatch):
    """Makes the first codebook's end certain at these rows, and impossible at the others."""

    def force(*rows):
        async def start_biased(self, plan, row):
            bias = np.zeros((1, 8 * 1026))
            bias[0, random.END] = 1e3 if row in rows else -1e3
            self._space.write(self.bias, bias)
            await start(self, plan, row)

        def draw_biased(self, logits):
            self.bias = getattr(self, "bias", None) or self._space.empty(1, logits.channels)
            return draw(self, ops.add(logits, self.bias))

        start, draw = sampler.RowSampler.start, sampler.RowSampler._draw
        monkeypatch.setattr(sampler.RowSampler, "start", start_biased)
        monkeypatch.setattr(sampler.RowSampler, "_draw", draw_biased)

    return force


def agreement(rows, mode="plain"):
    expected = random.expected(SMALL)[f"{mode}_rows"]
    count = min(len(rows), len(expected))
    return np.mean(rows[8:count] == expected[8:count])


@pytest.mark.parametrize("shape", [SMALL, DEEP])
def test_the_fixtures_are_not_vacuous(shape):
    expected = random.expected(shape)
    for mode in random.REQUESTS:
        assert min(len(set(row)) for row in expected[f"{mode}_codes"].tolist()) > 15
        assert 0.03 < expected[f"{mode}_waveform"].std() < 0.3
    assert min(len(set(row)) for row in expected["reference_codes"].tolist()) > 35
    assert len(expected["plain_rows"]) < random.MOST_ROWS["plain"], "one ends by itself"
    assert len(expected["cloned_rows"]) == random.MOST_ROWS["cloned"], "one is cut"
    assert (expected["cloned_rows"][8:] >= 1024).any(), "and has stray marks"


@pytest.mark.parametrize(
    ("shape", "mode"),
    [
        *((SMALL, mode) for mode in random.REQUESTS),
        *(slow(shape, mode) for shape in (DEEP, WIDE) for mode in random.modes(shape)),
    ],
)
def test_raw_speech_has_upstreams_codes_and_waveform(speak_as_upstream, random_model, drawn, shape, mode):
    (audio, voice), expected = speak_as_upstream(mode, random_model(shape)), random.expected(shape)
    if voice:
        np.testing.assert_array_equal(voice.codes["higgs-v3"], expected["reference_codes"])
    np.testing.assert_array_equal(drawn[0].rows, expected[f"{mode}_rows"])
    assert audio.sample_rate == 24000
    np.testing.assert_allclose(audio.samples[:: random.SAMPLE_STEP], expected[f"{mode}_waveform"], atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "mode"), [(DEEP, "plain"), (WIDE, "cloned")])
def test_the_kernels_for_gpus_give_upstreams_logits_at_every_step(
    engine, speak_as_upstream, random_model, gpu, monkeypatch, shape, mode
):
    logits, kernels, start = [], set(), sampler.RowSampler.start

    async def start_and_read(self, plan, row):
        await start(self, plan, row)
        logits.append((await self._space.read(plan.result))[0, :64])
        kernels.update(step.kernel.name for step in plan.dispatches)

    monkeypatch.setattr(sampler.RowSampler, "start", start_and_read)
    asyncio.run(engine.gpu_session.tuning())  # or the first job would put its own variants back
    monkeypatch.setattr(gpu, "variants", HARDWARE)
    speak_as_upstream(mode, random_model(shape))
    expected = random.expected(shape)[f"{mode}_logits"]
    np.testing.assert_allclose(logits[: len(expected)], expected, atol=1e-4)
    assert {"matvec_panel", "attention_staged"} <= kernels


def test_a_prompt_that_is_read_in_turns_gives_the_same_rows(speak_as_upstream, drawn, monkeypatch):
    monkeypatch.setattr(network, "_PROMPT_ROWS_AT_ONCE", 25)
    speak_as_upstream("untranscribed")
    assert drawn[0].prompt.length > 50
    np.testing.assert_array_equal(drawn[0].rows, random.expected(SMALL)["untranscribed_rows"])


def test_say_clones_without_a_transcript_and_takes_the_sampling_options(command, random_model, tmp_path):
    request = dict(random.REQUESTS["untranscribed"])
    arguments = [request.pop("text"), "--raw", "--ref-audio", REFERENCE, "--ref-text", request.pop("transcript")]
    arguments += [f"--{name.replace('_', '-')}={value}" for name, value in request.items()]
    assert command("say", *arguments, "--model", random_model(SMALL), "-o", tmp_path / "out.wav") == (0, "", "")
    samples, expected = read_wav(tmp_path / "out.wav")[0], random.expected(SMALL)["untranscribed_waveform"]
    np.testing.assert_allclose(samples[:: random.SAMPLE_STEP], expected, atol=2**-15)


@pytest.mark.slow
def test_parity_fails_with_a_wrong_norm_weight(speak_as_upstream, drawn, tmp_path):
    def reverse_one(name, values):
        return values[::-1] if name == "body.layers.1.self_attn.k_norm.weight" else values

    speak_as_upstream("plain", random.build(SMALL, tmp_path, changed=reverse_one))
    assert agreement(drawn[0].rows) < 0.7


def test_parity_fails_without_the_causal_mask(speak_as_upstream, drawn, monkeypatch):
    attend = ops.attend
    monkeypatch.setattr(ops, "attend", lambda *given, causal: attend(*given))
    speak_as_upstream("plain")
    assert agreement(drawn[0].rows) < 0.7


def test_parity_fails_if_the_reference_is_not_delayed(speak_as_upstream, drawn, monkeypatch):
    monkeypatch.setattr(delay, "delayed", lambda codes, _: np.pad(codes.T, ((0, 7), (0, 0))))
    speak_as_upstream("untranscribed")
    assert agreement(drawn[0].rows, "untranscribed") < 0.7


@pytest.mark.parametrize(("ends", "frames"), [((20,), 20), ((5, 7, 30), 30), ((8, 9), 8), ((14,), 14), ((), 59)])
def test_six_rows_follow_the_first_end_after_the_opening_rows(speak, end_at, drawn, ends, frames):
    end_at(*ends)
    assert speak("Hi", raw=True).duration == frames / 25
    assert len(drawn[0].rows) == frames + 7
    assert (drawn[0].rows[:8][np.triu_indices(8, 1)] == 1024).all()


def test_the_bound_follows_the_text_up_to_upstreams_cap(speak):
    assert [row_limit("a" * letters, CONFIG) for letters in (14, 280, 800)] == [119, 1307, 2048]
    with pytest.raises(InputError, match="up to 60 s in one go"):
        speak(30 * SENTENCE, raw=True)
    with pytest.raises(InputError, match="too long for Higgs"):
        speak(10 * ("a" + "\N{COMBINING OGONEK}" * 400), raw=True)


def test_live_speech_begins_before_the_end_is_drawn_and_adds_up_to_the_whole(
    engine, speak, random_model, end_at, drawn
):
    async def listen():
        async with aclosing(engine.stream(SpeechRequest(SENTENCE, seed=1), str(random_model(SMALL)))) as stream:
            return [(len(drawn[0].rows), audio.samples) async for audio in stream]

    end_at(90)
    rows_by_then, pieces = zip(*asyncio.run(listen()), strict=True)
    assert rows_by_then[0] == 29
    assert len(pieces) > 4
    np.testing.assert_allclose(np.concatenate(pieces), speak(SENTENCE, seed=1).samples, atol=1e-6)


def test_a_seed_fixes_the_speech_and_no_temperature_needs_none(speak, end_at):
    end_at(12)
    first, again, other = (speak("Hi.", seed=seed).samples for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    cold = speak("Hi.", temperature=0).samples
    for narrow in (dict(top_k=1), dict(top_k=50, top_p=0.01)):
        assert np.array_equal(speak("Hi.", **narrow).samples, cold)


def test_drawn_codes_follow_the_softmax_of_what_the_filters_keep(gpu):
    def draws():
        logits = ops.constant(np.tile(2 * np.log([[0.1, 0.35, 0.05, 0.2, 0.3, 1e-9]]), 8))
        rows, controls = ops.constant(np.zeros((401, 8), int)), ops.constant(ops.RowControls(0, 1, 4, 2.0, 0.8).row())
        for row in range(400):
            ops.append_row(logits, controls, rows, ops.constant(np.array([[row]])), filler=5)
        return rows

    codes = asyncio.run(gpu.evaluate(draws)).view(np.int32)[8:].ravel()
    assert np.bincount(codes) / len(codes) == pytest.approx(np.array([0, 35, 0, 20, 30]) / 85, abs=0.025)


def test_later_segments_take_the_first_as_their_reference(speak, end_at, drawn):
    end_at(12)
    speak(3 * SENTENCE)
    first = delay.delayed(delay.whole_frames(drawn[0].rows, CONFIG), CONFIG).tolist()
    assert [utterance.prompt.reference.tolist() for utterance in drawn] == [[], first, first]


def test_new_lengths_and_settings_compile_nothing_and_rows_are_read_in_batches(speak, gpu, end_at, drawn):
    end_at(50)
    speak("Hi.")
    compiled = len(gpu.pipelines)
    speak("A good deal longer than the first text was, and in another tile.", temperature=2, top_k=7, top_p=1)
    assert len(gpu.pipelines) == compiled
    assert (len(drawn[1].rows), drawn[1].reads) == (57, 4)


@pytest.mark.parametrize(("seconds", "frames"), [(0.3, 25), (20.2, 500)])
def test_a_reference_is_padded_to_a_second_and_loses_its_closing_silence_at_the_limit(
    engine, random_model, monkeypatch, seconds, frames
):
    async def count_frames(_self, audio, _report):
        return np.zeros((8, len(audio.samples) // 960), np.int32)

    monkeypatch.setattr(HiggsV3, "encode_audio", count_frames)
    voice = Voice("", Audio(np.full(round(seconds * 24000), 0.1, np.float32), 24000))
    asyncio.run(engine.encode_voice(voice, str(random_model(SMALL))))
    assert voice.codes["higgs-v3"].shape == (8, frames)


def test_the_codec_works_on_its_own(engine, random_model):
    expected, folder = random.expected(SMALL), str(random_model(SMALL))
    audio = asyncio.run(engine.decode_audio(expected["plain_codes"], folder))
    np.testing.assert_allclose(audio.samples[:: random.SAMPLE_STEP], expected["plain_waveform"], atol=1e-5)
    assert asyncio.run(engine.encode_audio(audio, folder)).shape == expected["plain_codes"].shape
    assert codec_config.Config.parse(random_omnivoice.configs("official")[1]) == codec_config.OFFICIAL


@pytest.fixture(scope="module")
def tokenizer(model_named, random_model):
    return asyncio.run(model_named(random_model(SMALL)).settings()).tokenizer


def test_the_three_prompts(tokenizer):
    after = [TEXT, 9707, 1879, 13, AUDIO]
    for transcript, before in ((None, [TTS]), ("", [TTS, REF_AUDIO]), ("Hello", [TTS, REF_TEXT, 9707, REF_AUDIO])):
        assert prompt.prompt_ids(tokenizer, "Hello world.", transcript, raw=False) == (before, after)


@pytest.mark.parametrize("text", ["[anger] Hello", "[Anger]Hello", "<|emotion:anger|>Hello"])
def test_a_tag_is_one_token_in_either_spelling(tokenizer, text):
    (segment,) = HiggsV3.segments(SpeechRequest(text))
    assert prompt.text_ids(tokenizer, segment.spoken, raw=False)[:2] == [ANGER, 9707]


def test_a_pause_keeps_its_space_and_raw_text_has_only_the_models_spelling(tokenizer):
    (segment,) = HiggsV3.segments(SpeechRequest("[sigh] Hello<|prosody:pause|> world."))
    assert prompt.text_ids(tokenizer, segment.spoken, raw=False) == [SIGH, 9707, PAUSE, 1879, 13]
    assert prompt.text_ids(tokenizer, "[sigh]<|sfx:sigh|>", raw=True) == [*tokenizer.encode_plain("[sigh]"), SIGH]


@pytest.mark.parametrize("raw", [False, True])
def test_markers_and_unknown_tags_stay_text(tokenizer, raw):
    text = "One <|audio|> two <|text|><|endoftext|> three <|emotion:smugness|>. [smugness]"
    assert prompt.text_ids(tokenizer, text, raw=raw) == tokenizer.encode_plain(text)


def test_languages_are_the_published_ones():
    assert len(HiggsV3.languages()) == 102
    assert HiggsV3.segments(SpeechRequest("2", language="German"))[0].spoken.startswith("zwei")
    with pytest.raises(InputError, match="Unknown language"):
        HiggsV3.segments(SpeechRequest("Hi.", language="Abadi"))


def with_small_files(folder, source, config):
    shutil.copy(source / "tokenizer.json", folder)
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def test_tensors_at_odd_offsets_past_4_gib_give_the_same_rows(speak_as_upstream, random_model, drawn, tmp_path):
    speak_as_upstream("untranscribed", random.build_far(random_model(SMALL), SMALL, tmp_path / "far"))
    np.testing.assert_array_equal(drawn[0].rows, random.expected(SMALL)["untranscribed_rows"])


def test_the_official_header_is_accepted_and_the_catalogue_describes_it(model_named, random_model, tmp_path):
    listed, entry = random.tensors(random.OFFICIAL), CATALOGUE["higgs-v3"]
    pin = entry.files["model.safetensors"]
    with (tmp_path / "model.safetensors").open("wb") as file:
        size = file.write(safetensors_header(listed)) + sum(2 * np.prod(shape) for _, shape in listed.values())
        file.truncate(size)
    assert (len(listed), size) == (929, pin.size)

    model = model_named(with_small_files(tmp_path, random_model(SMALL), random.config(random.OFFICIAL)))
    header, _ = asyncio.run(model.files.open_checkpoint("model.safetensors"))
    assert header[random.TEXT_EMBEDDING].start % 4 == 2
    assert header[random.AUDIO_MATRIX].start > 2**32

    read, on_gpu = [], []
    for part in asyncio.run(model.parts()):
        part.describe(layout := Layout(header, part.precision))
        spans = {span for piece in layout.pieces for span in piece.spans}
        assert max(span.stop for span in spans) <= header["tied.head.modality_heads.0.weight"].start
        read.append(sum(span.stop - span.start for span in spans))
        on_gpu.append(sum(getattr(shape, "size", 0) for shape in layout.shapes.values()))
    assert (read[0] + read[1], read[2]) == pytest.approx((pin.speaking_bytes, pin.cloning_bytes), rel=0.01)
    assert on_gpu[0] + on_gpu[1] < entry.gpu_bytes < 1.25 * on_gpu[0]


@pytest.mark.parametrize(
    ("section", "change", "message"),
    [
        ("text_config", dict(vocab_size=200_000), "should have 200000 rows"),
        ("text_config", dict(num_hidden_layers=3), "no tensor body.layers.2"),
        ("text_config", dict(num_key_value_heads=4), "do not match its config"),
        ("audio_encoder_config", dict(use_delay_pattern=False), "not supported"),
    ],
)
def test_a_config_that_does_not_fit_the_weights_is_refused(speak, random_model, tmp_path, section, change, message):
    config = random.config(random.SHAPES[SMALL])
    config[section] |= change
    (tmp_path / "model.safetensors").symlink_to(random_model(SMALL) / "model.safetensors")
    with pytest.raises(CheckpointError, match=message):
        speak("Hi.", model=with_small_files(tmp_path, random_model(SMALL), config))


@pytest.mark.slow
def test_a_backbone_over_the_budget_stays_beside_its_codec_and_makes_way_for_another(
    model_named, random_model, gpu, monkeypatch
):
    files, loaded_weights = model_named(random_model(DEEP)).files, loaded.LoadedWeights(gpu)
    backbone, decoder, _ = asyncio.run(model_named(random_model(DEEP)).parts())

    def load(*parts):
        found = [asyncio.run(files.weights(part, loaded_weights)) for part in parts]
        return found[-1].size, sorted(name for _, name in loaded_weights._loaded)

    (small, _), (large, _) = load(decoder), load(backbone)
    loaded_weights.unload_all()
    monkeypatch.setattr(gpu.pool, "target_bytes", gpu.pool.target_bytes)
    monkeypatch.setattr(loaded, "_BUDGET_BYTES", large - 1)
    monkeypatch.setattr(loaded, "_BESIDE_BYTES", small)
    assert load(decoder, backbone)[1] == ["backbone", "codec-decoder"]
    assert load(replace(decoder, name="small"))[1] == ["backbone", "small"]
    assert load(replace(backbone, name="large"))[1] == ["large", "small"]
    loaded_weights.unload_all()
