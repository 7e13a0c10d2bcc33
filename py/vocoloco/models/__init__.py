"""One folder per model, which declares all that there is to know of it. Internal."""

import json
from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches
from importlib import import_module

from vocoloco.models import defaults
from vocoloco.models.shared.contracts import Model, Services, SpeechDetector, SpeechModel
from vocoloco.models.shared.options import Option
from vocoloco.models.shared.presets import mentions_preset
from vocoloco.types.arrays import Bytes
from vocoloco.types.errors import CheckpointError
from vocoloco.types.voice import UnknownVoiceError
from vocoloco.weights.bundled import bundled_files
from vocoloco.weights.catalogue import CATALOGUE

# The folder of each family's code.
FAMILIES = {entry.family: entry.code or entry.family for entry in CATALOGUE.values()}


def model_class(family: str) -> type[Model]:
    found: type[Model] = import_module(f"{__name__}.{FAMILIES.get(family, family)}.model").MODEL
    return found


def speech_detector(services: Services) -> SpeechDetector:
    """The one that comes with the app."""
    name = defaults.SPEECH_DETECTION
    detector = model_class(name)(bundled_files(name, services.read_asset), services)
    assert isinstance(detector, SpeechDetector)
    return detector


def speech_models() -> dict[str, type[SpeechModel]]:
    """The catalogue's, by name."""
    classes = {name: model_class(entry.family) for name, entry in CATALOGUE.items()}
    return {name: kind for name, kind in classes.items() if issubclass(kind, SpeechModel)}


def model_options() -> dict[str, Option]:
    """The options that only some models have. One that several share has a default only if they agree on it."""
    options: dict[str, Option] = {}
    for option in (option for kind in speech_models().values() for option in kind.options.values()):
        is_agreed = options.get(option.name, option).default == option.default
        options[option.name] = option if is_agreed else replace(option, default=None)
    return options


def model_of_preset(blend: str) -> str | None:
    return next((name for name, kind in speech_models().items() if mentions_preset(blend, kind.presets)), None)


def require_model_of_preset(blend: str, other_names: Collection[str] = ()) -> str:
    """`other_names` are what the user may have meant instead."""
    if model := model_of_preset(blend):
        return model
    names = [*other_names, *(name for kind in speech_models().values() for name in kind.presets)]
    guess = "".join(f"Did you mean {close!r}?" for close in get_close_matches(blend[:60], names, 1))
    advice = guess or "Add it first, or choose one that vocoloco voices presets lists."
    raise UnknownVoiceError(f"There is no voice named {blend[:60]!r}. {advice}")


def folder_family(name: str, paths: Collection[str], config: Bytes | None) -> str:
    """Which kind of model a folder holds, given its config.json if it has one. It may be none of ours."""
    model_type = None
    if config is not None:
        try:
            fields = json.loads(bytes(config))
            model_type = str(fields.get("model_type") or fields["architecture"])
        except (ValueError, KeyError, AttributeError) as error:
            raise CheckpointError(f"The config.json of {name} is not a model's. Download the folder again.") from error
    family = next((family for family in FAMILIES if model_class(family).recognises(model_type, paths)), model_type)
    if family is None:
        raise CheckpointError(
            f"{name} has no config.json, and no model knows its files. Choose a folder with all of the publisher's."
        )
    return family
