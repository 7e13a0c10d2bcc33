"""What the page shows about each model before anything is downloaded."""

from vocoloco.engine.async_engine import Host
from vocoloco.models.shared.contracts import Cloner, Model, SpeechModel, Transcriber
from vocoloco.models.shared.speech_request import COMMON_OPTIONS
from vocoloco.weights import terms
from vocoloco.weights.catalogue import CATALOGUE
from vocoloco.weights.fetch.exported import ExportedSource
from vocoloco.weights.origin import Origin


async def describe(model: Model, stored_bytes: int, host: Host) -> dict[str, object]:
    """web/ui/shared/state.js has this as the type ModelInfo."""
    origin = model.files.origin
    named = CATALOGUE.get(origin.name)
    cloning_parts = model.cloning_parts if isinstance(model, Cloner) else ()
    main_bytes, cloning_bytes = await _download_bytes(origin, model.main_parts, cloning_parts)
    return {
        "name": origin.name,
        "title": named.title if named and origin.entry else f"{origin.name} (from a folder)",
        "speaks": isinstance(model, SpeechModel),
        "clones": isinstance(model, Cloner),
        **_speech_facts(type(model) if isinstance(model, SpeechModel) else SpeechModel),
        "translates": isinstance(model, Transcriber) and model.translates(origin.name),
        "languages": sorted(model.languages().items(), key=lambda language: language[1]),
        "licence": named.licence if named else "see the folder",
        "terms": named.terms if named else "",
        "licenceUrl": named and named.url(named.licence_files[0]),
        "isAccepted": origin.entry is None or await terms.are_accepted(host.store, origin.entry),
        "gpuBytes": named.gpu_bytes if named else 0,
        "homepage": named and named.homepage,
        "takesFolder": origin.entry is not None or not origin.source.is_remote,
        "bytes": main_bytes,
        "cloningBytes": cloning_bytes,
        "credit": named and named.credit,
        "operations": named and named.operations,
        "smaller": named and named.smaller,
        "fits": not (host.is_small and named and not named.fits_phone),
        "isInt8": origin.is_int8,
        "storedBytes": stored_bytes,
        "isStored": await model.files.are_stored(model.main_parts),
        "isCloningStored": await model.files.are_stored(cloning_parts),
    }


def _speech_facts(kind: type[SpeechModel]) -> dict[str, object]:
    options = [*kind.options.values(), *([COMMON_OPTIONS["quality"]] if kind.has_qualities else [])]
    return {
        "attributes": dict(kind.attributes),
        "options": [
            {
                "name": one.name,
                "label": one.label,
                "help": one.description,
                "default": one.default,
                "choices": one.choices,
            }
            for one in options
        ],
        "presets": list(kind.presets.values()),
        "tags": kind.tags,
        "tellsTraining": kind.training_hours("en") is not None,
    }


async def _download_bytes(origin: Origin, main: tuple[str, ...], cloning: tuple[str, ...]) -> tuple[int, int]:
    source = origin.source
    if isinstance(source, ExportedSource):
        return source.download_bytes(main, with_documents=True), source.download_bytes(cloning, with_documents=False)
    if origin.entry:
        return origin.entry.download_bytes, origin.entry.cloning_bytes
    whole = sum([await source.size(path) or 0 for path in origin.paths]) if source.is_remote else 0
    return whole, whole
