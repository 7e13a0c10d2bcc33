"""Reads an origin's files, and holds them to what the catalogue knows of them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from vocoloco.storage.assets import PACKAGE
from vocoloco.storage.store import Store, read_document, write_document
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import CheckpointError
from vocoloco.types.progress import ignore
from vocoloco.weights.cache.convert import ReadRange
from vocoloco.weights.catalogue import Pin
from vocoloco.weights.fetch import partial_download
from vocoloco.weights.fetch.download import HttpSource
from vocoloco.weights.origin import Origin, counting
from vocoloco.weights.readers import onnx, pth, safetensors
from vocoloco.weights.readers.header import Header, header_from_json, header_to_json


@dataclass(frozen=True)
class Fetcher:
    origin: Origin
    store: Store
    report: Callable[[int, int], None]  # bytes done, and of how many

    async def open_checkpoint(self, path: str) -> tuple[Header, ReadRange]:
        source = self.origin.source
        if path.endswith(".onnx"):
            return await self._open_onnx(path)
        if path.endswith((".pth", ".pt")):
            return await pth.open_checkpoint(source, path, await self._size(path) or 0)
        return await safetensors.read_header(source, path, await self._size(path) or 0), partial(source.read, path)

    async def read_whole(self, path: str) -> Bytes:
        origin, size = self.origin, await self._size(path)
        count = counting(self.report, size)
        if isinstance(origin.source, HttpSource) and size and size > partial_download.STEP_BYTES:
            content = await partial_download.read(self.store, origin, path, size, count)
        else:
            content = await origin.source.read(path, 0, None, count)
        expected = self._pin(path).sha256
        if expected and hashlib.sha256(content).hexdigest() != expected:
            await partial_download.remove(self.store, origin)
            raise self.malformed(path, "does not match its published SHA-256")
        return content

    def malformed(self, path: str, fault: str) -> CheckpointError:
        remedy = "Delete it and download the publisher's file again."
        return CheckpointError(f"{path} of {self.origin.name} {fault}. {remedy}")

    async def _open_onnx(self, path: str) -> tuple[Header, ReadRange]:
        """ONNX has no table of contents: each tensor's name lies just before its values."""
        origin, pin, size = self.origin, self._pin(path), await self._size(path)
        read = partial(origin.source.read, path)
        if pin.header:
            return header_from_json((PACKAGE / pin.header).read_bytes()), read
        if origin.entry and origin.source.is_remote:
            return await self._download_onnx(path)
        return await onnx.read_header(lambda start, stop: read(start, stop, ignore), size or 0), read

    async def _download_onnx(self, path: str) -> tuple[Header, ReadRange]:
        """Whole, since the hub limits requests. Its header is stored, so that a repair fetches only what it needs."""
        origin, header_path = self.origin, f"{path}.header"
        stored = await read_document(self.store, origin.key, header_path)
        if stored and not await partial_download.holds(self.store, origin, path):
            return header_from_json(stored), partial(origin.source.read, path)

        data = memoryview(await self.read_whole(path))

        async def read(start: int, stop: int, *_: object) -> Bytes:
            return data[start:stop]

        header = await onnx.read_header(read, len(data))
        await write_document(self.store, origin.key, header_path, header_to_json(header))
        return header, read

    async def _size(self, path: str) -> int | None:
        if path not in self.origin.paths:
            raise CheckpointError(f"{self.origin.name} has no {path}. Use a folder with all of the publisher's files.")
        size, expected = await self.origin.source.size(path), self._pin(path).size
        if expected not in (None, size):
            raise self.malformed(path, f"is truncated or altered: it has {size:,} bytes, not {expected:,}")
        return size

    def _pin(self, path: str) -> Pin:
        return self.origin.entry.files[path] if self.origin.entry else Pin()
