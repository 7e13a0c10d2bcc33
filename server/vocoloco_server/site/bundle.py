"""Packs the engine's Python and kernels into the archive that the page's worker unpacks."""

from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from vocoloco.storage.assets import PACKAGE, WEB


def python_bundle(web: Path = WEB) -> bytes:
    sources = [
        path
        for pattern in ("*.py", "*.tsv", "*.json")
        for path in PACKAGE.rglob(pattern)
        if "native" not in path.relative_to(PACKAGE).parts
    ]
    members = {path.relative_to(PACKAGE).as_posix(): path for path in sources}
    assets = [*(web / "wgsl").rglob("*.wgsl"), web / "vendor/wheels.json"]
    members |= {f"web/{path.relative_to(web).as_posix()}": path for path in assets}
    bundle = BytesIO()
    with ZipFile(bundle, "w") as archive:
        for name, path in sorted(members.items()):
            archive.writestr(ZipInfo(f"vocoloco/{name}"), path.read_bytes(), ZIP_DEFLATED)
    return bundle.getvalue()
