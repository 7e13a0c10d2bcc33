"""The publishers' files, through the standard Hugging Face cache."""

import hashlib
import logging
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub

from vocoloco.hosts.native.folders import read_range
from vocoloco.storage.store import describe_bytes
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import CheckpointError, DownloadError
from vocoloco.weights.catalogue import CatalogueEntry
from vocoloco.weights.fetch.download import HttpSource, RemoteFile
from vocoloco.weights.origin import OnBytes

log = logging.getLogger("vocoloco")

_STALL_SECONDS = 60


def cached_files(entry: CatalogueEntry) -> dict[str, Path]:
    found = {
        path: huggingface_hub.try_to_load_from_cache(entry.repository, path, revision=entry.revision)
        for path in entry.files
    }
    return {path: Path(file) for path, file in found.items() if isinstance(file, str)}


class HubSource:
    """Downloads whole files into the cache, except those of which a job needs only a part."""

    is_remote = False  # huggingface_hub shows its own progress

    def __init__(self, entry: CatalogueEntry) -> None:
        self._entry = entry
        remedy = f"put {entry.folder_contents} in DIR/{entry.name} and pass --models DIR"
        url = partial(huggingface_hub.hf_hub_url, entry.repository, revision=entry.revision)
        remote = {path: RemoteFile(url(path), pin.size) for path, pin in entry.files.items()}
        self._ranges = HttpSource(entry.name, remote, _fetch, remedy)
        self._is_announced = False

    def pull(self) -> None:
        for path in self._entry.files:
            self._download(path)

    async def size(self, path: str) -> int | None:
        return await self._ranges.size(path) if self._is_ranged(path) else self._download(path).stat().st_size

    async def read(self, path: str, start: int, stop: int | None, on_bytes: OnBytes, until: int | None = None) -> Bytes:
        if self._is_ranged(path):
            self._announce()
            return await self._ranges.read(path, start, stop, on_bytes, until)
        return read_range(self._download(path), start, stop, on_bytes)

    def _is_ranged(self, path: str) -> bool:
        return self._entry.files[path].speaking_bytes > 0 and path not in cached_files(self._entry)

    def _announce(self) -> None:
        entry = self._entry
        if not self._is_announced:
            extra = f", and {describe_bytes(entry.cloning_bytes)} more for cloning" if entry.cloning_bytes else ""
            size = describe_bytes(entry.download_bytes)
            log.info("Downloading %s: %s%s. Licence: %s.", entry.name, size, extra, entry.licence)
        self._is_announced = True

    def _download(self, path: str) -> Path:
        entry = self._entry
        cached = cached_files(entry).get(path)
        if cached and entry.files[path].size in (None, cached.stat().st_size):
            return cached
        self._announce()
        download = partial(huggingface_hub.hf_hub_download, entry.repository, revision=entry.revision)
        try:
            file = Path(download(path, force_download=bool(cached)))
        except Exception as error:  # its transports share no base class
            raise self._explain(path, error) from error

        with file.open("rb") as content:
            is_intact = entry.files[path].sha256 in (None, hashlib.file_digest(content, "sha256").hexdigest())
        if not is_intact:
            file.resolve().unlink()
            file.unlink(missing_ok=True)
            raise CheckpointError(
                f"The downloaded {path} of {entry.name} does not match its published SHA-256. Try again."
            )
        return file

    def _explain(self, path: str, error: BaseException) -> DownloadError:
        cause = error.__cause__ or error
        if status := getattr(getattr(cause, "response", None), "status_code", None):
            return self._ranges.refused(path, status)
        return self._ranges.unreachable(str(cause).partition("\n")[0] or type(cause).__name__)


class NotPulledError(DownloadError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"This server does not have all of {name}, and a request cannot download it. Run: vocoloco pull {name}"
        )


def pulled_file(entry: CatalogueEntry, path: str) -> Path:
    """Only what is in the cache already."""
    if file := cached_files(entry).get(path):
        return file
    raise NotPulledError(entry.name)


class _Response:
    def __init__(self, response: Any) -> None:
        self._response = response
        self._pieces = response.iter_bytes()
        self.status: int = response.status_code
        self.content_range: str = response.headers.get("content-range", "")
        self.was_redirected = bool(response.history)

    async def read(self) -> Bytes:
        try:
            return bytes(next(self._pieces, b""))
        except Exception as error:
            raise ConnectionError(error) from error

    def close(self) -> None:
        self._response.close()


async def _fetch(url: str, byte_range: str) -> _Response:
    # huggingface_hub's own client, so that its proxy, certificate and offline settings apply.
    client = huggingface_hub.get_session()
    headers = {"Range": byte_range} if byte_range else {}
    try:
        request = client.build_request("GET", url, headers=headers, timeout=_STALL_SECONDS)
        return _Response(client.send(request, stream=True, follow_redirects=True))
    except Exception as error:
        raise ConnectionError(error) from error
