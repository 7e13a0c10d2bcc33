import asyncio
import gzip
import hashlib
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

from op_cases import references
from support.data import DATA
from support.fakes import WatchedSource
from support.sample_store import PART, TENSORS
from support.speakers import campplus_models
from vocoloco.gpu import ops
from vocoloco.hosts.native.folders import folder_origin
from vocoloco.hosts.native.store import DiskStore
from vocoloco.types.errors import CheckpointError, StorageError
from vocoloco.types.progress import ignore
from vocoloco.weights import loaded
from vocoloco.weights.cache import convert, layout
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.files import ModelFiles
from vocoloco.weights.loaded import LoadedWeights


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/config.json").write_text('{"model_type": "sample"}')
    (tmp_path / "model/README.md").write_text("The licence.")
    save_file(TENSORS, tmp_path / "model/model.safetensors")
    return tmp_path / "model"


def open_files(folder, on_progress=ignore, reads=None, **changes):
    """`reads` is given the size of each read of the checkpoint's tensors."""
    origin = replace(folder_origin("sample", folder), key="sample", **changes)
    if reads is not None:
        origin = replace(origin, source=WatchedSource(origin.source, reads))
    return ModelFiles(origin, DiskStore(folder.parent / "store"), on_progress)


def assert_holds_the_sample(files, gpu):
    w = asyncio.run(files.weights(PART, LoadedWeights(gpu)))
    for name, bias in (("a", TENSORS["a.bias"]), ("b", 0)):
        found = asyncio.run(gpu.evaluate(lambda name=name: ops.linear(ops.constant(np.eye(6)), w.matrix(name))))
        np.testing.assert_allclose(found, TENSORS[f"{name}.weight"].T + bias, atol=1e-4)
    found = asyncio.run(gpu.evaluate(lambda: ops.conv(ops.constant(np.eye(3)), w.matrix("conv"), padding=0)))
    np.testing.assert_array_equal(found, references.conv(np.eye(3), TENSORS["conv.weight"]))
    np.testing.assert_array_equal(asyncio.run(files.table_rows(PART, "table", [69, 0])), TENSORS["table"][[69, 0]])


@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
def test_every_float_type_is_read_in_pieces(folder, gpu, monkeypatch, dtype):
    monkeypatch.setattr(layout, "_PIECE_VALUES", 1)
    encode = {"F32": np.float32, "F16": np.float16, "BF16": lambda x: (x.view(np.uint32) >> 16).astype(np.uint16)}[
        dtype
    ]
    path = folder / "model.safetensors"
    save_file({name: encode(values) for name, values in TENSORS.items()} | {"ignored": np.arange(3)}, path)
    content = path.read_bytes()
    end = 8 + int.from_bytes(content[:8], "little")
    header = content[8:end].replace(b'"U16"', b'"BF16"') + b" "  # which also leaves the data unaligned
    path.write_bytes(len(header).to_bytes(8, "little") + header + content[end:])
    assert_holds_the_sample(open_files(folder), gpu)


def test_a_second_use_reads_nothing_and_the_licence_is_kept(folder, gpu):
    assert_holds_the_sample(open_files(folder), gpu)
    assert_holds_the_sample(open_files(folder, reads=(reads := [])), gpu)
    assert reads == []
    assert gzip.decompress((folder.parent / "store/sample/README.md.gz").read_bytes()) == b"The licence."


def test_only_a_damaged_block_is_converted_again(folder, gpu):
    asyncio.run(open_files(folder).prepare(PART))
    pack = folder.parent / "store/sample/sample.bin"
    clean = pack.read_bytes()
    pack.write_bytes(bytes([clean[0] ^ 1]) + clean[1:])
    assert_holds_the_sample(open_files(folder, reads=(reads := [])), gpu)
    assert (reads, pack.read_bytes()) == ([TENSORS["a.bias"].nbytes], clean)


