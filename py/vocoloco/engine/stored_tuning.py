"""Remembers the tuner's choices, so that a device is tuned once and a seed keeps giving the same speech."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.gpu.runtime.variants import defaults_for
from vocoloco.gpu.tuning.candidates import Candidate, candidates_for
from vocoloco.gpu.tuning.tuner import failed_trials, product_rate, tune, with_choices
from vocoloco.storage.store import Store, read_document, write_document
from vocoloco.types.errors import StorageError
from vocoloco.weights.origin import digest

FORMAT_VERSION = 1
FOLDER = "@tuning"


@dataclass(frozen=True)
class Tuning:
    choices: list[Candidate]
    operations_per_second: float  # of a matrix product


async def apply_tuning(gpu: Gpu, store: Store) -> Tuning:
    """Leaves the GPU with kernels that have just given their known answers. It works without a store too."""
    adapter = gpu.device.adapter
    candidates = candidates_for(adapter)
    name = f"{digest([adapter.name, repr(defaults_for(adapter)), repr(candidates)])}.json"
    with suppress(StorageError):
        if remembered := parse_tuning(await read_document(store, FOLDER, name), candidates):
            gpu.variants = with_choices(gpu, remembered.choices)
            # A new driver can break what once passed.
            if not await failed_trials(gpu):
                return remembered

    choices = await tune(gpu, candidates)
    gpu.variants = with_choices(gpu, choices)
    rate = await product_rate(gpu)
    record = {"format": FORMAT_VERSION, "adapter": adapter.name, "choices": list(map(str, choices)), "flops": rate}
    with suppress(StorageError):
        await write_document(store, FOLDER, name, json.dumps(record).encode())
    return Tuning(choices, rate)


def parse_tuning(stored: bytes | None, candidates: Sequence[Candidate]) -> Tuning | None:
    record = json.loads(stored) if stored else {}
    if record.get("format") != FORMAT_VERSION:
        return None
    return Tuning([candidate for candidate in candidates if str(candidate) in record["choices"]], record["flops"])
