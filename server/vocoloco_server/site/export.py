"""Writes the app, and any models, as a static site."""

import json
import logging
import os
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.native.host import NativeHost
from vocoloco.models.shared.contracts import Model
from vocoloco.storage.store import StoredFile
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress
from vocoloco.weights.cache.pack import Index
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.fetch.exported import Blob, ExportedPart, Manifest
from vocoloco.weights.files import ModelFiles, Part
from vocoloco.weights.origin import LICENCE_PATHS, Origin, digest
from vocoloco.weights.terms import require_shareable
from vocoloco_server.site.build import Build, make_build
from vocoloco_server.site.folder import SiteFolder

log = logging.getLogger("vocoloco")

# Well under the limits that static hosts put on one file. A larger block is a shard by itself.
_SHARD_BYTES = 8 << 20
_CHECKPOINT_SUFFIXES = (".safetensors", ".onnx", ".pth")


async def export_site(directory: Path, models: Sequence[str], host: NativeHost, on_progress: OnProgress) -> int:
    """Returns the site's size in bytes."""
    engine = AsyncEngine(host)
    chosen = _by_site_name([engine.model(await host.locate(model)) for model in models])
    for model in chosen.values():
        require_shareable(model.files.origin.family)
    with SiteFolder(directory) as site:
        # The app comes first, so that a file in its way is found before any download.
        build = make_build()
        _add_app(site, build)
        listing = {}
        for name, model in chosen.items():
            # The engine reports only its own jobs' progress, and this is not one.
            model.files = ModelFiles(model.files.origin, host.store, on_progress)
            listing[name] = (await add_model(site, name, model.files, await model.parts())).to_fields()
        site.add("models.json", json.dumps(listing).encode())
        return site.commit(build.folder)


def _add_app(site: SiteFolder, build: Build) -> None:
    for name in ("LICENSE", "NOTICE"):
        text = metadata.distribution("vocoloco").read_text(f"licenses/{name}") or ""
        site.add(f"{build.folder}/{name}.txt", text.encode())
    for path, content in build.files.items():
        site.add(path, content)


async def add_model(site: SiteFolder, name: str, files: ModelFiles, parts: Sequence[Part]) -> Manifest:
    added: set[str] = set()

    def add_blob(content: bytes) -> Blob:
        blob = Blob.of(content)
        added.add(blob.sha256)
        site.add(f"models/{name}/{blob.file_name}", content)
        return blob

    async def add_pack(index: Index, file: StoredFile) -> ExportedPart:
        shards, shard = [], bytearray()
        for block in index.blocks:
            if shard and len(shard) + block.stored_size > _SHARD_BYTES:
                shards.append(add_blob(bytes(shard)))
                shard.clear()
            payload = index.read(file, block)
            shard += bytes(payload) + block.checksum(payload)
        return ExportedPart(add_blob(index.to_json()), [*shards, add_blob(bytes(shard))])

    origin = files.origin
    documents = {path: await files.document(path) for path in origin.paths if not path.endswith(_CHECKPOINT_SUFFIXES)}
    blobs = {path: add_blob(content) for path, content in documents.items()}
    packs = {part.name: await files.with_pack(part, add_pack) for part in parts}

    licences = sorted(LICENCE_PATHS & documents.keys())
    for path in licences:
        site.add(f"models/{name}/{path}", documents[path])
    _state_terms(name, licences)
    # A folder's own fingerprint follows its files' times, and would make visitors download a mere copy again.
    fingerprint = origin.fingerprint if origin.entry else digest(sorted(added))
    return Manifest(origin.family, fingerprint, list(origin.paths), blobs, packs)


def _state_terms(name: str, licences: list[str]) -> None:
    terms = f"Licence: {CATALOGUE[name].licence}. " if name in CATALOGUE else ""
    found = f"See {' and '.join(licences)} in models/{name}." if licences else "Its folder has no licence file."
    log.info("Publishing the site will redistribute %s. %s%s", name, terms, found)


def _by_site_name(models: list[Model]) -> dict[str, Model]:
    named: dict[str, Model] = {}
    for model in models:
        name = _site_name(model.files.origin)
        if named.setdefault(name, model) is not model:
            raise InputError(f"Two of the models would both be called {name}. Rename one's folder, or leave it out.")
    return named


def _site_name(origin: Origin) -> str:
    """A folder goes by its own name, and stands in for a catalogued model as it would under --models."""
    name = Path(os.path.abspath(origin.name)).name
    return next((entry.name for entry in CATALOGUE.values() if entry.repository.endswith(f"/{name}")), name)
