"""Who may ask. Only headers are read, so a refusal costs nothing."""

import hashlib
import hmac
import ipaddress
import re

from starlette.datastructures import Headers

from vocoloco.types.errors import InputError
from vocoloco_server.api.errors import ApiError


class Guard:
    def __init__(self, address: str, key: str | None) -> None:
        self._is_local = _is_loopback(address)
        if key is None and not self._is_local:
            raise InputError(f"Other machines can reach {address}. Give --api-key, or set VOCOLOCO_API_KEY.")
        if key is not None and not re.fullmatch("[!-~]+", key):
            raise InputError("The API key could not be sent in a header. Give ASCII characters, without spaces.")
        self._key_hash = None if key is None else _hash(key)

    def check(self, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        scheme, _, given = headers.get("authorization", "").partition(" ")
        has_key = hmac.compare_digest(_hash(given.strip()), self._key_hash or b"") and scheme.lower() == "bearer"
        # Another site can point its own name at 127.0.0.1, and the browser then takes this server for that site.
        # It cannot know the key, which is how a container gets in as host.docker.internal.
        if self._is_local and not has_key and not _is_loopback(re.sub(r":\d{1,5}$", "", host).strip("[]")):
            raise ApiError(403, "invalid_host", "Use localhost in this server's URL, or give it a key and send that.")
        # A page can send a form anywhere without asking. Browsers label such requests, and programs do not.
        is_own_origin = headers.get("origin", f"http://{host}").lower() in (f"http://{host}", f"https://{host}")
        if not is_own_origin or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            message = "Pages of other sites may not use this server. Call it from a program."
            raise ApiError(403, "invalid_origin", message)
        if self._key_hash is not None and not has_key:
            message = "The API key is missing or wrong. Send the server's, as: Authorization: Bearer KEY"
            raise ApiError(401, "invalid_api_key", message, headers={"WWW-Authenticate": "Bearer"})


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _hash(key: str) -> bytes:
    """Hashes have one length, so the time to compare them does not give away the key's."""
    return hashlib.sha256(key.encode()).digest()
