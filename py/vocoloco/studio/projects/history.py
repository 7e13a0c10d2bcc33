"""Undo and redo, for every kind of project. The steps last as long as the project is open."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Generic

from vocoloco.storage.store import Store
from vocoloco.studio.projects.journal import Change, HeadType, Item, Project

_MAX_UNDOS = 200


@dataclass(frozen=True)
class Step(Generic[HeadType, Item]):
    """The opposites of the changes that one edit made, in the order of those."""

    typing: str = ""
    opposites: list[Change[HeadType, Item]] = field(default_factory=list)


class UndoableProject(Project[HeadType, Item]):
    def __init__(self, store: Store, folder: str) -> None:
        super().__init__(store, folder)
        self.undos: list[Step[HeadType, Item]] = []
        self.redos: list[Step[HeadType, Item]] = []

    @asynccontextmanager
    async def step(self, typing: str = "") -> AsyncIterator[None]:
        """Like `editing`, but call `commit` inside it, and all of that is undone as one.

        `typing` names a spell in an editor. Each of its steps replaces the one before, so what it typed on the way,
        such as half a pause marker, leaves no trace.
        """
        async with self.editing():
            if typing and self.undos and self.undos[-1].typing == typing:
                self.redos.append(self._take_back(self.undos))  # which stays only if the typing is cancelled
            self.undos.append(Step(typing))
            try:
                yield
            finally:
                self.undos = [step for step in self.undos[-_MAX_UNDOS:] if step.opposites]
                self.on_change(Change())

    def commit(self, change: Change[HeadType, Item]) -> None:
        """What it drops must be next to each other, and to what it puts."""
        if change.head or change.drop or any(item != self.by_id.get(item.id) for item in change.put):
            self.undos[-1].opposites.append(self._saved(change))
            self.redos.clear()

    def typed_after(self, item_id: int, typing: str) -> list[Item]:
        """What that spell has divided off an item. There is some only if its step was lost, as in a reload."""
        return [item for item in self if item.typing == typing and item.id != item_id] if typing else []

    async def undo(self) -> int | None:
        """Gives the id of the first item that it changed."""
        return await self._move(self.undos, self.redos)

    async def redo(self) -> int | None:
        return await self._move(self.redos, self.undos)

    def revived(self, change: Change[HeadType, Item]) -> Change[HeadType, Item]:
        """An earlier state, with whatever has been added since that is no edit."""
        return change

    async def _move(self, source: list[Step[HeadType, Item]], target: list[Step[HeadType, Item]]) -> int | None:
        async with self.editing():
            if not source:
                return None
            touched = [item.id for change in source[-1].opposites for item in change.put]
            target.append(self._take_back(source))
            self.on_change(Change())
            return next((item_id for item_id in touched if item_id in self.by_id), None)

    def _take_back(self, steps: list[Step[HeadType, Item]]) -> Step[HeadType, Item]:
        opposites = [self._saved(self.revived(change)) for change in reversed(steps[-1].opposites)]
        steps.pop()
        return Step("", opposites)

    def _saved(self, change: Change[HeadType, Item]) -> Change[HeadType, Item]:
        """Saves a change, and gives its opposite."""
        touched = {item.id for item in change.put} | set(change.drop)
        before = [item for item in self if item.id in touched]
        added = [item.id for item in change.put if item.id not in self.by_id]
        opposite = Change(change.head and self.head, before, added, self.before(before[0].id) if before else None)
        self.save(change)
        return opposite
