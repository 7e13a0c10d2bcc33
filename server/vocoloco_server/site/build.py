"""Lays out one build of the app, for the server and for `export` alike.

All code sits in a folder named after its content, and refers only to its neighbours there. A page
therefore cannot mix two builds, whatever a browser or a CDN has cached. Only a few files, which
need lasting addresses, lie outside that folder.
"""

import base64
import hashlib
import json
from dataclasses import dataclass
from fnmatch import fnmatch
from io import BytesIO
from pathlib import Path
from string import Template
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from vocoloco.storage.assets import PACKAGE, WEB
from vocoloco.weights.origin import digest
from vocoloco_server.site.headers import HEADERS, PAGE_POLICY

PAGE = "index.html"
_SERVICE_WORKER = "service-worker.js"
# Saved on their first use. Their names hold their versions, so a saved one serves every build that wants it.
_WHEELS = "vendor/wheels/*"
_LASTING = ("manifest.webmanifest", "icons/*", _WHEELS)
_BYTECODE = "vendor/bytecode.zip"
# The kernels, the bytecode and the index of wheels travel in python.zip, and the rest is for tools.
_NEVER_LOADED = ("wgsl/*", _BYTECODE, "vendor/wheels.json", "*.d.ts", "vendor/stamp.txt", ".*", "*/.*")
# Too large to save on every visit. The engine fetches one when it is first used, and stores it with its model.
_ON_DEMAND = ("*/vendor/voices/*",)


@dataclass(frozen=True)
class Build:
    folder: str
    files: dict[str, bytes]  # by their paths in the site, each after the files that it refers to


def make_build(web: Path = WEB) -> Build:
    found = {file.relative_to(web).as_posix(): file for file in sorted(web.rglob("*")) if file.is_file()}
    sources = {path: file.read_bytes() for path, file in found.items() if not _matches(path, _NEVER_LOADED)}
    sources["python.zip"] = python_bundle(web)
    # The headers count too, because a browser stores them with the files.
    folder = f"build-{digest([HEADERS, {path: _integrity(content) for path, content in sources.items()}])}"

    page, service_worker = Template(sources.pop(PAGE).decode()), sources.pop(_SERVICE_WORKER)
    files = {path if _matches(path, _LASTING) else f"{folder}/{path}": data for path, data in sources.items()}
    hashes = {path: _integrity(content) for path, content in files.items() if not _matches(path, _ON_DEMAND)}
    wheels = {path: hashes.pop(path) for path in files if fnmatch(path, _WHEELS)}
    files["vocoloco.js"] = f'export * from "./{folder}/vocoloco.js";\n'.encode()
    files["vocoloco.d.ts"] = (web / "embedding.d.ts").read_bytes()
    files[PAGE] = page.substitute(build=folder, policy=PAGE_POLICY).encode()
    description = {"folder": folder, "hashes": hashes, "wheels": wheels, "entrances": ["./", "vocoloco.js"]}
    files[_SERVICE_WORKER] = f"const BUILD = {json.dumps(description, indent=2)};\n\n".encode() + service_worker
    return Build(folder, files)


def python_bundle(web: Path = WEB) -> bytes:
    """The engine's Python, its bytecode and the kernels, as the archive that the page's worker unpacks."""
    sources = [path.relative_to(PACKAGE) for pattern in ("*.py", "*.tsv", "*.json") for path in PACKAGE.rglob(pattern)]
    members = {path.as_posix(): PACKAGE / path for path in sources if "native" not in path.parts}
    assets = [*(web / "wgsl").rglob("*.wgsl"), web / "vendor/wheels.json"]
    members |= {f"web/{path.relative_to(web).as_posix()}": path for path in assets}
    bundle = BytesIO((web / _BYTECODE).read_bytes())
    with ZipFile(bundle, "a") as archive:
        for name, path in sorted(members.items()):
            archive.writestr(ZipInfo(f"vocoloco/{name}"), path.read_bytes(), ZIP_DEFLATED)
    return bundle.getvalue()


def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(path, pattern) for pattern in patterns)


def _integrity(content: bytes) -> str:
    """In the form that `fetch` checks."""
    return f"sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}"
