"""The models that the page's own site offers, which it lists in models.json."""

import asyncio
import json
from contextlib import closing, suppress
from typing import Any

from vocoloco.storage.store import Store, read_document, write_document
from vocoloco.types.errors import StorageError
from vocoloco.weights.fetch.download import Fetch
from vocoloco.weights.origin import digest

FORMAT_VERSION = 1
_LISTING = "models.json"
# A network that is there but silent, as on a plane, must not hold up a job whose model is stored.
_PATIENCE_SECONDS = 3

Listing = dict[str, dict[str, Any]]


class SiteModels:
    """The last answer is stored, because without it a name would mean another model when the site is gone."""

    def __init__(self, site_url: str, fetch: Fetch, store: Store) -> None:
        self._url = site_url + _LISTING
        self._fetch = fetch
        self._store = store
        self._folder = f"{digest(site_url)}@site"  # several sites may share an origin, and so a store
        self._known: Listing | None = None
        self._stored: Listing | None = None

    async def latest(self) -> Listing:
        if self._known is None:
            self._known = self._stored = await self._recall()
        with suppress(ConnectionError, TimeoutError, ValueError):
            self._known = await asyncio.wait_for(self._ask_site(), None if self._known is None else _PATIENCE_SECONDS)
            if self._known != self._stored:
                await self._remember(self._known)
        return self._known or {}

    async def _ask_site(self) -> Listing:
        with closing(await self._fetch(self._url, "")) as response:
            if response.status != 200:
                raise ConnectionError(f"HTTP {response.status}")
            content = bytearray()
            while piece := await response.read():
                content += piece
        return dict(json.loads(content))

    async def _recall(self) -> Listing | None:
        with suppress(StorageError):
            stored = json.loads(await read_document(self._store, self._folder, _LISTING) or "{}")
            if stored.get("format") == FORMAT_VERSION:
                return dict(stored["models"])
        return None

    async def _remember(self, listing: Listing) -> None:
        content = json.dumps({"format": FORMAT_VERSION, "models": listing}).encode()
        with suppress(StorageError):  # the first download will say what is wrong with the storage
            await write_document(self._store, self._folder, _LISTING, content)
            self._stored = listing
