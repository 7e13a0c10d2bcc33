"""The models' official shapes, without their weights."""

import re
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from vocoloco.models import FAMILIES
from vocoloco.storage.assets import PACKAGE
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.readers.header import header_from_json

Tensors = dict[str, tuple[str, tuple[int, ...]]]


@dataclass(frozen=True)
class Checkpoint:
    family: str
    documents: dict[str, Any]  # JSON, by path
    tensors: dict[str, Tensors]  # by path
    means: dict[str, float] = field(default_factory=dict)  # of the tensors whose values decide how much work is done


@cache
def official(family: str) -> Checkpoint:
    shapes = import_module(f"vocoloco.bench.shapes.{FAMILIES[family]}")
    tensors = _pinned(family) or _tabled(Path(str(shapes.__file__)).with_suffix(".tsv"))
    return Checkpoint(family, shapes.DOCUMENTS, tensors, getattr(shapes, "MEANS", {}))


def _pinned(family: str) -> dict[str, Tensors]:
    """The files whose headers come with the package need no table."""
    entry = next(entry for entry in CATALOGUE.values() if entry.family == family)
    headers = {
        path: header_from_json((PACKAGE / pin.header).read_bytes()) for path, pin in entry.files.items() if pin.header
    }
    return {path: {name: (span.dtype, span.shape) for name, span in header.items()} for path, header in headers.items()}


def _tabled(table: Path) -> dict[str, Tensors]:
    tensors: dict[str, Tensors] = {}
    for line in table.read_text().splitlines():
        if line.startswith("#"):
            _, path, dtype = line.split()
        else:
            pattern, sizes = line.split("\t")
            tensors.setdefault(path, {}).update({name: (dtype, shape) for name, shape in _listed(pattern, sizes)})
    return tensors


def _listed(pattern: str, sizes: str) -> list[tuple[str, tuple[int, ...]]]:
    """A pattern that ends in a star stands for all of another family's file, which it names in place of sizes."""
    if not pattern.endswith("*"):
        return [(name, tuple(map(int, sizes.split()))) for name in _expand(pattern)]
    family, path = sizes.split()
    return [(pattern[:-1] + name, shape) for name, (_, shape) in official(family).tensors[path].items()]


def _expand(pattern: str) -> list[str]:
    """Braces, as a shell expands them: `{0..2}` and `{a,b}`."""
    match = re.search(r"\{(?:(\d+)\.\.(\d+)|(.*?))\}", pattern)
    if match is None:
        return [pattern]
    first, last, listed = match.groups()
    choices = listed.split(",") if listed else range(int(first), int(last) + 1)
    return [name for choice in choices for name in _expand(pattern.replace(match[0], str(choice), 1))]
