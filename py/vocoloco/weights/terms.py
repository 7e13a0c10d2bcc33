"""Licences that a user must see, and accept, before their model is downloaded."""

import json

from vocoloco.storage.store import Store, read_document, write_document
from vocoloco.types.errors import InputError
from vocoloco.weights.catalogue import CATALOGUE, CatalogueEntry

FORMAT_VERSION = 1
_FOLDER = "@terms"


def describe(entry: CatalogueEntry) -> str:
    return f"{entry.name} is under the {entry.licence}: {entry.url(entry.licence_files[0])} {entry.terms}"


async def are_accepted(store: Store, entry: CatalogueEntry) -> bool:
    """Another revision may have other terms, so it asks again."""
    if not entry.terms:
        return True
    record = json.loads(await read_document(store, _FOLDER, f"{entry.name}.json") or "{}")
    return bool(record.get("revision") == entry.revision)


async def accept(store: Store, entry: CatalogueEntry) -> None:
    if entry.terms:
        record = {"format": FORMAT_VERSION, "revision": entry.revision}
        await write_document(store, _FOLDER, f"{entry.name}.json", json.dumps(record).encode())


async def require_accepted(store: Store, entry: CatalogueEntry | None) -> None:
    if entry and not await are_accepted(store, entry):
        raise InputError(
            f"{describe(entry)} Accept these terms first: under Models in the page, or with --accept-licence."
        )


def require_shareable(family: str) -> None:
    """By family, so that a folder of the same files is refused too."""
    for entry in CATALOGUE.values():
        if entry.terms and entry.family == family:
            raise InputError(
                f"The licence of {entry.name} does not let a site pass it on. Leave it out: "
                "visitors who accept its terms can fetch it from its publisher."
            )
