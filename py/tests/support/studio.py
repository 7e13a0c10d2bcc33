"""The studio's projects, made as the page makes them."""

import asyncio

from vocoloco.hosts.native.store import DiskStore
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.drafting import Setup, draft_dub, draft_narration
from vocoloco.studio.narration.narrator import Narrator
from vocoloco.studio.projects.store import ProjectStore
from vocoloco.text.documents import pasted_document


class Studio:
    def __init__(self, engine, folder):
        self.engine, self.project_store = engine, ProjectStore(DiskStore(folder))

    def narration(self, text, cast=None, **setup):
        return self._saved(draft_narration, pasted_document(text), self._setup(cast, setup))

    def dub(self, cues, cast=None, **setup):
        return self._saved(draft_dub, "Film", cues, self._setup(cast, setup))

    def render(self, project, lines=None):
        asyncio.run(Narrator(self.engine, project).run(lines))
        return project

    def reopen(self, project):
        return asyncio.run(self.project_store.open(project.id))

    def _setup(self, cast, setup):
        return Setup({"": Casting()} | (cast or {}), **{"seed": 1} | setup)

    def _saved(self, draft, *arguments):
        async def save():
            async with self.project_store.new_folder() as folder:
                return await (await draft(self.engine, self.project_store.store, *arguments)).save_as(folder)

        return asyncio.run(save())
