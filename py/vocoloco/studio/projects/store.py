"""All the projects in a store."""

import json
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from vocoloco.storage.store import Store, read_document
from vocoloco.studio.narration.project import Narration
from vocoloco.studio.projects.journal import JOURNAL, SUMMARY, opened, read_records
from vocoloco.studio.transcription.project import Transcription
from vocoloco.types.errors import StorageError

AnyProject = Narration | Transcription

# No import or first save takes this long, so a folder without a journal is what a killed one left.
_ABANDONED_SECONDS = 24 * 3600


def project_type(kind: object) -> type[AnyProject]:
    return Transcription if kind == "transcript" else Narration


class ProjectStore:
    def __init__(self, store: Store) -> None:
        self.store = store

    @asynccontextmanager
    async def new_folder(self) -> AsyncIterator[str]:
        """A name that sorts by age. The folder is removed if the block fails."""
        folder = f"{time.time_ns() // 10**6:012x}{secrets.token_hex(4)}"
        try:
            yield folder
        except BaseException:
            await self.store.remove(folder)
            raise

    async def open(self, folder: str) -> AnyProject:
        head = None
        if await self.store.exists(folder, JOURNAL):
            async with opened(self.store, folder, JOURNAL) as journal:
                records = read_records(bytes(journal.read(0, journal.size())))
                head = next((fields["head"] for fields in records if fields["head"]), None)
        if head is None:
            raise StorageError("This project has been deleted, or was never saved. Open another one.")
        project = project_type(head["kind"])(self.store, folder)
        await project.refresh()
        return project

    async def summaries(self) -> list[dict[str, Any]]:
        """The newest first."""
        found = []
        for folder in sorted(await self.store.folders(), reverse=True):
            with suppress(StorageError, ValueError):
                found.append(await self._summary(folder) | {"created": _created(folder)})
        return found

    async def _summary(self, folder: str) -> dict[str, Any]:
        if saved := await read_document(self.store, folder, SUMMARY):
            return dict(json.loads(saved))
        if not await self.store.exists(folder, JOURNAL) and time.time() > _created(folder) + _ABANDONED_SECONDS:
            await self.store.remove(folder)
        return (await self.open(folder)).summary()


def _created(folder: str) -> float:
    return int(folder[:12], 16) / 1000
