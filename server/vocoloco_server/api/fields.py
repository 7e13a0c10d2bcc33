"""A request's fields, from JSON or from a form."""

import json
from collections.abc import AsyncGenerator, Collection, Mapping
from typing import Any, BinaryIO

from starlette.datastructures import Headers, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from vocoloco_server.api.errors import ApiError, invalid

# 4,096 characters of input and as many of instructions, each written as a pair of \uXXXX.
MAX_JSON_BYTES = 100_000
MAX_UPLOAD_BYTES = 100_000_000
_MAX_FORM_FIELDS = 32
_MAX_NAME_CHARACTERS = 200


class Fields:
    """A field that is null or empty counts as left out. One that is not `known` is refused, and not ignored."""

    def __init__(self, values: Mapping[str, Any], known: Collection[str]) -> None:
        self._values = {name: value for name, value in values.items() if value not in (None, "")}
        if unknown := self._values.keys() - set(known):
            name = min(unknown)[:60].encode(errors="replace").decode()
            message = f"This server does not support {name!r}. It takes: {', '.join(known)}."
            raise ApiError(400, "unknown_parameter", message, name)

    def get(self, name: str) -> Any:
        return self._values.get(name)

    def require(self, *names: str) -> None:
        for name in names:
            if name not in self._values:
                raise ApiError(400, "missing_required_parameter", f"The field {name!r} is missing or empty.", name)

    def text(self, name: str, max_characters: int = _MAX_NAME_CHARACTERS) -> str:
        value = self._values.get(name, "")
        if not isinstance(value, str):
            raise invalid(name, f"The field {name!r} is not text. Give a string.")
        if len(value) > max_characters:
            raise invalid(name, f"The field {name!r} has {len(value):,} characters. Give at most {max_characters:,}.")
        if any("\ud800" <= character <= "\udfff" for character in value):
            raise invalid(name, f"The field {name!r} has half of a character. Send valid Unicode.")
        return value

    def choice(self, name: str, choices: Collection[str], default: str) -> str:
        value = self.text(name) or default
        if value not in choices:
            raise invalid(name, f"This server has no {name} {value!r}. Choose from: {', '.join(choices)}.")
        return value

    def file(self, name: str) -> BinaryIO:
        upload = self._values.get(name)
        if not isinstance(upload, UploadFile):
            raise invalid(name, f"The field {name!r} is not a file. Upload the recording itself, with a file name.")
        return upload.file


async def read_json(body: AsyncGenerator[bytes, None]) -> dict[str, Any]:
    content = b"".join([piece async for piece in body])
    try:
        values = json.loads(content)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise ApiError(400, "invalid_body", "The body is not a JSON object. Send one, in UTF-8.")
    return values


async def read_form(headers: Headers, body: AsyncGenerator[bytes, None]) -> dict[str, Any]:
    """A large file goes to the disk. The values of `name[]` become a list under `name`."""
    if not headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise ApiError(400, "invalid_body", "The body is not a form. Send it as multipart/form-data.")
    parser = MultiPartParser(headers, body, max_files=1, max_fields=_MAX_FORM_FIELDS, max_part_size=MAX_JSON_BYTES)
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise ApiError(400, "invalid_body", f"The form cannot be read. {error}") from error
    return {name.removesuffix("[]"): form.getlist(name) if name.endswith("[]") else form[name] for name in form}
