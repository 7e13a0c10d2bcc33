"""Keeps what has arrived of a file that is needed whole, so that a closed tab does not lose it."""

from contextlib import closing

from vocoloco.storage.store import Store, require_room
from vocoloco.types.arrays import Bytes
from vocoloco.weights.origin import OnBytes, Origin, digest

STEP_BYTES = 1 << 20


async def read(store: Store, origin: Origin, path: str, size: int, on_bytes: OnBytes) -> Bytes:
    """The copy is only ever appended to, so its length is the progress. The caller checks and removes it."""
    with closing(await store.open(*_place(origin, path))) as file:
        done = file.size()
        await require_room(store, origin.name, size - done)
        on_bytes(done)
        for start in range(done, size, STEP_BYTES):
            file.write(start, await origin.source.read(path, start, min(start + STEP_BYTES, size), on_bytes, size))
        return file.read(0, size)


async def holds(store: Store, origin: Origin, path: str) -> bool:
    return await store.exists(*_place(origin, path))


async def remove(store: Store, origin: Origin) -> None:
    await store.remove(_place(origin, "")[0])


def _place(origin: Origin, path: str) -> tuple[str, str]:
    return f"{origin.key}@partial", digest([origin.fingerprint, path])
