"""Sets up what the checks need, then runs the linters, the type checkers and the tests.

    --slow    also the slow checks
    --gpu     on a hardware GPU, natively and in Chromium

Other arguments go to pytest.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from environment import Environment, find_chromium, run

_HAS_ADAPTER = "import wgpu; exit(all(a.info['backend_type'] == 'OpenGL' for a in wgpu.gpu.enumerate_adapters_sync()))"
_SWIFTSHADER = "vk_swiftshader_icd.json"


def lend_software_adapter(environment: Environment, chromium: str) -> None:
    """Where wgpu finds no driver, it can use the one inside Chromium."""
    if subprocess.run([environment.python, "-c", _HAS_ADAPTER], capture_output=True, check=False).returncode:
        for folder in (Path(chromium).resolve().parent, Path("/usr/lib/chromium")):
            if (folder / _SWIFTSHADER).is_file():
                os.environ.setdefault("VK_ICD_FILENAMES", str(folder / _SWIFTSHADER))


def main() -> None:
    environment = Environment()
    environment.install_project("[dev]")
    environment.install_modules()
    npx = shutil.which("npx") or "npx"
    chromium = os.environ["CHROMIUM"] = find_chromium(environment)
    lend_software_adapter(environment, chromium)

    run("ruff", "format", "--check", "--quiet")
    run("ruff", "check")
    run("mypy")
    run("lint-imports", "--no-logo")
    run(npx, "biome", "ci", "--error-on-warnings")
    run(npx, "tsc")
    # Starting Python in a page and compiling kernels each keep one core busy, so two files run at a time.
    # py/tests/support/schedule.py groups and orders them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or its idle threads spin, and take the other's core
    spread = ("--numprocesses=2", "--dist=loadgroup", "--no-loadscope-reorder")
    run(environment.python, "-m", "pytest", *spread, *sys.argv[1:])


if __name__ == "__main__":
    main()
