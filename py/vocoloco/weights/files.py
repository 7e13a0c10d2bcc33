"""One model's files as the model sees them: from the store if they are there, else fetched and stored."""

import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np

from vocoloco.gpu.runtime.packing import Precision
from vocoloco.storage.store import Store, StoredFile, read_document, require_room, write_document
from vocoloco.types.arrays import Bytes, Floats
from vocoloco.types.errors import StorageError
from vocoloco.types.progress import OnProgress, Progress
from vocoloco.weights.cache.convert import ReadRange, convert, index_of
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.cache.pack import TABLE_BLOCK_ROWS, DamagedError, Index, TableShape
from vocoloco.weights.fetch import partial_download
from vocoloco.weights.fetch.exported import ExportedSource
from vocoloco.weights.fetch.fetcher import Fetcher
from vocoloco.weights.loaded import LoadedWeights, Weights
from vocoloco.weights.origin import LICENCE_PATHS, Origin
from vocoloco.weights.readers.header import Header, MalformedError

FORMAT_VERSION = 1
RECORD = "origin.json"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Part:
    """Tensors of one checkpoint file that are fetched, stored and loaded together."""

    name: str
    path: str
    precision: Precision
    describe: Callable[[Layout], None]
    # Whether it is used in the middle of another model's job, and so must unload nothing. It has to be small.
    is_guest: bool = False


