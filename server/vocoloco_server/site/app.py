"""Serves the page and model files. Unless it is given the API, it never sees a user's text or audio."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from vocoloco_server.site.build import PAGE, make_build
from vocoloco_server.site.headers import SecurityHeaders
from vocoloco_server.site.model_files import find_file, list_models

# Some systems' own tables lack these or get them wrong, and browsers insist on them.
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".ts": "text/plain",
    ".wasm": "application/wasm",
    ".webmanifest": "application/manifest+json",
}


def create_app(
    models_dir: Path | None = None, allowed_hosts: Sequence[str] = ("*",), api: ASGIApp | None = None
) -> Starlette:
    build = make_build()
    build_tag = f'"{build.folder}"'

    def app_file(request: Request) -> Response:
        path = request.path_params["path"] or PAGE
        if path not in build.files:
            return PlainTextResponse("Not Found", 404)
        if request.headers.get("if-none-match") == build_tag:
            return Response(status_code=304, headers={"ETag": build_tag})
        media_type = _MEDIA_TYPES.get(PurePosixPath(path).suffix) or mimetypes.guess_type(path)[0]
        return Response(build.files[path], media_type=media_type, headers={"ETag": build_tag})

    def listing(_request: Request) -> Response:
        return JSONResponse(list_models(models_dir))

    def model_file(request: Request) -> Response:
        file = find_file(models_dir, request.path_params["model"], request.path_params["path"])
        if file is None:
            return PlainTextResponse("This server does not have that model file. Run: vocoloco pull MODEL", 404)
        return FileResponse(file, media_type="application/octet-stream")

    async def health(_request: Request) -> Response:
        return PlainTextResponse("ok")

    routes = [
        Route("/healthz", health),
        Route("/models.json", listing),
        Route("/models/{model}/{path:path}", model_file),
        Route("/{path:path}", app_file),
    ]
    # The API checks the Host itself, and refuses in its own format.
    files = Mount("", routes=routes, middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=list(allowed_hosts))])
    no_api = PlainTextResponse("This server has no API. Start it with: vocoloco serve --api", 404)
    return Starlette(routes=[Mount("/v1", api or no_api), files], middleware=[Middleware(SecurityHeaders)])
