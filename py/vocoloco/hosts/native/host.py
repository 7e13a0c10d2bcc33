"""The engine's surroundings in CPython."""

import os
from math import inf
from pathlib import Path

from vocoloco.hosts.native.device import WgpuDevice
from vocoloco.hosts.native.files import cache_directory
from vocoloco.hosts.native.folders import folder_origin, named_folders
from vocoloco.hosts.native.hub import HubSource
from vocoloco.hosts.native.media import read_audio
from vocoloco.hosts.native.store import DiskStore
from vocoloco.storage.assets import WEB
from vocoloco.storage.store import Store
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.safe_write import checked_path
from vocoloco.weights.catalogue import CATALOGUE, entry_named
from vocoloco.weights.origin import Origin


def models_directory(given: str | os.PathLike[str] | None) -> Path | None:
    chosen = given or os.environ.get("VOCOLOCO_MODELS")
    if chosen and not os.path.isdir(checked_path(chosen)):
        raise InputError(f"The models directory {chosen} does not exist. Give one that holds a folder for each model.")
    return checked_path(chosen) if chosen else None


class NativeHost:
    is_small = False

    def __init__(self, models_dir: str | os.PathLike[str] | None = None) -> None:
        self._models_dir = models_directory(models_dir)
        self.store: Store = DiskStore(cache_directory() / "models")

    async def open_device(self) -> WgpuDevice:
        return WgpuDevice()

    async def locate(self, model: str) -> Origin:
        if folder := named_folders(self._models_dir).get(model):
            return folder_origin(model, folder)
        if model and model not in CATALOGUE and os.path.isdir(model):
            return folder_origin(model, Path(model))
        entry = entry_named(model)
        return Origin.published(entry, HubSource(entry))

    async def read_asset(self, path: str) -> bytes:
        return (WEB / path).read_bytes()

    async def read_clip(self, path: str) -> Audio:
        return read_audio(WEB / path, inf)
