"""The engine's surroundings in a browser."""

from collections.abc import Mapping
from math import inf
from typing import Any
from urllib.parse import quote

import js
import vocoloco_bridge as bridge

from vocoloco.hosts.browser.device import BrowserDevice
from vocoloco.hosts.browser.interop import to_javascript, translated
from vocoloco.hosts.browser.media import read_audio
from vocoloco.hosts.browser.sources import PickedFolder, fetch
from vocoloco.hosts.browser.store import OpfsStore
from vocoloco.models import folder_family
from vocoloco.types.audio import Audio
from vocoloco.types.errors import CheckpointError, DownloadError
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import CATALOGUE, entry_named
from vocoloco.weights.fetch.download import HttpSource, RemoteFile
from vocoloco.weights.fetch.exported import ExportedSource, Manifest
from vocoloco.weights.fetch.site_models import Listing, SiteModels
from vocoloco.weights.files import read_record
from vocoloco.weights.origin import Origin, digest, is_model_file


class BrowserHost:
    """A name means the server's folder of that name, else a folder picked earlier, else the publisher's files."""

    def __init__(self) -> None:
        self.store = OpfsStore("models")
        self.is_small = bool(bridge.isSmallDevice)
        self._site_models = SiteModels(bridge.root, fetch, self.store)
        self._served: Listing | None = None

    async def open_device(self) -> BrowserDevice:
        return await BrowserDevice.open()

    async def read_asset(self, path: str) -> bytes:
        remedy = "Check the connection, and reload the page."
        with translated(lambda error: DownloadError(f"Could not load {path} ({error.message}). {remedy}")):
            return bytes((await bridge.fetchAsset(path)).to_bytes())

    async def read_clip(self, path: str) -> Audio:
        return await read_audio(js.Blob.new(to_javascript([memoryview(await self.read_asset(path))])), inf)

    async def refresh(self) -> None:
        """Asks the server what it has. If it is gone, its last answer stands, and stored models still work."""
        self._served = await self._site_models.latest()

    def model_names(self) -> list[str]:
        return list(dict.fromkeys([*CATALOGUE, *(self._served or {})]))

    async def locate(self, model: str) -> Origin:
        if self._served is None:
            self._served = await self._site_models.latest()
        served = self._served.get(model, {})
        if "error" in served:
            raise CheckpointError(served["error"])
        folder_url = f"{bridge.root}models/{quote(str(model))}/"
        if "format" in served:
            exported = ExportedSource(model, Manifest.parse(model, served), folder_url, fetch).origin()
            return (exported.entry and await self._picked_earlier(model)) or exported
        files = {path: RemoteFile(folder_url + quote(path), size) for path, size in served.get("files", {}).items()}
        if "fingerprint" in served:
            source = HttpSource(model, files, fetch, "start the server again")
            return Origin(model, served["family"], tuple(files), source, f"{model}@served", served["fingerprint"])

        entry = entry_named(model)
        if picked := await self._picked_earlier(model):
            return picked
        on_hub = {path: RemoteFile(entry.url(path), pin.size) for path, pin in entry.files.items()}
        remedy = f'choose a folder with {entry.folder_contents} under "Use a folder", or run: vocoloco pull {model}'
        return Origin.published(entry, HttpSource(model, on_hub | files, fetch, remedy))

    async def _picked_earlier(self, model: str) -> Origin | None:
        record = await read_record(self.store, _picked_key(model))
        if record is None:
            return None
        paths, gone = tuple(record["paths"]), PickedFolder(model, {})
        return Origin(model, record["family"], paths, gone, _picked_key(model), record["fingerprint"])


def _picked_key(model: str) -> str:
    return f"{model}@picked"


async def picked_origin(model: str, picked: Mapping[str, Any]) -> Origin:
    """`picked` holds JavaScript Files, by their paths inside the folder."""
    entry = entry_named(model)
    files = {path: file for path, file in picked.items() if is_model_file(path)}
    source = PickedFolder(model, files)
    config = await source.read("config.json", 0, None, ignore) if "config.json" in files else None
    if folder_family("That folder", files, config) != entry.family:
        raise CheckpointError(
            f"That folder holds another kind of model. Choose one with {entry.folder_contents} in it."
        )
    fingerprint = digest({path: (file.size, file.lastModified) for path, file in files.items()})
    return Origin(model, entry.family, tuple(files), source, _picked_key(model), fingerprint)
