"""A project in a store: a head, a list of items, and a file of audio (docs/reference/formats.md).

Every change is appended to a journal. So saving costs the same however long the project is, and a
page that dies in mid-write loses that one change and nothing else.
"""

import json
import zlib
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import msgspec

from vocoloco.storage.store import Store, StoredFile
from vocoloco.types.errors import StorageError
from vocoloco.types.progress import ignore

FORMAT_VERSION = 1
JOURNAL, AUDIO = "journal", "audio.pcm"


@dataclass(frozen=True, kw_only=True)
class Head:
    kind: str
    title: str


class Identified(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def typing(self) -> str: ...


HeadType = TypeVar("HeadType", bound=Head)
Item = TypeVar("Item", bound=Identified)


@dataclass(frozen=True)
class Change(Generic[HeadType, Item]):
    """Items that are already there are replaced. A new one follows the one put before it, or else `after`."""

    head: HeadType | None = None
    put: Sequence[Item] = ()
    drop: Sequence[int] = ()
    # An item's id; None is the start.
    after: int | None = None


class Project(Generic[HeadType, Item]):
    # Its kind of Change, which msgspec checks stored records against.
    change_type: ClassVar[Any]
    head: HeadType
    previous_head: HeadType | None = None

    def __init__(self, store: Store, folder: str) -> None:
        self.store = store
        self.id = folder
        # Hears of every change, another tab's too.
        self.on_change: Callable[[Change[HeadType, Item]], None] = ignore
        self.by_id: dict[int, Item] = {}
        self._order: list[int] = []
        self._highest_id = 0
        self._read_bytes = 0
        self._journal: StoredFile | None = None

    @classmethod
    def unsaved(cls, store: Store, head: HeadType, items: Sequence[Item] = ()) -> Self:
        project = cls(store, "")
        project.apply(Change(head, items))
        return project

    async def save_as(self, folder: str) -> Self:
        """The project exists once this returns, so write its other files first."""
        record = _record({"format": FORMAT_VERSION}) + _record(Change(self.head, list(self)))
        async with opened(self.store, folder, JOURNAL) as journal:
            journal.write(0, record)
            journal.truncate(len(record))
        self.id, self._read_bytes = folder, len(record)
        return self

    def __iter__(self) -> Iterator[Item]:
        return (self.by_id[item_id] for item_id in self._order)

    @property
    def revision(self) -> int:
        """It grows with every change."""
        return self._read_bytes

    def new_id(self) -> int:
        self._highest_id += 1
        return self._highest_id

    def last_id(self) -> int | None:
        return self._order[-1] if self._order else None

    def before(self, item_id: int) -> int | None:
        index = self._order.index(item_id)
        return self._order[index - 1] if index else None

    @asynccontextmanager
    async def editing(self) -> AsyncIterator[None]:
        """Takes in what other tabs have written, and keeps them out. Call `save` inside it, and await nothing."""
        if not await self.store.exists(self.id, JOURNAL):
            raise StorageError("This project has been deleted, perhaps in another tab. Open another one.")
        async with opened(self.store, self.id, JOURNAL) as journal:
            for fields in self._unread(journal):
                self.apply(msgspec.convert(fields, self.change_type))
            self._journal = journal
            try:
                yield
            finally:
                self._journal = None

    def save(self, change: Change[HeadType, Item]) -> None:
        assert self._journal is not None, "changes are saved inside editing()"
        record = _record(change)
        self._journal.write(self._read_bytes, record)  # over a torn record, if one was left
        self._read_bytes += len(record)
        self.apply(change)

    def apply(self, change: Change[HeadType, Item]) -> None:
        """In memory only."""
        if change.head:
            self.previous_head, self.head = getattr(self, "head", None), change.head
        previous = change.after
        for item in change.put:
            if item.id not in self.by_id:
                self._order.insert(self._place_after(previous), item.id)
            self.by_id[item.id], previous = item, item.id
            self._highest_id = max(self._highest_id, item.id)
        for item_id in change.drop:
            if self.by_id.pop(item_id, None):
                self._order.remove(item_id)
        self.on_change(change)

    async def refresh(self) -> None:
        async with self.editing():
            pass

    async def change_head(self, **fields: Any) -> None:
        async with self.editing():
            self.save(Change(replace(self.head, **fields)))

    def audio_file(self) -> AbstractAsyncContextManager[StoredFile]:
        return opened(self.store, self.id, AUDIO)

    def summary(self) -> dict[str, object]:
        """What a list of projects shows."""
        return {"id": self.id, "kind": self.head.kind, "title": self.head.title}

    async def mend(self) -> None:
        """Brings it into line with what a crash has left of its audio."""

    def attachments(self) -> list[str]:
        """The names of its files, besides the journal and the audio."""
        return []

    def require_whole(self, audio_bytes: int) -> None:
        """Raises ValueError if the parts of an imported project do not fit together."""

    def _unread(self, journal: StoredFile) -> Iterable[dict[str, Any]]:
        content = bytes(journal.read(self._read_bytes, max(0, journal.size() - self._read_bytes)))
        whole = content[: content.rfind(b"\n") + 1]
        records = list(read_records(whole))  # before anything is marked as read, since a newer format is refused
        self._read_bytes += len(whole)
        return records

    def _place_after(self, item_id: int | None) -> int:
        if item_id is None:
            return 0
        is_at_end = item_id not in self.by_id or self._order[-1] == item_id
        return len(self._order) if is_at_end else self._order.index(item_id) + 1


@asynccontextmanager
async def opened(store: Store, folder: str, name: str) -> AsyncIterator[StoredFile]:
    with closing(await store.open(folder, name)) as file:
        yield file


def read_records(journal: bytes) -> Iterator[dict[str, Any]]:
    """The changes whose checksums hold. Each names its items, so the rest make sense without a damaged one."""
    for line in journal.split(b"\n"):
        checksum, _, content = line.partition(b" ")
        fields = None
        with suppress(ValueError):
            fields = json.loads(content) if int(checksum, 16) == zlib.crc32(content) else None
        if fields and fields.get("format", FORMAT_VERSION) > FORMAT_VERSION:
            raise StorageError("This project was saved by a newer VocoLoco. Update this one to open it.")
        if fields and "format" not in fields:
            yield fields


def to_json(value: object) -> str:
    """Dataclasses too. Not by msgspec, which refuses NumPy's floats and spells some numbers differently."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=vars)


def _record(value: object) -> bytes:
    content = to_json(value).encode()
    return b"%08x %b\n" % (zlib.crc32(content), content)
