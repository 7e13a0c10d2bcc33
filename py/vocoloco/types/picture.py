"""A book's cover, in one of the two formats that every player shows."""

from vocoloco.types.errors import InputError

MAX_COVER_BYTES = 10_000_000


def picture_type(content: bytes) -> str | None:
    return {b"\xff\xd8\xff": "image/jpeg", b"\x89PN": "image/png"}.get(content[:3])


def require_cover(content: bytes, name: str) -> bytes:
    if not picture_type(content):
        raise InputError(f"{name} is not a JPEG or PNG picture. Save the cover as one of those.")
    return content
