"""The model files that the server can offer: the Hugging Face cache, and the folders of `--models`."""

from dataclasses import dataclass
from pathlib import Path

from vocoloco.hosts.native.folders import folder_origin, model_files, named_folders
from vocoloco.hosts.native.hub import cached_files
from vocoloco.types.errors import CheckpointError
from vocoloco.weights.catalogue import CATALOGUE


@dataclass(frozen=True)
class ServedFiles:
    """It looks at the disk on every request, so a model pulled meanwhile is served at once."""

    models_dir: Path | None

    def find(self, model: str, path: str) -> Path | None:
        """A request can only pick from a list of known files. It never builds a path."""
        if folder := named_folders(self.models_dir).get(model):
            return model_files(folder).get(path)
        return cached_files(CATALOGUE[model]).get(path) if model in CATALOGUE else None

    def listing(self) -> dict[str, dict[str, object]]:
        """By model: its files' sizes and, for a folder, its family and fingerprint, or what is wrong with it."""
        models: dict[str, dict[str, object]] = {
            name: {"files": _sizes(cached_files(entry))} for name, entry in CATALOGUE.items()
        }
        for name, folder in named_folders(self.models_dir).items():
            try:
                origin = folder_origin(name, folder)
                models[name] = {
                    "files": _sizes(model_files(folder)),
                    "family": origin.family,
                    "fingerprint": origin.fingerprint,
                }
            except CheckpointError as error:
                models[name] = {"error": str(error)}
        return models


def _sizes(files: dict[str, Path]) -> dict[str, int]:
    return {path: file.stat().st_size for path, file in files.items()}
