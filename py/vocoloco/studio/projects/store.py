"""All the projects in a store."""

import json
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from vocoloco.storage.store import Store, read_document, write_document
from vocoloco.studio.narration.project import Narration
from vocoloco.studio.projects.journal import JOURNAL, opened, read_records, to_json
from vocoloco.studio.transcription.project import Transcription
from vocoloco.types.errors import StorageError

AnyProject = Narration | Transcription

_SUMMARY = "summary.json"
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
        with suppress(StorageError):  # another tab has its audio open
            await project.mend()
        return project

    async def latest(self, folder: str) -> AnyProject:
        return await self.open(folder)

    async def summaries(self) -> list[dict[str, Any]]:
        """The newest first."""
        found = []
        for folder in sorted(await self.store.folders(), reverse=True):
            with suppress(StorageError, ValueError):
                summary = await self._summary(folder)
                if summary["kind"] != "transcript" or summary["seconds"]:
                    found.append(summary | {"created": _created(folder)})
                elif _is_abandoned(folder):  # a dictation that recorded nothing
                    await self.store.remove(folder)
        return found

    async def _summary(self, folder: str) -> dict[str, Any]:
        """Saved, since a book takes seconds to open, and made again whenever the journal has grown since."""
        if await self.store.exists(folder, JOURNAL):
            saved = dict(json.loads(await read_document(self.store, folder, _SUMMARY) or "{}"))
            async with opened(self.store, folder, JOURNAL) as journal:
                if saved.get("revision") == journal.size():
                    return saved
        elif _is_abandoned(folder):
            await self.store.remove(folder)
        project = await self.latest(folder)
        summary = project.summary() | {"revision": project.revision}
        with suppress(StorageError):  # on a full disk, the list is needed to delete from
            await write_document(self.store, folder, _SUMMARY, to_json(summary).encode())
        return summary


def _is_abandoned(folder: str) -> bool:
    return time.time() > _created(folder) + _ABANDONED_SECONDS


def _created(folder: str) -> float:
    return int(folder[:12], 16) / 1000