def test_a_cancelled_conversion_resumes(folder, gpu, monkeypatch):
    monkeypatch.setattr(convert, "_BYTES_BETWEEN_PAUSES", 0)

    async def interrupted():
        task, reads = asyncio.current_task(), []
        await open_files(folder, lambda _: len(reads) == 4 and task.cancel(), reads).prepare(PART)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(interrupted())
    assert not asyncio.run(open_files(folder).are_stored([PART.name]))
    assert_holds_the_sample(open_files(folder, reads=(reads := [])), gpu)
    assert 0 < len(reads) < 6


def test_a_changed_folder_is_converted_again(folder, gpu):
    save_file({name: values + 1 for name, values in TENSORS.items()}, folder / "model.safetensors", {"a": "b"})
    asyncio.run(open_files(folder).prepare(PART))
    save_file(TENSORS, folder / "model.safetensors")
    assert_holds_the_sample(open_files(folder), gpu)


def test_loading_past_the_budget_unloads_the_least_recently_used(folder, gpu, monkeypatch):
    files, loaded_weights, before = open_files(folder), LoadedWeights(gpu), gpu.pool.bytes_held
    first = asyncio.run(files.weights(PART, loaded_weights))
    monkeypatch.setattr(loaded, "_BUDGET_BYTES", 2 * first.size)
    for name in ("second", PART.name, "third"):
        asyncio.run(files.weights(replace(PART, name=name), loaded_weights))
    assert asyncio.run(files.weights(PART, loaded_weights)) is first
    assert gpu.pool.bytes_held <= before + 2 * first.size


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[:-1], "is truncated"),
        (lambda content: content[:40], "is truncated"),
        (lambda content: b"", "is truncated"),
        (lambda content: b"version https://git-lfs.github.com/spec/v1", "not a safetensors file"),
        (lambda content: content.replace(b"[70,4]", b"[99,4]"), "damaged"),
        (lambda content: content.replace(b"conv.weight", b"else.weight"), "no tensor conv.weight"),
        (lambda content: content.replace(b"[20,6]", b"[ 120]"), "wrong shape"),
    ],
)
def test_a_bad_checkpoint_is_explained(folder, damage, message):
    path = folder / "model.safetensors"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(CheckpointError, match=f"model.safetensors of sample .*{message}.*download"):
        asyncio.run(open_files(folder).prepare(PART))


def test_a_store_of_format_1_opens_without_its_source(folder, gpu):
    shutil.copytree(DATA / "store-v1", folder.parent / "store")
    files = open_files(folder, fingerprint="v1")
    shutil.rmtree(folder)
    assert_holds_the_sample(files, gpu)


def test_a_store_of_a_later_format_is_left_alone(folder):
    record = shutil.copytree(DATA / "store-v1", folder.parent / "store") / "sample/origin.json.gz"
    record.write_bytes(gzip.compress(b'{"format": 2}'))
    with pytest.raises(StorageError, match="newer VocoLoco"):
        asyncio.run(open_files(folder).prepare(PART))
    assert (record.parent / "sample.bin").exists()


@pytest.mark.parametrize(
    "name", ["piper-ljspeech", "kokoro", "whisper-tiny", "small", "voxcpm-small", "higgs-small", "campplus"]
)
def test_models_keep_the_tensors_that_format_1_stored(model_named, random_model, name):
    """If this fails, users' stored models no longer fit the code: write a migration, not a new digest."""
    source = campplus_models() / name if name == "campplus" else name if name in CATALOGUE else random_model(name)
    model = model_named(source)
    indexes = [json.loads(asyncio.run(model.files.prepare(part)).to_json()) for part in asyncio.run(model.parts())]
    digest = hashlib.sha256(json.dumps([index["tensors"] for index in indexes], sort_keys=True).encode()).hexdigest()
    assert digest == json.loads((DATA / "store-v1/layouts.json").read_text())[name]
