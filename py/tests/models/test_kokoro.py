"""Kokoro's network on its real weights, against ONNX Runtime."""

import asyncio
import json

import numpy as np
import onnx
import onnxruntime
import pytest
from scripts.make_onnx_header import header_text

from support.spectra import log_mel_gap
from vocoloco.gpu import ops
from vocoloco.models.kokoro import checkpoint, network, vocoder
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.storage.assets import PACKAGE, WEB
from vocoloco.weights.catalogue import CATALOGUE

SENTENCE = "The little boat drifted past the harbor before sunrise."
PHONEMES = "ðə lˈɪTᵊl bˈOt dɹˈɪftᵻd pˈæst ðə hˈɑɹbəɹ bəfˈɔɹ sˈʌnɹˌIz."
SAMPLES, GAP_DB = 88_200, 1.2
# Each stage's tensor in the graph, and the least SNR in dB. Storing the weights in f16 alone leaves PyTorch at 64, 79,
# 80, 83, 75 and 64 dB. We keep all that leads to the durations in f32.
STAGES = {
    "albert": ("/encoder/bert_encoder/Add", 100),
    "durations": ("/encoder/Div", 110),
    "text": ("/encoder/text_encoder/Transpose_2", 78),
    "pitch": ("/encoder/F0_proj/Conv", 83),
    "decoder": ("/decoder/decoder/decode.3/Div_4", 75),
    "waveform": ("waveform", 64),
}
SOURCE = "/decoder/decoder/generator/Concat_3"


@pytest.fixture(scope="module")
def inputs(published):
    """Made from the makers' files, without our code."""
    vocabulary = json.loads((published("kokoro") / "tokenizer.json").read_bytes())["model"]["vocab"]
    table = np.fromfile(WEB / "vendor/voices/af_heart.bin", "<f4").reshape(510, 1, 256)
    ids = np.array([[0, *map(vocabulary.get, PHONEMES), 0]])
    return {"input_ids": ids, "style": table[len(PHONEMES) - 1], "speed": np.float32([1])}


@pytest.fixture(scope="module")
def theirs(published, inputs):
    model = onnx.load(published("kokoro") / checkpoint.PATH)
    inner = [SOURCE, *(name for name, _ in STAGES.values() if name != "waveform")]
    model.graph.output.extend(onnx.ValueInfoProto(name=f"{name}_output_0") for name in inner)
    outputs = onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)
    return {name: output[0] for name, output in zip(["waveform", *inner], outputs, strict=True)}


@pytest.fixture(scope="module")
def ours(model_named, gpu, inputs, theirs):
    """Each stage follows our own earlier ones. Only the source is theirs, since its angles wrap."""
    spectrum = np.hstack([np.pad(half, ((0, 0), (0, 1))) for half in np.hsplit(theirs[SOURCE].T, 2)])

    async def run(model):
        w = await model.load(checkpoint.PART)

        def analyse():
            hidden = network.albert(w, ids)
            encoded = network.encode_prosody(w, hidden, prosody)
            return [hidden, network.duration_odds(w, encoded), encoded]

        def render():
            sources = ops.constant(np.repeat(np.arange(len(durations)), np.rint(durations).astype(int))[:, None])
            text, curves = (
                network.encode_text(w, ids),
                network.pitch_and_energy(w, ops.take_rows(encoded, sources), prosody),
            )
            features = network.decode(w, ops.take_rows(text, sources), curves, timbre)
            return [text, curves, features, vocoder.generate(w, features, source, timbre)]

        with gpu.workspace() as space:
            ids, timbre, prosody, source = map(
                space.upload, (inputs["input_ids"].T, *np.hsplit(inputs["style"], 2), spectrum)
            )
            hidden, odds, encoded = await space.run(analyse)
            albert, durations = await space.read(hidden), (await space.read(odds)).sum(axis=1)
            text, curves, features, waveform = [await space.read(tensor) for tensor in await space.run(render)]
        stages = albert, durations, text, curves[:, :1].T, features.T, waveform.ravel()
        return dict(zip(STAGES, stages, strict=True))

    return asyncio.run(run(model_named("kokoro")))


def speak_raw(engine):
    return asyncio.run(engine.speak(SpeechRequest.of(SENTENCE, "af_heart", raw=True))).samples


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_matches_onnx_runtime(ours, theirs, stage):
    name, least_db = STAGES[stage]
    actual, expected = ours[stage], theirs[name].T if stage == "text" else theirs[name]
    assert actual.shape == expected.shape
    assert 20 * np.log10(np.linalg.norm(expected) / np.linalg.norm(actual - expected)) > least_db


@pytest.mark.slow
def test_raw_speech_has_the_length_and_the_spectrum_of_the_onnx_file(engine, gpu, theirs):
    samples = speak_raw(engine)
    assert len(samples) == len(theirs["waveform"]) == SAMPLES
    assert log_mel_gap(samples, theirs["waveform"], vocoder.SAMPLE_RATE) < GAP_DB


@pytest.mark.slow
def test_that_comparison_catches_an_angle_of_minus_pi(engine, gpu, theirs, monkeypatch):
    """Whisper would not: it still understands such speech."""

    def faulty(w, pitch, noise):
        # The first and last bins are real, so their angles are 0 or π.
        signs = np.ones((1, 2 * vocoder.PADDED_BINS), np.float32)
        signs[0, [vocoder.PADDED_BINS, vocoder.PADDED_BINS + vocoder.BINS - 1]] = -1
        return ops.depthwise_conv(excite(w, pitch, noise), ops.constant(signs), ops.constant(0 * signs), dilation=1)

    excite = vocoder.excite
    monkeypatch.setattr(vocoder, "excite", faulty)
    assert log_mel_gap(speak_raw(engine), theirs["waveform"], vocoder.SAMPLE_RATE) > 2 * GAP_DB


def test_the_shipped_table_of_tensors_is_that_of_the_published_file(published):
    entry = CATALOGUE["kokoro"]
    published(entry.name)
    assert (PACKAGE / entry.files[checkpoint.PATH].header).read_text() == asyncio.run(
        header_text(entry, checkpoint.PATH)
    )
