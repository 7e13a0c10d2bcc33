"""What the page shows about each model before anything is downloaded."""

from collections.abc import Sequence
from typing import Any, TypedDict

from vocoloco.engine.async_engine import Host
from vocoloco.models.shared.contracts import Cloner, Model, SpeakerEmbedder, SpeechModel, Transcriber
from vocoloco.models.shared.presets import Preset
from vocoloco.models.shared.speech_request import COMMON_OPTIONS
from vocoloco.weights import terms
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.fetch.exported import ExportedSource
from vocoloco.weights.origin import Origin


class OptionInfo(TypedDict):
    name: str
    label: str
    help: str
    default: Any
    choices: Sequence[str]


class ModelInfo(TypedDict):
    name: str
    title: str
    speaks: bool
    clones: bool
    transcribes: bool
    tellsSpeakers: bool
    attributes: dict[str, list[str]]
    options: list[OptionInfo]  # those that it has and some other model does not
    presets: list[Preset]  # the best first
    tags: Sequence[str]
    tellsTraining: bool  # whether the hours of training in the language table are its own
    translates: bool
    languages: list[tuple[str, str]]  # codes and names
    licence: str
    terms: str  # what must be accepted before a download
    licenceUrl: str | None
    isAccepted: bool
    gpuBytes: int  # 0 for a small model
    homepage: str | None
    takesFolder: bool  # false where the server has a folder of its own
    bytes: int
    cloningBytes: int
    credit: str | None
    operations: float | None  # for 10 s of speech
    smaller: str | None
    fits: bool  # false for a large model on a phone
    isInt8: bool
    storedBytes: int
    isStored: bool
    isCloningStored: bool


async def describe(model: Model, stored_bytes: int, host: Host) -> ModelInfo:
    origin = model.files.origin
    named = CATALOGUE.get(origin.name)
    speech = type(model) if isinstance(model, SpeechModel) else SpeechModel
    options = [*speech.options.values(), *([COMMON_OPTIONS["quality"]] if speech.has_qualities else [])]
    cloning_parts = model.cloning_parts if isinstance(model, Cloner) else ()
    main_bytes, cloning_bytes = await _download_bytes(origin, model.main_parts, cloning_parts)
    return {
        "name": origin.name,
        "title": named.title if named and origin.entry else f"{origin.name} (from a folder)",
        "speaks": isinstance(model, SpeechModel),
        "clones": isinstance(model, Cloner),
        "transcribes": isinstance(model, Transcriber),
        "tellsSpeakers": isinstance(model, SpeakerEmbedder),
        "attributes": dict(speech.attributes),
        "options": [
            OptionInfo(name=one.name, label=one.label, help=one.description, default=one.default, choices=one.choices)
            for one in options
        ],
        "presets": list(speech.presets.values()),
        "tags": speech.tags,
        "tellsTraining": speech.training_hours("en") is not None,
        "translates": isinstance(model, Transcriber) and model.translates(origin.name),
        "languages": sorted(model.languages().items(), key=lambda language: language[1]),
        "licence": named.licence if named else "see the folder",
        "terms": named.terms if named else "",
        "licenceUrl": named.url(named.licence_files[0]) if named and named.licence_files else None,
        "isAccepted": origin.entry is None or await terms.are_accepted(host.store, origin.entry),
        "gpuBytes": named.gpu_bytes if named else 0,
        "homepage": named.homepage if named else None,
        "takesFolder": origin.entry is not None or not origin.source.is_remote,
        "bytes": main_bytes,
        "cloningBytes": cloning_bytes,
        "credit": named.credit if named else None,
        "operations": named.operations if named else None,
        "smaller": named.smaller if named else None,
        "fits": not (host.is_small and named and not named.fits_phone),
        "isInt8": origin.is_int8,
        "storedBytes": stored_bytes,
        "isStored": await model.files.are_stored(model.main_parts),
        "isCloningStored": await model.files.are_stored(cloning_parts),
    }


async def _download_bytes(origin: Origin, main: tuple[str, ...], cloning: tuple[str, ...]) -> tuple[int, int]:
    source = origin.source
    if isinstance(source, ExportedSource):
        return source.download_bytes(main, with_documents=True), source.download_bytes(cloning, with_documents=False)
    if origin.entry:
        return origin.entry.download_bytes, origin.entry.cloning_bytes
    whole = sum([await source.size(path) or 0 for path in origin.paths]) if source.is_remote else 0
    return whole, whole
