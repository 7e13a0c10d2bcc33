"""Models that a static site holds already converted. See docs/reference/formats.md.

A pack is cut into shards of a few megabytes. A host may then ignore Range, or limit the size of a
file, and a broken download still loses little.
"""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import msgspec

from vocoloco.storage.store import StoredFile
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import CheckpointError, DownloadError
from vocoloco.types.progress import ignore
from vocoloco.weights.cache.pack import Block, Index
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.fetch.download import Fetch, HttpSource, RemoteFile
from vocoloco.weights.origin import OnBytes, Origin, counting

FORMAT_VERSION = 1
_REMEDY = "ask the site's owner to export and upload it again"


@dataclass(frozen=True)
class Blob:
    """A file named after its content, so that no cache can answer with another version of it."""

    sha256: str
    size: int

    @staticmethod
    def of(content: Bytes) -> "Blob":
        return Blob(hashlib.sha256(content).hexdigest(), len(content))

    @property
    def file_name(self) -> str:
        return f"{self.sha256}.bin"


@dataclass(frozen=True)
class ExportedPart:
    index: Blob
    shards: list[Blob]


@dataclass(frozen=True)
class Manifest:
    """One model's entry in the site's models.json."""

    family: str
    fingerprint: str
    paths: list[str]
    documents: dict[str, Blob]
    parts: dict[str, ExportedPart]

    def to_fields(self) -> dict[str, Any]:
        return {"format": FORMAT_VERSION, **asdict(self)}

    @staticmethod
    def parse(name: str, fields: dict[str, Any]) -> "Manifest":
        if fields["format"] > FORMAT_VERSION:
            raise CheckpointError(f"This site's copy of {name} is for a newer VocoLoco. Update the page.")
        return msgspec.convert(fields, Manifest)


class _SiteFiles(HttpSource):
    def refused(self, path: str, status: int) -> DownloadError:
        return DownloadError(f"This site lacks part of {self._name} (HTTP {status} for {path}). Reload, or {_REMEDY}.")


class ExportedSource:
    """Gives the publisher's small files as any source does, and packs in place of its checkpoints."""

    is_remote = True

    def __init__(self, name: str, manifest: Manifest, folder_url: str, fetch: Fetch) -> None:
        self._name = name
        self._manifest = manifest
        blobs = chain(manifest.documents.values(), *([part.index, *part.shards] for part in manifest.parts.values()))
        files = {blob.file_name: RemoteFile(folder_url + blob.file_name, blob.size) for blob in blobs}
        self._site = _SiteFiles(name, files, fetch, _REMEDY)

    def origin(self) -> Origin:
        """The publisher's own model is stored as if it had come from the hub, so nobody downloads it twice."""
        name, manifest = self._name, self._manifest
        if name in CATALOGUE and CATALOGUE[name].revision == manifest.fingerprint:
            return Origin.published(CATALOGUE[name], self)
        return Origin(name, manifest.family, tuple(manifest.paths), self, f"{name}@served", manifest.fingerprint)

    def download_bytes(self, part_names: tuple[str, ...], *, with_documents: bool) -> int:
        shards = [shard for name in part_names for shard in self._part(name).shards]
        return sum(blob.size for blob in chain(shards, self._manifest.documents.values() if with_documents else ()))

    async def size(self, path: str) -> int | None:
        return self._manifest.documents[path].size if path in self._manifest.documents else None

    async def read(self, path: str, start: int, stop: int | None, on_bytes: OnBytes, until: int | None = None) -> Bytes:
        return (await self._read_whole(self._manifest.documents[path], on_bytes))[start:stop]

    async def read_index(self, part_name: str) -> Index:
        return Index.from_json(bytes(await self._read_whole(self._part(part_name).index, ignore)))

    async def copy_pack(
        self, part_name: str, index: Index, file: StoredFile, report: Callable[[int, int], None]
    ) -> None:
        """Fetches the blocks that `file` lacks. `report` hears how many bytes have arrived, and of how many."""
        wanted = [
            (shard, missing)
            for shard, starts in _locate_blocks(index, self._part(part_name).shards)
            if (missing := {block: start for block, start in starts.items() if not index.holds(file, block)})
        ]
        count = counting(report, sum(block.stored_size for _, starts in wanted for block in starts))
        for shard, starts in wanted:
            damaged = await self._copy_blocks(shard, starts, index, file, count)
            # Damage on the way is worth a second try. Damage at the host is not worth a third.
            if damaged and await self._copy_blocks(shard, damaged, index, file, ignore):
                raise self._damaged(shard)

    async def _copy_blocks(
        self, shard: Blob, starts: dict[Block, int], index: Index, file: StoredFile, on_bytes: OnBytes
    ) -> dict[Block, int]:
        """Stores those whose checksums hold, and returns the others."""
        until = max(start + block.stored_size for block, start in starts.items())
        damaged = {}
        for block, start in starts.items():
            stop = start + block.stored_size
            stored = memoryview(await self._site.read(shard.file_name, start, stop, on_bytes, until))
            if block.is_intact(stored):
                index.write(file, block, stored[: block.size])
            else:
                damaged[block] = start
        return damaged

    async def _read_whole(self, blob: Blob, on_bytes: OnBytes) -> Bytes:
        content = await self._site.read(blob.file_name, 0, None, on_bytes)
        if Blob.of(content) != blob:
            raise self._damaged(blob)
        return content

    def _part(self, name: str) -> ExportedPart:
        if name not in self._manifest.parts:
            raise CheckpointError(f"This site's copy of {self._name} has no {name}. Update the page, or {_REMEDY}.")
        return self._manifest.parts[name]

    def _damaged(self, blob: Blob) -> DownloadError:
        return DownloadError(f"This site's {blob.file_name} of {self._name} is damaged. Try again, or {_REMEDY}.")


def _locate_blocks(index: Index, shards: list[Blob]) -> Iterator[tuple[Blob, dict[Block, int]]]:
    """Each shard, with where its blocks start in it."""
    blocks = iter(index.blocks)
    for shard in shards:
        starts, position = {}, 0
        while position < shard.size:
            block = next(blocks)
            starts[block] = position
            position += block.stored_size
        yield shard, starts
