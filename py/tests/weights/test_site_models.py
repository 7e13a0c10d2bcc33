import asyncio
import shutil

import pytest

from support.data import DATA
from support.hub import mock_hub
from vocoloco.hosts.native import hub as native_hub
from vocoloco.hosts.native.store import DiskStore
from vocoloco.weights.fetch import site_models
from vocoloco.weights.fetch.site_models import SiteModels


async def unreachable(_url, _range):
    raise ConnectionError


async def silent(_url, _range):
    await asyncio.Event().wait()


def latest(url, fetch, store):
    return asyncio.run(SiteModels(url, fetch, DiskStore(store)).latest())


@pytest.mark.parametrize("fetch", [unreachable, silent])
def test_offers_of_format_1_stand_while_their_site_is_gone(tmp_path, monkeypatch, fetch):
    monkeypatch.setattr(site_models, "_PATIENCE_SECONDS", 0)
    store = shutil.copytree(DATA / "offers-v1", tmp_path / "store")
    assert latest("https://example.test/", fetch, store)["mine"]["family"] == "whisper"
    assert latest("https://example.test/another/", unreachable, store) == {}


def test_only_a_proper_answer_replaces_the_last(tmp_path):
    answers = []
    with mock_hub(tmp_path, [None, 503]) as site:
        for content in ('{"old": {}}', "{}", "<p>Sign in to the network", '{"new": {}}'):
            (tmp_path / "models.json").write_text(content)
            answers += latest(f"{site.url}/", native_hub._fetch, tmp_path / "store")
    answers += latest(f"{site.url}/", unreachable, tmp_path / "store")
    assert answers == ["old", "old", "old", "new", "new"]
