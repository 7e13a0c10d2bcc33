"""Where a model's files come from: the publisher's pinned revision, or somebody's folder."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from vocoloco.types.arrays import Bytes
from vocoloco.weights.catalogue import CATALOGUE, CatalogueEntry

OnBytes = Callable[[int], None]

KNOWN_PATHS = sorted({path for entry in CATALOGUE.values() for path in (*entry.files, entry.original) if path})
LICENCE_PATHS = {path for entry in CATALOGUE.values() for path in entry.licence_files}


class Source(Protocol):
    @property
    def is_remote(self) -> bool: ...

    async def size(self, path: str) -> int | None:
        """None if it cannot be known without reading the file."""

    async def read(self, path: str, start: int, stop: int | None, on_bytes: OnBytes, until: int | None = None) -> Bytes:
        """A range of a file, or the rest of it. `on_bytes` hears of each piece as it arrives.

        `until` promises that the next reads go on, in order, up to there.
        """


@dataclass(frozen=True)
class Origin:
    """`key` names the model's folder in the store, which is emptied when `fingerprint` changes."""

    name: str
    family: str
    paths: tuple[str, ...]
    source: Source
    key: str
    fingerprint: str
    entry: CatalogueEntry | None = None  # only the publisher's own files are held to the catalogue's hashes

    @property
    def is_int8(self) -> bool:
        return self.name in CATALOGUE and CATALOGUE[self.name].int8_of is not None

    @staticmethod
    def published(entry: CatalogueEntry, source: Source) -> "Origin":
        return Origin(entry.name, entry.family, tuple(entry.files), source, entry.name, entry.revision, entry)


def counting(report: Callable[[int, int], None], total: int | None) -> OnBytes:
    """Tells `report` how many bytes have arrived, and of how many."""
    done = 0

    def count(byte_count: int) -> None:
        nonlocal done
        done += byte_count
        report(done, total or done)

    return count


def is_model_file(path: str) -> bool:
    """Whether some model would read this path of a folder."""
    return path in KNOWN_PATHS or ("/" not in path and path.endswith((".onnx", ".onnx.json")))


def digest(value: object) -> str:
    """A short fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
