"""Remembers the tuner's choices, so that a device is tuned once and a seed keeps giving the same speech."""

import json
from collections.abc import Sequence
from contextlib import suppress

from vocoloco.errors import StorageError
from vocoloco.gpu.candidates import Candidate, candidates_for
from vocoloco.gpu.runtime import Gpu
from vocoloco.gpu.tuner import tune, with_choices
from vocoloco.gpu.variants import defaults_for
from vocoloco.weights.origin import digest
from vocoloco.weights.store import Store, read_document, write_document

FORMAT_VERSION = 1
FOLDER = "@tuning"


async def apply_tuning(gpu: Gpu, store: Store) -> list[Candidate]:
    """Tunes, unless this adapter has been tuned among these same candidates. It works without a store too."""
    adapter = gpu.device.adapter
    candidates = candidates_for(adapter)
    name = f"{digest([adapter.name, repr(defaults_for(adapter)), repr(candidates)])}.json"
    choices = None
    with suppress(StorageError):
        choices = parse_choices(await read_document(store, FOLDER, name), candidates)
    if choices is None:
        choices = await tune(gpu, candidates)
        record = {"format": FORMAT_VERSION, "adapter": adapter.name, "choices": list(map(str, choices))}
        with suppress(StorageError):
            await write_document(store, FOLDER, name, json.dumps(record).encode())
    gpu.variants = with_choices(gpu, choices)
    return choices


def parse_choices(stored: bytes | None, candidates: Sequence[Candidate]) -> list[Candidate] | None:
    record = json.loads(stored) if stored else {}
    if record.get("format") != FORMAT_VERSION:
        return None
    return [candidate for candidate in candidates if str(candidate) in record["choices"]]
