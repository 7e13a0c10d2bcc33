"""VoxCPM's tokenizer and loader on the official files' contents and layout, and its benchmark."""

import asyncio
import json
import shutil
from dataclasses import replace
from math import inf, prod

import numpy as np
import pytest

from support import random_voxcpm as random
from support.data import DATA
from support.random_weights import safetensors_header
from vocoloco.bench import run, voxcpm
from vocoloco.bench.checkpoints import official
from vocoloco.gpu.runtime.device import MAX_BINDING_BYTES
from vocoloco.gpu.runtime.packing import MatrixShape, pack_columns, transposed_as_two_taps
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.voxcpm import vae
from vocoloco.models.voxcpm.config import Config
from vocoloco.models.voxcpm.tokenizer import Tokenizer
from vocoloco.types.errors import CheckpointError
from vocoloco.types.progress import ignore
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.catalogue import CATALOGUE

SMALL, _, OFFICIAL = random.SHAPES
FILES = ("model.safetensors", random.VAE_FILE)


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer(json.loads(random.tokenizer_json()))


def test_every_id_is_upstreams(tokenizer):
    texts = json.loads((random.FIXTURES / "tokens.json").read_bytes())
    assert len(texts) > 400
    for text, ids in texts:
        assert tokenizer.encode(text) == ids, text
    assert tokenizer.encode("Hello 测试一下 world.") == [21045, 59320, 59972, 59865, 59382, 59454, 2809, 72]
    assert tokenizer.encode("") == []


def test_a_typed_marker_stays_text(tokenizer):
    fields = json.loads(random.tokenizer_json())
    markers = {token["content"]: token["id"] for token in fields["added_tokens"]}
    markers |= {token: found for token, found in fields["model"]["vocab"].items() if token.startswith(("<|", "<res"))}
    assert (markers["<|audio_start|>"], tokenizer.audio_start, len(markers) > 900) == (101, 101, True)
    for marker in markers:
        assert not set(tokenizer.encode(f"a{marker}b {marker}")) & set(markers.values()), marker


def test_tensors_at_far_and_odd_offsets_give_upstreams_speech(engine, tmp_path):
    random.build_far(SMALL, tmp_path)
    speech = asyncio.run(engine.speak(SpeechRequest.of(**random.options(SMALL, "plain")), str(tmp_path)))
    assert random.error_of(speech.samples, SMALL, "plain") < random.TOLERANCE


def test_the_official_header_is_accepted_and_all_of_it_is_used(model_named, tmp_path):
    """The files are empty but for one layer of each, which is converted."""
    head, layer = "stop_head", "decoder.model.4.block.1"

    def values_of(name, shape):
        return random.draw(name, shape) if name.startswith((head, layer)) else np.broadcast_to(np.float16(0), shape)

    model = model_named(random.build_far(OFFICIAL, tmp_path, values_of))
    unread, converted, gpu_bytes = {}, {}, {}

    async def lay_out(part):
        header, read = await model.files.open_checkpoint(part.path)
        assert {name: (span.dtype, list(span.shape)) for name, span in header.items()} == random.tensors(
            OFFICIAL, part.path
        )
        assert min(span.start for span in header.values()) > 2**32
        part.describe(layout := Layout(header, part.precision))
        sizes = [getattr(shape, "size", 0) for shape in layout.shapes.values()]
        assert max(sizes) <= MAX_BINDING_BYTES
        gpu_bytes[part.name] = sum(sizes)
        used = {span for piece in layout.pieces for span in piece.spans}
        left = unread.get(part.path, sum(prod(span.shape) for span in header.values()))
        unread[part.path] = left - sum(prod(span.shape) for span in used)
        for piece in layout.pieces:
            if piece.block.tensor in (head, layer):
                values = [span.decode(await read(span.start, span.stop, ignore, span.stop)) for span in piece.spans]
                converted[piece.block.tensor] = converted.get(piece.block.tensor, b"") + piece.convert(*values)

    for part in asyncio.run(model.parts()):
        asyncio.run(lay_out(part))
    assert unread == {FILES[0]: 0, FILES[1]: 64 * (2048 * 3 + 2)}, "only the encoder's variances are left"
    assert gpu_bytes["backbone"] + gpu_bytes["vae-decoder"] == pytest.approx(
        CATALOGUE["voxcpm-1.5"].gpu_bytes, rel=0.01
    )

    assert converted[head] == pack_columns(values_of(f"{head}.weight", [2, 1024]), MatrixShape(2, 1024, 1, "f16"))
    v, g = values_of(f"{layer}.weight_v", [512, 256, 12]), values_of(f"{layer}.weight_g", [512, 1, 1])
    folded = transposed_as_two_taps((g * v / np.sqrt(np.square(v).sum(axis=(1, 2), keepdims=True))).astype(np.float32))
    packed = pack_columns(folded, MatrixShape(1536, 512, 2, "f32"))
    np.testing.assert_allclose(*(np.frombuffer(data, np.float32) for data in (converted[layer], packed)), rtol=1e-6)


def test_the_official_header_has_the_published_length():
    tensors = random.tensors(OFFICIAL)
    size = len(safetensors_header(tensors)) + 2 * sum(prod(shape) for _, shape in tensors.values())
    assert size == CATALOGUE["voxcpm-1.5"].files[FILES[0]].size


def test_a_pickle_with_an_object_is_refused_by_name(engine, tmp_path):
    shutil.copy(DATA / "pth/object.pth", random.build(SMALL, tmp_path) / random.VAE_FILE)
    with pytest.raises(CheckpointError, match=r"audiovae\.pth of .* was refused: .*'argparse\.Namespace'.*download"):
        asyncio.run(engine.speak(SpeechRequest("Hi."), str(tmp_path)))


def of_shape(shape):
    known = official("voxcpm")
    tensors = {
        path: {name: (dtype, tuple(sizes)) for name, (dtype, sizes) in random.tensors(shape, path).items()}
        for path in FILES
    }
    return replace(known, documents=known.documents | {"config.json": random.config(shape)}, tensors=tensors)


def test_the_benchmarks_shapes_are_upstreams():
    ours, theirs = official("voxcpm"), of_shape(OFFICIAL)
    for path, listed in theirs.tensors.items():
        assert ours.tensors[path] == {name: fields for name, fields in listed.items() if "fc_logvar" not in name}
    fields = theirs.documents["config.json"]
    fields["lm_config"]["rope_scaling"]["short_factor"] = [1] * 32
    assert Config.parse(ours.documents["config.json"]) == Config.parse(fields)


@pytest.mark.slow
def test_the_benchmark_measures_every_stage(engine, one_run, monkeypatch):
    monkeypatch.setattr(vae, "WINDOW_FRAMES", 12)
    monkeypatch.setattr(voxcpm, "_REFERENCE_PATCHES", 3)
    monkeypatch.setattr(voxcpm, "_SPEECH_PATCHES", 6)
    report = asyncio.run(run.benchmark(engine, ["voxcpm"], inf, checkpoint_of=lambda _: of_shape(SMALL)))
    results = {result.name: result.median for result in report.results if result.group == "voxcpm"}

    assert all(median > 0 for median in results.values())
    assert {"Encoder, 0.48 s", "Prompt", "First audio", "Peak GPU memory"} <= results.keys()
    for name, seconds in {
        "Flow, a patch": 0.16,
        "Language models, a patch": 0.16,
        "Decoder, 2 patches": 0.32,
        "1 s cloned, best": 0.96,
        "1 s cloned, fast": 0.96,
    }.items():
        assert results[f"{name}: real-time factor"] == pytest.approx(results[name] / 1000 / seconds, rel=0.01)
