"""Reads model files in a browser: over HTTP, or from a folder that the user picked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import vocoloco_bridge as bridge

from vocoloco.hosts.browser.interop import translated
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import CheckpointError
from vocoloco.weights.origin import OnBytes


def _broken(error: Any) -> ConnectionError:
    return ConnectionError(error.message)


class FetchResponse:
    def __init__(self, response: Any) -> None:
        self._response = response
        self.status: int = response.status
        self.content_range: str = response.contentRange
        self.was_redirected: bool = response.redirected

    async def read(self) -> Bytes:
        with translated(_broken):
            return b"".join(chunk.to_bytes() for chunk in await self._response.read())

    def close(self) -> None:
        self._response.close()


async def fetch(url: str, byte_range: str) -> FetchResponse:
    with translated(_broken):
        return FetchResponse(await bridge.startFetch(url, byte_range))


@dataclass(frozen=True)
class PickedFolder:
    """A page may read picked files only during one visit. On later ones, `files` is empty."""

    name: str
    files: Mapping[str, Any]
    is_remote: bool = False

    async def size(self, path: str) -> int:
        return int(self._file(path).size)

    async def read(self, path: str, start: int, stop: int | None, on_bytes: OnBytes, until: int | None = None) -> Bytes:
        file = self._file(path)
        with translated(
            lambda error: CheckpointError(f"Could not read {path} ({error.message}). Choose the folder again.")
        ):
            data: bytes = (await file.slice(start, stop or file.size).arrayBuffer()).to_bytes()
        on_bytes(len(data))
        return data

    def _file(self, path: str) -> Any:
        if path not in self.files:
            raise CheckpointError(f"The stored copy of {self.name} is incomplete. Choose its folder again.")
        return self.files[path]
