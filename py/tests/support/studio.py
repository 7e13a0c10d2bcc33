"""The studio's projects, made as the page makes them."""

import asyncio
from dataclasses import replace

from vocoloco.hosts.native.store import DiskStore
from vocoloco.studio.narration.casting import Casting
from vocoloco.studio.narration.drafting import Setup, draft_dub, draft_narration
from vocoloco.studio.narration.editor import Editor
from vocoloco.studio.narration.narrator import Narrator
from vocoloco.studio.narration.project import Take
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.projects.store import ProjectStore
from vocoloco.text.documents import pasted_document
from vocoloco.types.audio import to_pcm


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

    def edit(self, project, method, *arguments, **named):
        return asyncio.run(getattr(Editor(self.engine, project), method)(*arguments, **named))

    def reopen(self, project):
        return asyncio.run(self.project_store.open(project.id))

    def _setup(self, cast, setup):
        return Setup({"": Casting()} | (cast or {}), **{"seed": 1} | setup)

    def _saved(self, draft, *arguments):
        async def save():
            async with self.project_store.new_folder() as folder:
                return await (await draft(self.engine, self.project_store.store, *arguments)).save_as(folder)

        return asyncio.run(save())


def long_book(studio, clip, chapters, takes):
    """A rendered narration with so many takes in each chapter, all of which are that one recording."""
    text = "\n\n".join(f"Chapter {number + 1}\n\n" + "The boats came in. " * takes for number in range(chapters))
    project, length = studio.narration(text), len(clip.samples)

    async def fill():
        async with project.audio_file() as file, project.editing():
            file.write(0, to_pcm(clip.samples))
            sound = 0, 0, length, clip.sample_rate, -20, clip.duration
            made = [Take(one.text, one.spoken, project.recipe(""), one.seed, *sound) for one in project]
            project.save(Change(put=[replace(one, takes=(take,)) for one, take in zip(project, made, strict=True)]))

    asyncio.run(fill())
    return project
