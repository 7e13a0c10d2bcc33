"""`vocoloco export`, and reading what it wrote. e2e/test_offline.py runs such a site in a browser."""

import asyncio
import gzip
import json
import os
import shutil
from pathlib import Path

import pytest

from support.data import DATA
from support.hub import mock_hub
from support.sample_store import PART
from support.static_host import static_host
from vocoloco.hosts.native import hub as native_hub
from vocoloco.hosts.native.store import DiskStore
from vocoloco.types.errors import CheckpointError, DownloadError, InputError
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.fetch import download
from vocoloco.weights.fetch.exported import ExportedSource, Manifest
from vocoloco.weights.files import ModelFiles
from vocoloco_server.site.folder import LEDGER, SiteFolder

SAMPLE_PACK = (DATA / "store-v1/sample/sample.bin").read_bytes()


def tree(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def listing(site):
    return json.loads((site / "models.json").read_text())


def visitor(site, url, name, on_progress=ignore):
    """The files of one of a site's models, as a page that has just opened gets them."""
    source = ExportedSource(name, Manifest.parse(name, listing(site)[name]), f"{url}models/{name}/", native_hub._fetch)
    return ModelFiles(source.origin(), DiskStore(site.parent / "store"), on_progress)


def write_site(folder, build, files):
    with SiteFolder(folder) as site:
        for path, text in files.items():
            site.add(path, text.encode())
        site.commit(build)


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """A site of format 1, whose one model is the sample of store-v1 in four shards."""
    monkeypatch.setattr(download, "RETRY_SECONDS", (0, 0, 0))
    return shutil.copytree(DATA / "export-v1", tmp_path / "site")


def shards(site):
    found = listing(site)["sample"]["parts"]["sample"]["shards"]
    return [site / f"models/sample/{shard['sha256']}.bin" for shard in found]


def stored_pack(site):
    return site.parent / "store/sample@served/sample.bin"


def test_a_published_model_arrives_as_if_from_the_hub_with_its_licence(command, model_named, published, tmp_path):
    site, name = tmp_path / "site", "piper-ljspeech"
    status, output, errors = command("export", site, "--model", name)
    assert (status, str(site) in output, "Licence: MIT" in errors) == (0, True, True)
    assert (site / f"models/{name}/README.md").read_bytes() == (published(name) / "README.md").read_bytes()
    assert "Boson AI" in next(site.glob("build-*/NOTICE.txt")).read_text()
    assert max(map(len, tree(site).values())) < 10e6

    with static_host(site) as host:
        files = visitor(site, host.url, name)
        asyncio.run(files.document(files.path_ending(".onnx.json")))
        asyncio.run(files.prepare(asyncio.run(model_named(name).parts())[0]))
    assert files.origin.entry == CATALOGUE[name]
    assert tree(tmp_path / "store" / name) == tree(Path(os.environ["VOCOLOCO_CACHE"], "models", name))
    assert len(host.paths) == len(set(host.paths))  # nothing twice, though the host ignores Range


def test_a_folder_goes_by_its_name_and_its_content(command, random_model, tmp_path):
    first = shutil.copytree(random_model("small"), tmp_path / "OmniVoice")
    (first / "README.md").write_text("The terms.")
    (first / "notes.txt").write_text("private")
    assert command("export", tmp_path / "a", "--model", first)[0] == 0
    assert list(listing(tmp_path / "a")["omnivoice"]["parts"]) == ["backbone", "codec-decoder", "codec-encoder"]
    assert (tmp_path / "a/models/omnivoice/README.md").read_text() == "The terms."
    assert not any(content == b"private" or bytes(tmp_path) in content for content in tree(tmp_path / "a").values())

    copy = shutil.copytree(first, tmp_path / "models/omnivoice", copy_function=shutil.copyfile)
    assert command("export", tmp_path / "b", "--model=omnivoice", "--models", copy.parent)[0] == 0
    assert tree(tmp_path / "a") == tree(tmp_path / "b")
    assert "both be called omnivoice" in command("export", tmp_path / "c", "--model", first, "--model", copy)[2]


def test_bad_input_gets_one_line_and_writes_nothing(command, random_model, tmp_path):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "index.html").write_text("mine")
    broken = shutil.copytree(random_model("narrow"), tmp_path / "broken")
    (broken / "model.safetensors").write_text("nonsense")
    before = tree(tmp_path)
    for arguments, message in [
        ([tmp_path / "file"], "Give a folder"),
        ([tmp_path], "index.html is in the way"),
        ([tmp_path / "new", "--model=whisper-tin"], "Did you mean whisper-tiny?"),
        ([tmp_path / "new", "--model", broken], "model.safetensors"),
    ]:
        status, _, errors = command("export", *arguments)
        assert (status, errors.count("\n"), message in errors) == (2, 1, True), errors
    assert tree(tmp_path) == before


