"""The model files that the server can offer: the Hugging Face cache, and the folders of `--models`.

Every request looks at the disk, so a model pulled meanwhile is served at once.
"""

from pathlib import Path

from vocoloco.hosts.native.folders import folder_origin, model_files, named_folders
from vocoloco.hosts.native.hub import cached_files
from vocoloco.types.errors import CheckpointError
from vocoloco.weights.catalogue import CATALOGUE


def find_file(models_dir: Path | None, model: str, path: str) -> Path | None:
    """A request can only pick from a list of known files. It never builds a path."""
    if folder := named_folders(models_dir).get(model):
        return model_files(folder).get(path)
    return cached_files(CATALOGUE[model]).get(path) if model in CATALOGUE else None


def list_models(models_dir: Path | None) -> dict[str, object]:
    """By model: its files' sizes and, for a folder, its family and fingerprint, or what is wrong with it."""
    models: dict[str, object] = {name: {"files": _sizes(cached_files(entry))} for name, entry in CATALOGUE.items()}
    for name, folder in named_folders(models_dir).items():
        try:
            origin, sizes = folder_origin(name, folder), _sizes(model_files(folder))
            models[name] = {"files": sizes, "family": origin.family, "fingerprint": origin.fingerprint}
        except CheckpointError as error:
            models[name] = {"error": str(error)}
    return models


def _sizes(files: dict[str, Path]) -> dict[str, int]:
    return {path: file.stat().st_size for path, file in files.items()}
