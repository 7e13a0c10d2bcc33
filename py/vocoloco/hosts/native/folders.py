"""Model folders on this machine, in their publishers' layouts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from vocoloco.models import folder_family
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import CheckpointError, explaining
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.origin import KNOWN_PATHS, OnBytes, Origin, digest, is_model_file


@dataclass(frozen=True)
class DiskSource:
    find: Callable[[str], Path]  # where one of the model's files is
    is_remote: bool = False

    async def size(self, path: str) -> int:
        return self.find(path).stat().st_size

    async def read(self, path: str, start: int, stop: int | None, on_bytes: OnBytes, until: int | None = None) -> Bytes:
        return read_range(self.find(path), start, stop, on_bytes)


def read_range(path: Path, start: int, stop: int | None, on_bytes: OnBytes) -> bytes:
    remedy = "Check the file and its folder."
    with explaining(CheckpointError, f"Could not read {path}", remedy), path.open("rb") as file:
        file.seek(start)
        data = file.read(-1 if stop is None else stop - start)
    on_bytes(len(data))
    return data


def model_files(folder: Path) -> dict[str, Path]:
    """The files that some model would read. Nothing else in a folder is looked at, or served."""
    candidates = {*KNOWN_PATHS, *(path.name for path in folder.glob("*.onnx*"))}
    return {path: folder / path for path in sorted(candidates) if is_model_file(path) and (folder / path).is_file()}


def folder_origin(name: str, folder: Path) -> Origin:
    files = model_files(folder)
    family = folder_family(name, files, files["config.json"].read_bytes() if "config.json" in files else None)
    fingerprint = digest({path: (file.stat().st_size, file.stat().st_mtime_ns) for path, file in files.items()})
    key = f"folder-{digest(str(folder.resolve()))}"
    origin = Origin(name, family, tuple(files), DiskSource(folder.joinpath), key, fingerprint)
    return replace(origin, key=f"{key}-int8") if origin.is_int8 else origin


def named_folders(models_dir: Path | None) -> dict[str, Path]:
    """The folders under a models directory, by name. A catalogued model's may be named after its repository."""
    if models_dir is None:
        return {}
    folders = {path.name: path for path in sorted(models_dir.iterdir()) if path.is_dir() and model_files(path)}
    for entry in CATALOGUE.values():
        if entry.int8_of in folders:
            folders.setdefault(entry.name, folders[entry.int8_of])
        for alias in (entry.repository, entry.repository.partition("/")[2]):
            if entry.name not in folders and model_files(models_dir / alias):
                folders.pop(alias, None)
                folders[entry.name] = models_dir / alias
    return folders
