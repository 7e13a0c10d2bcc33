"""Keeps a virtual environment in the checkout, for the scripts that need one. Standard library only."""

import hashlib
import os
import subprocess
import sys
import venv
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class Environment:
    def __init__(self, name: str = ".venv") -> None:
        if sys.version_info < (3, 11):  # noqa: UP036 (this is how an older Python finds out)
            sys.exit("VocoLoco needs Python 3.11 or later.")
        self.folder = ROOT / name
        self.programs = self.folder / ("Scripts" if os.name == "nt" else "bin")
        self.python = str(self.programs / "python")
        self.once("created", [], self._create)
        os.environ["PATH"] = f"{self.programs}{os.pathsep}{os.environ['PATH']}"

    def _create(self) -> None:
        """An environment that is already there is adopted, even one made without pip."""
        if not (self.folder / "pyvenv.cfg").is_file():
            venv.create(self.folder, symlinks=os.name == "posix")
        if subprocess.call([self.python, "-m", "ensurepip"], stdout=subprocess.DEVNULL):
            sys.exit("This Python cannot install pip. On Debian or Ubuntu, install python3-venv.")

    def install_project(self, extras: str = "") -> None:
        pins = ["pyproject.toml", "package-lock.json", "scripts/page-wheels.txt", "scripts/vendor.py"]
        self.once(f"project{extras}", pins, lambda: self.install("--editable", f".{extras}"))

    def install(self, *requirements: str) -> None:
        print("Installing", *requirements, flush=True)
        run(self.python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements)

    def once(self, step: str, inputs: Sequence[str], action: Callable[[], None]) -> None:
        """Repeats a step only when its input files change, so that a later start needs no network."""
        stamp = self.folder / f"{step}.stamp"
        wanted = hashlib.sha256(b"".join((ROOT / path).read_bytes() for path in inputs)).hexdigest()
        if not stamp.is_file() or stamp.read_text() != wanted:
            action()
            stamp.write_text(wanted)


def run(*command: str) -> None:
    """Exits if the command fails."""
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)
