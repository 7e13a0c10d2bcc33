"""The package, installed away from the checkout."""

import subprocess
import sys
import venv

import pytest

from support.data import ROOT
from support.server import serving


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_it_serves_speaks_and_transcribes(visit, tmp_path, source):
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, cwd=tmp_path)
    requirement = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    run(programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", requirement, cwd=tmp_path)

    vocoloco = programs / "vocoloco"
    run(vocoloco, "say", "Good morning.", "--seed=1", "-o", "said.wav", cwd=tmp_path)
    assert run(vocoloco, "transcribe", "said.wav", "--model=whisper-tiny", cwd=tmp_path) == "Good morning.\n"
    with serving(program=[vocoloco], cwd=tmp_path) as url, visit(url) as opened:
        assert opened.run("return (await engine.speak('Oh.')).samples.length;") > 2000
