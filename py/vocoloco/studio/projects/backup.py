"""A project as one ZIP file, which opens again in any copy of the studio (docs/reference/formats.md)."""

import asyncio
import zipfile
from typing import IO, Any, BinaryIO

import msgspec

from vocoloco.storage.store import require_room
from vocoloco.studio.projects.files import as_stream
from vocoloco.studio.projects.journal import AUDIO, FORMAT_VERSION, opened, to_json
from vocoloco.studio.projects.store import AnyProject, ProjectStore, project_type
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore
from vocoloco.types.voice import UNREADABLE

SUFFIX = ".vocoloco"
_RECORD = "project.json"
_MAX_RECORD_BYTES = 200_000_000
_PIECE_BYTES = 1 << 21


async def write_backup(project: AnyProject, file: BinaryIO, report: OnFraction = ignore) -> None:
    await project.refresh()
    record = to_json({"format": FORMAT_VERSION, "head": project.head, "items": list(project)})
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_RECORD), record, zipfile.ZIP_DEFLATED)
        for name in [*project.attachments(), AUDIO]:
            async with opened(project.store, project.id, name) as source:
                with archive.open(zipfile.ZipInfo(name), "w", force_zip64=name == AUDIO) as target:
                    await copy(as_stream(source), target, source.size(), report if name == AUDIO else ignore)


async def read_backup(projects: ProjectStore, file: BinaryIO, name: str, report: OnFraction = ignore) -> AnyProject:
    """Always a new project, so nothing is overwritten."""
    try:
        with zipfile.ZipFile(file) as archive:
            draft = _draft(projects, archive, name)
            members = [archive.getinfo(member) for member in [*draft.attachments(), AUDIO]]
            await require_room(projects.store, name, sum(member.file_size for member in members))
            draft.require_whole(members[-1].file_size)
            async with projects.new_folder() as folder:
                for member in members:
                    async with opened(projects.store, folder, member.filename) as target:
                        with archive.open(member) as source:
                            await copy(source, as_stream(target), member.file_size, report)
                return await draft.save_as(folder)
    except InputError:
        raise
    except (*UNREADABLE, OSError) as error:
        raise InputError(f"{name} is not a project's backup, or is damaged. Export the project again.") from error


async def copy(source: IO[bytes], target: IO[bytes], size: int, report: OnFraction) -> None:
    for done in range(0, size, _PIECE_BYTES):
        target.write(source.read(min(_PIECE_BYTES, size - done)))
        report(min(1, (done + _PIECE_BYTES) / size))
        await asyncio.sleep(0)


def _draft(projects: ProjectStore, archive: zipfile.ZipFile, name: str) -> AnyProject:
    """The project in memory only, to be checked before anything is written."""
    if archive.getinfo(_RECORD).file_size > _MAX_RECORD_BYTES:
        raise ValueError("its record is too large")
    record = msgspec.json.decode(archive.read(_RECORD))  # which refuses NaN and infinities
    if record["format"] > FORMAT_VERSION:
        raise InputError(f"{name} was saved by a newer VocoLoco. Update this one to open it.")
    kind = project_type(record["head"]["kind"])
    whole: Any = msgspec.convert({"head": record["head"], "put": record["items"]}, kind.change_type)
    return kind.unsaved(projects.store, whole.head, whole.put)
