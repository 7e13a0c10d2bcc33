"""Installs the wheels that only some jobs need, on their first use. scripts/page-wheels.txt says which they are.

Text code is synchronous, so it cannot wait for a download. It imports such a library inside the function that uses it,
the import fails, and the whole call is made again once the wheel is installed. A call must therefore read its text
before it changes anything, or be one that resumes.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import vocoloco_bridge as bridge

from vocoloco.hosts.browser.interop import translated
from vocoloco.storage.assets import WEB
from vocoloco.types.errors import DownloadError

Result = TypeVar("Result")

# For each top-level module, the file names and hashes of the wheels that it needs.
_WHEELS: dict[str, dict[str, str]] = json.loads((WEB / "vendor/wheels.json").read_bytes())
_installing = asyncio.Lock()


async def with_wheels(call: Callable[[], Awaitable[Result]]) -> Result:
    untried = set(_WHEELS)
    while True:
        try:
            return await call()
        except ModuleNotFoundError as error:
            module = str(error.name).partition(".")[0]
            if module not in untried:
                raise
        untried.remove(module)
        async with _installing:
            if not find_spec(module):
                await _install(module)


def save_number_rules() -> None:
    """In the background, so that a stored voice can say a number offline even if it has not yet met one."""
    downloads = (bridge.fetchWheel(*wheel) for wheel in _WHEELS["unicode_rbnf"].items())
    asyncio.gather(*downloads, return_exceptions=True)


async def _install(module: str) -> None:
    with TemporaryDirectory() as folder:
        for name, integrity in _WHEELS[module].items():
            with translated(
                lambda error: DownloadError(
                    f"This needs the library {module}, which is downloaded on its first use, and that failed "
                    f"({error.message}). Go online, update the app if it offers to, and try again."
                )
            ):
                Path(folder, name).write_bytes((await bridge.fetchWheel(name, integrity)).to_bytes())
        import micropip  # noqa: PLC0415 (slow to import)

        # With dependencies, it would ask a package index for them.
        await micropip.install([f"emfs:{wheel}" for wheel in Path(folder).iterdir()], deps=False)
