"""One folder per model: its network, its sampler and its checkpoint mapping. Internal but for `Voice`."""

from importlib import import_module

from vocoloco.models.base import Model
from vocoloco.weights.catalogue import CATALOGUE

# The folder of each family's code. A checkpoint's config.json names its family.
FAMILIES = {entry.family: entry.code or entry.family for entry in CATALOGUE.values()}


def model_class(family: str) -> type[Model]:
    found: type[Model] = import_module(f"{__name__}.{FAMILIES[family]}.model").MODEL
    return found
