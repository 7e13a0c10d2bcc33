"""What the page shows about each model before anything is downloaded."""

from vocoloco.models.base import Cloner, Model, Speaker
from vocoloco.weights.catalogue import CATALOGUE


async def describe(model: Model) -> dict[str, object]:
    """web/ui/state.js has this as the type ModelInfo."""
    origin = model.files.origin
    named = CATALOGUE.get(origin.name)
    sizes = {path: await origin.source.size(path) or 0 for path in origin.paths} if origin.source.is_remote else {}
    cloning_parts = model.cloning_parts if isinstance(model, Cloner) else ()
    return {
        "name": origin.name,
        "title": named.title if named and origin.entry else f"{origin.name} (from a folder)",
        "speaks": isinstance(model, Speaker),
        "clones": isinstance(model, Cloner),
        "attributes": dict(model.attributes) if isinstance(model, Speaker) else {},
        "languages": sorted(model.languages().items(), key=lambda language: language[1]),
        "licence": named.licence if named else "see the folder",
        "homepage": named and named.homepage,
        "takesFolder": origin.entry is not None or not origin.source.is_remote,
        "bytes": origin.entry.download_bytes if origin.entry else sum(sizes.values()),
        "cloningBytes": origin.entry.cloning_bytes if origin.entry else sum(sizes.values()),
        "isStored": await model.files.are_stored(model.main_parts),
        "isCloningStored": await model.files.are_stored(cloning_parts),
    }
