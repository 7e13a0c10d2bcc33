"""Failures, in OpenAI's shape."""

import logging
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from starlette.responses import JSONResponse

from vocoloco.hosts.native.hub import NotPulledError
from vocoloco.studio.voices.library import TakenNameError
from vocoloco.types.errors import CheckpointError, GpuError, InputError, StorageError, VocoLocoError
from vocoloco.types.voice import UnknownVoiceError

log = logging.getLogger("vocoloco")

# Their own messages name the server's files, so those go to the log only.
_FAULTS = {
    GpuError: ("gpu_error", "The server's GPU failed."),
    CheckpointError: ("model_error", "The model's files on the server cannot be used."),
    StorageError: ("storage_error", "The server could not use its disk."),
    OSError: ("storage_error", "The server could not use its disk."),
    Exception: ("internal_error", "The server failed unexpectedly."),
}


@dataclass
class ApiError(VocoLocoError):
    status: int
    code: str
    message: str
    param: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)

    def body(self) -> dict[str, object]:
        kind = "invalid_request_error" if self.status < 500 else "server_error"
        # A message may quote a request, and JSON can hold half a character, which UTF-8 cannot.
        message = self.message.encode(errors="replace").decode()
        return {"error": {"message": message, "type": kind, "param": self.param, "code": self.code}}

    def response(self) -> JSONResponse:
        # OpenAI's clients would repeat a 408, a 409 or a 500 twice.
        retry = {"x-should-retry": "true" if "Retry-After" in self.headers else "false"}
        return JSONResponse(self.body(), self.status, {**self.headers, **retry})


def invalid(param: str | None, message: str) -> ApiError:
    return ApiError(400, "invalid_value", message, param)


@contextmanager
def blaming(param: str) -> Iterator[None]:
    """Names the field that the engine's refusal is about."""
    try:
        yield
    except InputError as error:
        raise explained(error, param) from error


def explained(error: Exception, param: str | None = None) -> ApiError:
    match error:
        case ApiError():
            return error
        case UnknownVoiceError():
            return ApiError(404, "voice_not_found", str(error), param)
        case TakenNameError():
            return ApiError(409, "voice_exists", str(error), param)
        case NotPulledError():
            return ApiError(404, "model_not_found", str(error), "model")
        case InputError():
            return invalid(param, str(error))
    if isinstance(error, VocoLocoError | OSError):
        log.error("%s", error)
    else:  # whose message might quote a user's text
        log.error("%s at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)).rstrip())
    code, message = next(fault for kind, fault in _FAULTS.items() if isinstance(error, kind))
    return ApiError(500, code, f"{message} Its log has the cause.")
