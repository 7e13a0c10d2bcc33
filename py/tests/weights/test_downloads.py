import asyncio
from dataclasses import replace

import numpy as np
import pytest

from support import random_omnivoice as random
from support.hub import mock_hub
from vocoloco.hosts.native import hub as native_hub
from vocoloco.hosts.native.store import DiskStore
from vocoloco.models.piper import checkpoint as piper_checkpoint
from vocoloco.types.errors import CheckpointError, DownloadError
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.fetch import download
from vocoloco.weights.fetch.download import HttpSource, RemoteFile
from vocoloco.weights.files import ModelFiles, Part
from vocoloco.weights.origin import Origin
from vocoloco.weights.readers.header import Span, header_from_json

CONTENT = np.random.default_rng(0).bytes(400_000)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "RETRY_SECONDS", (0, 0, 0))
    monkeypatch.setattr(download, "PATIENT_SECONDS", (0,) * len(download.PATIENT_SECONDS))
    (tmp_path / "file").write_bytes(CONTENT)

    def run(faults, start=1000, stop=301_000, size=400_000):
        with mock_hub(tmp_path, faults) as hub:
            source = HttpSource(
                "model", {"file": RemoteFile(f"{hub.url}/file", size)}, native_hub._fetch, "use a folder"
            )
            return asyncio.run(source.read("file", start, stop, ignore)), hub.sent

    return run


def test_a_dropped_transfer_resumes_from_the_bytes_that_arrived(read):
    data, sent = read(["drop"] * 5)
    assert data == CONTENT[1000:301_000]
    assert (len(sent), sum(stop - start for _, start, stop in sent)) == (6, 300_000)


@pytest.mark.parametrize("faults", [["drop", "ignore range"], [429, 503]])
@pytest.mark.parametrize(("start", "stop"), [(1000, 301_000), (0, None)])
def test_passing_faults_do_not_change_the_bytes(read, faults, start, stop):
    assert read(faults, start, stop)[0] == CONTENT[start:stop]


@pytest.mark.parametrize(
    ("faults", "message"), [([403], r"refused \(HTTP 403.*use a folder"), ([500] * 3, "Could not download")]
)
def test_lasting_faults_are_explained(read, faults, message):
    with pytest.raises(DownloadError, match=message):
        read(faults)


def test_rate_limits_are_outlasted_for_over_five_minutes():
    assert sum(download.PATIENT_SECONDS) > 300


def test_a_file_needed_whole_resumes_and_is_later_mended_by_one_block(published, tmp_path):
    entry, store = CATALOGUE["piper-ljspeech"], DiskStore(tmp_path)
    path = next(path for path in entry.files if path.endswith(".onnx"))
    part = Part("voice", path, "f32", piper_checkpoint.describe)

    def run(job, on_progress=ignore):
        hub.sent.clear()
        remote = {path: RemoteFile(f"{hub.url}/{path}", pin.size) for path, pin in entry.files.items()}
        origin = Origin.published(entry, HttpSource(entry.name, remote, native_hub._fetch, ""))
        asyncio.run(job(ModelFiles(origin, store, on_progress)))
        return [(start, stop) for sent, start, stop in hub.sent if sent == path]

    def stop_at_40_mb(progress):
        if progress.done > 40e6:
            raise asyncio.CancelledError

    async def read_all(index, file):
        return [index.read(file, block) for block in index.blocks]

    with mock_hub(published(entry.name)) as hub:
        with pytest.raises(asyncio.CancelledError):
            run(lambda files: files.prepare(part), stop_at_40_mb)
        assert run(lambda files: files.prepare(part)) == [(38 << 20, entry.files[path].size)]
        assert [folder.name for folder in tmp_path.iterdir()] == [entry.name]

        pack = tmp_path / entry.name / "voice.bin"
        whole = pack.read_bytes()
        pack.write_bytes(b"damage" + whole[6:])
        ((start, stop),) = run(lambda files: files.with_pack(part, read_all))
        assert stop - start < 1e6
        assert pack.read_bytes() == whole


def test_a_stored_onnx_header_of_format_1_is_read():
    assert header_from_json(b'{"sid": [96, "F32", [256, 192]]}') == {"sid": Span(96, "F32", (256, 192))}


def test_a_model_that_cannot_fit_is_refused_with_the_figures(command, hub, tmp_path, monkeypatch):
    monkeypatch.setattr(DiskStore, "free_bytes", lambda _: asyncio.sleep(0, 3e6))
    status, _, errors = command("say", "Bonjour.", "--language=fr", "-o", tmp_path / "a.wav")
    assert status == 1
    assert "omnivoice needs 11 MB more storage, and 3 MB is free" in errors


def test_a_file_of_another_length_is_not_trusted(read):
    with pytest.raises(CheckpointError, match="400000 bytes, not 5"):
        read([], size=5)


@pytest.fixture
def hub(omnivoice_hub):
    return omnivoice_hub


def test_a_command_states_the_terms_fetches_only_what_it_needs_and_then_nothing(command, hub, tmp_path, monkeypatch):
    monkeypatch.setattr("vocoloco.weights.cache.convert._MAX_GAP_BYTES", 0)
    say = ("say", "Bonjour.", "--language=fr", "--steps=1", "-o", tmp_path / "a.wav")
    status, _, errors = command(*say)
    assert status == 0
    assert "Downloading omnivoice: 33 MB. Licence: CC BY-NC" in errors

    header_end = 8 + int.from_bytes((hub.folder / random.CODEC_FILE).read_bytes()[:8], "little")
    table = random.read_tensor_table(random.FIXTURES / "small.tensors.tsv", random.CODEC_FILE)
    decoder = [
        name
        for name in table
        if name.startswith(("acoustic_decoder", "fc2")) or "project_out" in name or name.endswith(".embed")
    ]
    fetched = sum(stop - start for path, start, stop in hub.sent if path == random.CODEC_FILE)
    assert fetched == header_end + sum(4 * np.prod(table[name][1]) for name in decoder)

    hub.sent.clear()
    assert command(*say) == (0, "", "")
    assert hub.sent == []


def test_a_refused_download_says_how_to_supply_a_folder(command, hub):
    hub.faults += [403] * 9
    status, _, errors = command("pull", "omnivoice")
    assert status == 1
    assert "refused (HTTP 403" in errors
    assert "--models DIR" in errors


def test_a_truncated_file_in_the_cache_is_downloaded_again(command, hub):
    command("pull", "omnivoice")
    cached = native_hub.cached_files(CATALOGUE["omnivoice"])["config.json"]
    cached.write_text("{")
    assert command("pull", "omnivoice")[0] == 0
    assert cached.read_bytes() == (hub.folder / "config.json").read_bytes()


def test_a_download_with_the_wrong_hash_is_not_kept(command, hub):
    entry = CATALOGUE["omnivoice"]
    entry.files["config.json"] = replace(entry.files["config.json"], sha256="0" * 64)
    assert "SHA-256" in command("pull", "omnivoice")[2]
    assert "config.json" not in native_hub.cached_files(entry)


@pytest.mark.parametrize(("start", "stop"), [(1000, 301_000), (0, None)])
def test_no_request_asks_for_more_than_the_limit(read, monkeypatch, start, stop):
    assert download.MAX_REQUEST_BYTES <= 64_000_000
    monkeypatch.setattr(download, "MAX_REQUEST_BYTES", 64_000)
    data, sent = read([], start, stop)
    sizes = [last - first for _, first, last in sent]
    assert (data, max(sizes), sum(sizes)) == (CONTENT[start:stop], 64_000, len(data))
