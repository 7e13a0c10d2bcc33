"""The models' official shapes, without their weights."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from vocoloco.models import FAMILIES

Tensors = dict[str, tuple[str, tuple[int, ...]]]


@dataclass(frozen=True)
class Checkpoint:
    family: str
    documents: dict[str, Any]  # JSON, by path
    tensors: dict[str, Tensors]  # by path


@cache
def official(family: str) -> Checkpoint:
    shapes = import_module(f"vocoloco.bench.shapes.{FAMILIES[family]}")
    tensors: dict[str, Tensors] = {}
    for line in Path(str(shapes.__file__)).with_suffix(".tsv").read_text().splitlines():
        if line.startswith("#"):
            _, path, dtype = line.split()
        else:
            pattern, sizes = line.split("\t")
            tensors.setdefault(path, {}).update({name: (dtype, shape) for name, shape in _listed(pattern, sizes)})
    return Checkpoint(family, shapes.DOCUMENTS, tensors)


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