class ModelFiles:
    def __init__(self, origin: Origin, store: Store, on_progress: OnProgress) -> None:
        self.origin = origin
        self._store = store
        self._on_progress = on_progress
        self._is_claimed = False
        self._indexes: dict[str, Index] = {}

    def path_ending(self, suffix: str) -> str:
        return next((path for path in self.origin.paths if path.endswith(suffix)), f"*{suffix}")

    async def parse(self, path: str, parser: Callable[[Any], Result]) -> Result:
        """Reads a JSON file. What `parser` cannot find in it, or rejects, is blamed on the file."""
        content = await self.document(path)
        try:
            return parser(json.loads(content))
        except KeyError as error:
            raise self._fetcher.malformed(path, f"is not this model's: it has no {error}") from error
        except (ValueError, TypeError, IndexError, AttributeError) as error:
            raise self._fetcher.malformed(path, f"cannot be used: {error}") from error

    async def document(self, path: str, fetch: Callable[[], Awaitable[Bytes]] | None = None) -> bytes:
        """A small file, which is stored once it has been read. `fetch` is for one that is not the publisher's."""
        await self._claim()
        content = await read_document(self._store, self.origin.key, path)
        if content is None:
            content = bytes(await (fetch() if fetch else self._fetcher.read_whole(path)))
            await write_document(self._store, self.origin.key, path, content)
        return content

    async def weights(self, part: Part, loaded: LoadedWeights) -> Weights:
        """Puts a part on the GPU. It stays there at least until another part is asked for."""
        key = f"{self.origin.key}/{self.origin.fingerprint}", part.name
        load = partial(loaded.load, key, report=partial(self._report, "load"), is_guest=part.is_guest)
        return loaded.find(key) or await self.with_pack(part, load)

    async def table_rows(self, part: Part, name: str, rows: Sequence[int]) -> Floats:
        async def read(index: Index, file: StoredFile) -> Floats:
            shape = index.shapes[name]
            assert isinstance(shape, TableShape)
            blocks = [block for block in index.blocks if block.tensor == name]
            found = np.empty((len(rows), shape.channels), np.float32)
            for place, row in enumerate(rows):
                values = np.frombuffer(index.read(file, blocks[row // TABLE_BLOCK_ROWS]), np.float16)
                found[place] = values.reshape(-1, shape.channels)[row % TABLE_BLOCK_ROWS]
            return found

        return await self.with_pack(part, read)

    async def are_stored(self, part_names: Sequence[str]) -> bool:
        key = self.origin.key
        record = await read_record(self._store, key)
        is_current = record is not None and record["fingerprint"] == self.origin.fingerprint
        return is_current and all([await read_document(self._store, key, f"{name}.json") for name in part_names])

    async def prepare(self, part: Part) -> Index:
        """Makes sure that a part is stored. Its index is written last, and so marks it complete."""
        if part.name not in self._indexes:
            await self._claim()
            stored = await read_document(self._store, self.origin.key, f"{part.name}.json")
            self._indexes[part.name] = Index.from_json(stored) if stored else await self._complete(part)
        return self._indexes[part.name]

    async def with_pack(self, part: Part, use: Callable[[Index, StoredFile], Awaitable[Result]]) -> Result:
        """If `use` meets a damaged block, that is mended and `use` starts again."""
        index = await self.prepare(part)
        for is_retry in (False, True):
            if is_retry:
                index = self._indexes[part.name] = await self._complete(part)
            with closing(await self._open(part)) as file, suppress(DamagedError):
                return await use(index, file)
        raise StorageError(f"The stored copy of {self.origin.name} is damaged again after a repair. Check the disk.")

    async def _open(self, part: Part) -> StoredFile:
        return await self._store.open(self.origin.key, f"{part.name}.bin")

    async def _complete(self, part: Part) -> Index:
        """Stores the blocks that a pack lacks, and then its index."""
        source = self.origin.source
        with closing(await self._open(part)) as file:

            async def reserve(index: Index) -> None:
                await require_room(self._store, self.origin.name, index.stored_size - file.size())

            if isinstance(source, ExportedSource):
                index = await source.read_index(part.name)
                await reserve(index)
                await source.copy_pack(part.name, index, file, self._report_transfer)
            else:
                with self._blaming(part.path):
                    header, read = await self.open_checkpoint(part.path)
                    layout = Layout(header, part.precision)
                    part.describe(layout)
                    index = index_of(layout)
                    await reserve(index)
                    await convert(layout, index, read, file, self._report_transfer)
        await partial_download.remove(self._store, self.origin)
        await write_document(self._store, self.origin.key, f"{part.name}.json", index.to_json())
        return index

    async def open_checkpoint(self, path: str) -> tuple[Header, ReadRange]:
        return await self._fetcher.open_checkpoint(path)

    @property
    def _fetcher(self) -> Fetcher:
        return Fetcher(self.origin, self._store, self._report_transfer)

    @contextmanager
    def _blaming(self, path: str) -> Iterator[None]:
        try:
            yield
        except MalformedError as error:
            raise self._fetcher.malformed(path, str(error)) from error
        except (ValueError, TypeError) as error:
            raise self._fetcher.malformed(path, f"has tensors of the wrong shapes ({error})") from error

    async def _claim(self) -> None:
        """Empties the model's folder in the store if it holds other files' weights, and stores the licence."""
        if self._is_claimed:
            return
        origin = self.origin
        record = await read_record(self._store, origin.key)
        if record is None or record["fingerprint"] != origin.fingerprint:
            licences = LICENCE_PATHS & set(origin.paths)
            texts = {path: await self._fetcher.read_whole(path) for path in sorted(licences)}
            await self._store.remove(origin.key)
            record = {"format": FORMAT_VERSION, "fingerprint": origin.fingerprint}
            record |= {"family": origin.family, "paths": origin.paths}
            for path, content in {**texts, RECORD: json.dumps(record).encode()}.items():
                await write_document(self._store, origin.key, path, content)
        self._is_claimed = True

    def _report_transfer(self, done: int, total: int) -> None:
        self._report("download" if self.origin.source.is_remote else "load", done, total)

    def _report(self, stage: Literal["download", "load"], done: int, total: int) -> None:
        self._on_progress(Progress(stage, self.origin.name, done, total))


async def read_record(store: Store, key: str) -> dict[str, Any] | None:
    """What a folder of the store was converted from, if it has been begun."""
    stored = await read_document(store, key, RECORD)
    record = json.loads(stored) if stored else None
    if record and record["format"] > FORMAT_VERSION:
        raise StorageError(f"The stored copy of {key} is from a newer VocoLoco. Upgrade to use it.")
    return record
