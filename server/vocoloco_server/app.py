"""Serves the page and model files. It computes nothing, and never sees a user's text or audio."""

import hashlib
import mimetypes
from collections.abc import Sequence
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vocoloco.assets import WEB
from vocoloco_server.bundle import python_bundle
from vocoloco_server.shelf import ModelShelf

_POLICY = (
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "worker-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "media-src blob:",
    "connect-src 'self' https://huggingface.co https://*.huggingface.co https://*.hf.co",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Always revalidated, so that an upgrade cannot mix old and new files.
    "Cache-Control": "no-cache",
}


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)


def create_app(models_dir: Path | None = None, allowed_hosts: Sequence[str] = ("*",)) -> Starlette:
    # Some systems' own tables get these wrong, and browsers insist on them.
    for suffix, media_type in ((".js", "text/javascript"), (".mjs", "text/javascript"), (".wasm", "application/wasm")):
        mimetypes.add_type(media_type, suffix)
    shelf = ModelShelf(models_dir)
    bundle = python_bundle()
    bundle_tag = f'"{hashlib.sha256(bundle).hexdigest()[:16]}"'

    def python(request: Request) -> Response:
        if request.headers.get("if-none-match") == bundle_tag:
            return Response(status_code=304, headers={"ETag": bundle_tag})
        return Response(bundle, media_type="application/zip", headers={"ETag": bundle_tag})

    def listing(_request: Request) -> Response:
        return JSONResponse(shelf.listing())

    def model_file(request: Request) -> Response:
        file = shelf.find(request.path_params["model"], request.path_params["path"])
        if file is None:
            return PlainTextResponse("This server does not have that model file. Run: vocoloco pull MODEL", 404)
        return FileResponse(file, media_type="application/octet-stream")

    routes = [
        Route("/healthz", lambda _request: PlainTextResponse("ok")),
        Route("/python.zip", python),
        Route("/models.json", listing),
        Route("/models/{model}/{path:path}", model_file),
        Mount("/", StaticFiles(directory=WEB, html=True)),
    ]
    middleware = [Middleware(SecurityHeaders), Middleware(TrustedHostMiddleware, allowed_hosts=list(allowed_hosts))]
    return Starlette(routes=routes, middleware=middleware)