def test_exporting_again_keeps_the_users_files_and_one_earlier_build(tmp_path):
    write_site(tmp_path, "a", {"a/app.js": "a", "index.html": "a", "models/x/1": "", "models/y/1": "", "edited": ""})
    mine = {"CNAME": b"mine", "models/x/notes": b"mine", "edited": b"mine"}
    for path, content in mine.items():
        (tmp_path / path).write_bytes(content)
    for build in "bcc":
        write_site(tmp_path, build, {f"{build}/app.js": build, "index.html": build})
    (tmp_path / LEDGER).unlink()
    assert tree(tmp_path) == mine | {"b/app.js": b"b", "c/app.js": b"c", "index.html": b"c"}
    assert sorted(path.name for path in tmp_path.rglob("*") if path.is_dir()) == ["b", "c", "models", "x"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("index.html", "edited"),
        ("icons", "a file where a folder is needed"),
        ("icons/new.png", "b"),
        (LEDGER, "not a ledger"),
        (LEDGER, '{"format": 1, "builds": [], "files": {"../outside": []}}'),
    ],
)
def test_a_file_in_the_way_stops_the_export_before_any_change(tmp_path, path, content):
    write_site(tmp_path, "a", {"index.html": "a"})
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text(content)
    before = tree(tmp_path)
    with pytest.raises(InputError, match=f"{Path(path).name} is in the way"):
        write_site(tmp_path, "b", {"b/app.js": "b", "icons/new.png": "b", "index.html": "b"})
    assert tree(tmp_path) == before


@pytest.mark.parametrize("moves", range(5))
def test_an_interrupted_export_can_be_run_again(tmp_path, monkeypatch, moves):
    write_site(tmp_path, "a", {"index.html": "a", "models.json": "a"})
    allowed, move = iter(range(moves)), Path.replace

    def move_until_interrupted(*paths):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        move(*paths)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Path, "replace", move_until_interrupted)
        write_site(tmp_path, "b", {"models/new": "b", "index.html": "b", "models.json": "b"})
    write_site(tmp_path, "c", {"index.html": "c", "models.json": "c"})
    (tmp_path / LEDGER).unlink()
    assert tree(tmp_path) == {"index.html": b"c", "models.json": b"c"}


def test_a_site_of_format_1_is_read_and_can_be_exported_over(sample):
    with static_host(sample) as host:
        asyncio.run(visitor(sample, host.url, "sample").prepare(PART))
    assert stored_pack(sample).read_bytes() == SAMPLE_PACK
    assert gzip.decompress(stored_pack(sample).with_name("README.md.gz").read_bytes()) == b"The licence."
    write_site(sample, "b", {"models.json": "{}"})
    assert tree(sample).keys() == {"models.json", LEDGER}


def test_a_site_of_a_later_format_is_refused(sample):
    with pytest.raises(CheckpointError, match="newer VocoLoco"):
        Manifest.parse("sample", {"format": 2})
    (sample / LEDGER).write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer VocoLoco"):
        SiteFolder(sample)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[::-1]), "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:-1]), "ended early"),
        (Path.unlink, "lacks part of sample .HTTP 404"),
    ],
)
def test_a_bad_shard_is_never_used_and_the_download_resumes_there(sample, damage, message):
    first, bad, *rest = shards(sample)
    clean = bad.read_bytes()
    damage(bad)
    with static_host(sample) as host:
        with pytest.raises(DownloadError, match=f"{message}.*site's owner"):
            asyncio.run(visitor(sample, host.url, "sample").prepare(PART))
        assert not asyncio.run(visitor(sample, host.url, "sample").are_stored([PART.name]))
        assert stored_pack(sample).read_bytes() == first.read_bytes()
        bad.write_bytes(clean)
        host.paths.clear()
        asyncio.run(visitor(sample, host.url, "sample").prepare(PART))
    assert [Path(path).name for path in host.paths[1:]] == [shard.name for shard in (bad, *rest)]  # after the index
    assert stored_pack(sample).read_bytes() == SAMPLE_PACK


def test_a_damaged_small_file_is_refused(sample):
    licence = listing(sample)["sample"]["documents"]["README.md"]["sha256"]
    (sample / f"models/sample/{licence}.bin").write_text("The nonsense")
    with static_host(sample) as host, pytest.raises(DownloadError, match="is damaged"):
        asyncio.run(visitor(sample, host.url, "sample").prepare(PART))


@pytest.mark.parametrize("fault", [None, "ignore range"])
def test_a_damaged_stored_block_is_fetched_again_alone(sample, fault):
    with mock_hub(sample, [None, None, "drop", 503, "drop"]) as hub:
        files = visitor(sample, f"{hub.url}/", "sample")
        last = asyncio.run(files.prepare(PART)).blocks[-1]
        stored_pack(sample).write_bytes(SAMPLE_PACK[:-9] + bytes(9))
        hub.faults += [None, fault]
        hub.sent.clear()
        asyncio.run(files.table_rows(PART, "table", [69]))
    assert stored_pack(sample).read_bytes() == SAMPLE_PACK
    size = shards(sample)[-1].stat().st_size
    assert [sent[1:] for sent in hub.sent[1:]] == [(0 if fault else size - last.stored_size, size)]


def test_a_part_whose_index_was_cut_short_does_not_count_as_stored(sample):
    with static_host(sample) as host:
        files = visitor(sample, host.url, "sample")
        asyncio.run(files.prepare(PART))
    assert asyncio.run(files.are_stored([PART.name]))
    stored_pack(sample).with_suffix(".json.gz").write_bytes(b"")
    assert not asyncio.run(files.are_stored([PART.name]))
