"""A project as one ZIP file, which opens again in any copy of the studio (docs/reference/formats.md)."""

import asyncio
import os
import zipfile
from types import GenericAlias
from typing import IO, BinaryIO, get_args

import msgspec

from vocoloco.storage.store import require_room
from vocoloco.studio.projects.files import as_stream
from vocoloco.studio.projects.journal import AUDIO, FORMAT_VERSION, Head, opened, to_json
from vocoloco.studio.projects.store import AnyProject, ProjectStore, project_type
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore
from vocoloco.types.zip_file import PIECE_BYTES, UNREADABLE, open_zip, read_member

SUFFIX = ".vocoloco"
_RECORD = "project.json"
_MAX_RECORD_BYTES = 200_000_000
_MAX_HEAD_BYTES = 8_000_000
# Sound hardly compresses, so only the text of a long book that has no takes yet grows much.
_MAX_GROWTH_BYTES = 50_000_000


class _Record(msgspec.Struct):
    format: int
    head: msgspec.Raw = msgspec.Raw(b"null")
    items: msgspec.Raw = msgspec.Raw(b"null")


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
        with open_zip(file) as archive:
            _require_modest(archive, file.seek(0, os.SEEK_END), name)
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
    for done in range(0, size, PIECE_BYTES):
        target.write(source.read(min(PIECE_BYTES, size - done)))
        report(min(1, (done + PIECE_BYTES) / size))
        await asyncio.sleep(0)


def _draft(projects: ProjectStore, archive: zipfile.ZipFile, name: str) -> AnyProject:
    """The project in memory only, to be checked before anything is written."""
    # Straight into its types, so that nonsense is refused before it has taken any memory.
    record = msgspec.json.decode(read_member(archive, archive.getinfo(_RECORD)), type=_Record)
    if record.format > FORMAT_VERSION:
        raise InputError(f"{name} was saved by a newer VocoLoco. Update this one to open it.")
    if len(record.head) > _MAX_HEAD_BYTES:
        raise ValueError("its head is too large")
    kind = project_type(msgspec.json.decode(record.head, type=Head).kind)
    head_type, item_type = get_args(kind.change_type)
    items = msgspec.json.decode(record.items, type=GenericAlias(list, item_type))
    return kind.unsaved(projects.store, msgspec.json.decode(record.head, type=head_type), items)


def _require_modest(archive: zipfile.ZipFile, packed_bytes: int, name: str) -> None:
    unpacked_bytes = sum(member.file_size for member in archive.infolist())
    if unpacked_bytes > _MAX_GROWTH_BYTES + 3 * packed_bytes or archive.getinfo(_RECORD).file_size > _MAX_RECORD_BYTES:
        raise InputError(f"{name} unpacks to more than a project's backup may. Export the project again.")
