import asyncio
import json
import os
from pathlib import Path

import numpy as np
import pytest

from support import random_whisper as random
from support.data import CLIPS, clip_path
from vocoloco import InputError
from vocoloco.audio.pcm_file import PcmFile
from vocoloco.gpu import ops
from vocoloco.hosts.native.media import read_audio
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.models.whisper import checkpoint
from vocoloco.models.whisper.batch import Batch, Stepping
from vocoloco.models.whisper.decoding import Decoder
from vocoloco.models.whisper.windows import Window

# Below this gap between the top two logits, rounding may flip a token.
CLEAR_MARGIN = 0.1
# test_word_times.py and the browser tests take more.
EVERYDAY = {("whisper-tiny", "zh-fleurs-1883")}
UNTIMED = TranscriptionRequest(timestamps=False)

TRANSFORMERS = json.loads((random.FIXTURES / "transcripts.json").read_bytes()) | {
    "whisper-tiny": {
        name: dict(
            text=row["whisper_tiny"],
            language=row["whisper_tiny_language"],
            margin=float(row["whisper_tiny_min_margin"]),
        )
        for name, row in CLIPS.items()
    }
}
CLEAR_CASES = [
    pytest.param(size, name, marks=[] if (size, name) in EVERYDAY else [pytest.mark.slow])
    for size, results in TRANSFORMERS.items()
    for name, result in results.items()
    if result["margin"] > CLEAR_MARGIN
]


@pytest.mark.parametrize(("size", "name"), CLEAR_CASES)
def test_real_weights_give_transformers_text_and_language(engine, size, name):
    transcript = asyncio.run(engine.transcribe(read_audio(clip_path(name), 30), size, UNTIMED))
    expected = TRANSFORMERS[size][name]
    assert (transcript.text, transcript.language) == (expected["text"], expected["language"])


@pytest.fixture
def int8(monkeypatch):
    monkeypatch.setattr(checkpoint, "_INT8_FROM_WIDTH", 0)


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["narrow", "turbo"])
def test_turbos_layout_in_int8_matches_transformers(model_named, random_model, gpu, int8, shape):
    model, expected = model_named(random_model(shape)), np.load(random.FIXTURES / f"{shape}.expected.npz")

    async def compare():
        settings = await model.settings()
        config, w = settings.config, await model.load(checkpoint.part(settings.config))
        assert w.matrix("model.encoder.layers.0.fc1").shape.precision == "int8"
        with gpu.workspace() as space:
            batch, recording = Batch(gpu, space, w, settings, 2), PcmFile.of(read_audio(clip_path(random.CLIP), 30))
            await (decoder := Decoder(batch, 1)).encode(Window(recording, 0, recording.duration, [], []))
            batch.put_tokens(1, random.PROMPT)
            for position, wanted in enumerate(expected["logits"]):
                await batch.step(Stepping(1, position, ops.TokenControls(last_position=position)))
                logits = await space.read(batch.state.logits)
                np.testing.assert_allclose(logits[0, :: random.LOGIT_STEP], wanted, atol=1e-4)
            if "tokens" in expected:
                assert settings.rules.language_ids[(await decoder.impression()).language] == expected["tokens"][1]
                decoded = await decoder.decode(expected["tokens"][:4].tolist())
                assert decoded.tokens == expected["tokens"][4 : config.text_positions - 1].tolist()

    asyncio.run(compare())
    stored = Path(os.environ["VOCOLOCO_CACHE"], "models", model.files.origin.key)
    assert sum(path.stat().st_size for path in stored.iterdir()) < 1e9


@pytest.mark.slow
def test_int8_keeps_the_words_of_real_weights(engine, published, int8):
    name = "en-fleurs-005"
    transcript = asyncio.run(
        engine.transcribe(read_audio(clip_path(name), 30), str(published("whisper-base")), UNTIMED)
    )
    assert transcript.text == TRANSFORMERS["whisper-base"][name]["text"]


def test_a_given_language_is_kept(engine, random_model, int8):
    clip = read_audio(clip_path(random.CLIP), 30)
    assert (
        asyncio.run(engine.transcribe(clip, str(random_model("narrow")), TranscriptionRequest("Cantonese"))).language
        == "yue"
    )
    with pytest.raises(InputError, match="Unknown language 'yue' for whisper-tiny"):
        asyncio.run(engine.transcribe(clip, "whisper-tiny", TranscriptionRequest("yue")))


def test_every_language_of_the_checkpoint_is_offered(model_named, random_model):
    model = model_named(random_model("narrow"))
    assert model.languages().keys() == asyncio.run(model.settings()).rules.language_ids.keys()
    assert all(name[0].isupper() for name in model.languages().values())
