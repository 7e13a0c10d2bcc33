"""What every kind of project has: listing, opening, following its changes, and backups."""

import asyncio
from functools import partial
from typing import Annotated, Any, TypeVar, cast

from vocoloco.hosts.browser.calls import at_once
from vocoloco.hosts.browser.files import BlobFile, Offer, Scratch
from vocoloco.hosts.browser.job import Events, FileJob, Job
from vocoloco.hosts.browser.views import ProjectChange, Summary, change_view
from vocoloco.storage.store import Store
from vocoloco.studio.projects import backup
from vocoloco.studio.projects.files import as_stream, file_stem
from vocoloco.studio.projects.journal import Change
from vocoloco.studio.projects.store import AnyProject, ProjectStore

Kind = TypeVar("Kind", bound=AnyProject)

_KEPT_OPEN = 4


class OpenProjects(ProjectStore):
    """One object for each project in use, whose changes all go to the page."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.watcher: Job | None = None
        self._open: dict[str, AnyProject] = {}

    async def get(self, project_id: str, kind: type[Kind]) -> Kind:
        project = await self.any(project_id)
        assert isinstance(project, kind), "the page knows each project's kind"
        return project

    async def any(self, project_id: str) -> AnyProject:
        return self.keep(self._open.get(project_id) or await self.open(project_id))

    async def latest(self, folder: str) -> AnyProject:
        project = self._open.get(folder) or await self.open(folder)
        await project.refresh()
        return project

    def keep(self, project: AnyProject) -> AnyProject:
        """One that is dropped from here while it renders goes on reporting, and the journal keeps the two in step."""
        project = self._open.pop(project.id, project)
        project.on_change = partial(self._tell, project)
        self._open = dict([*self._open.items(), (project.id, project)][-_KEPT_OPEN:])
        return project

    async def add(self, draft: AnyProject) -> str:
        async with self.new_folder() as folder:
            return self.keep(await draft.save_as(folder)).id

    async def remove(self, project_id: str) -> None:
        self._open.pop(project_id, None)
        await self.store.remove(project_id)

    def _tell(self, project: AnyProject, change: Change[Any, Any]) -> None:
        if self.watcher:
            self.watcher.reply(event=change_view(project, change))


class ProjectCalls:
    def __init__(self, projects: OpenProjects, scratch: Scratch) -> None:
        self._projects = projects
        self._scratch = scratch

    @at_once
    async def watch_projects(self, job: Annotated[Job, Events(ProjectChange)]) -> None:
        """Never answers. Its events are the changes."""
        self._projects.watcher = job
        await asyncio.Future()

    @at_once
    async def projects(self, _job: Job) -> list[Summary]:
        await self._scratch.tidy()
        return cast(list[Summary], await self._projects.summaries())

    @at_once
    async def open_project(self, _job: Job, project: str) -> ProjectChange:
        opened: Any = await self._projects.any(project)
        await opened.refresh()
        return change_view(opened, Change(opened.head, list(opened)))

    @at_once
    async def refresh_project(self, _job: Job, project: str) -> None:
        await (await self._projects.any(project)).refresh()

    @at_once
    async def undo(self, _job: Job, project: str) -> int | None:
        """Gives the id of the first item that it changed."""
        return await (await self._projects.any(project)).undo()

    @at_once
    async def redo(self, _job: Job, project: str) -> int | None:
        return await (await self._projects.any(project)).redo()

    @at_once
    async def rename_project(self, _job: Job, project: str, title: str) -> None:
        await (await self._projects.any(project)).change_head(title=title.strip())

    @at_once
    async def remove_project(self, _job: Job, project: str) -> None:
        await self._projects.remove(project)
        await self._scratch.tidy(everything=True)  # they may be its exports

    @at_once
    async def export_backup(self, job: Job, project: str) -> list[Offer]:
        opened = await self._projects.any(project)
        offers: list[Offer] = []
        async with self._scratch.download(file_stem(opened.head.title, "Project") + backup.SUFFIX, offers) as file:
            await backup.write_backup(opened, file, job.report_fraction)
        return offers

    @at_once
    async def import_backup(self, job: FileJob) -> str:
        file, name = as_stream(BlobFile(job.attachment)), job.attachment.name
        return self._projects.keep(await backup.read_backup(self._projects, file, name, job.report_fraction)).id
