"""The package, installed away from the checkout."""

import subprocess
import sys
import venv
from zipfile import ZipFile

import pytest

from support.data import ROOT
from support.server import serving
from vocoloco.storage.assets import WEB


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_whole_page_and_engine(wheel):
    sources = {f"vocoloco/web/{path.relative_to(WEB).as_posix()}" for path in WEB.rglob("*") if path.is_file()}
    assert sources | {"vocoloco/text/languages/codes.tsv", "vocoloco_server/cli/say.py"} <= set(
        ZipFile(wheel).namelist()
    )
    assert "vocoloco/web/vendor/pyodide/pyodide.asm.wasm" in sources


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_serves_speaks_and_transcribes(visit, wheel, tmp_path, source):
    requirement = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    run(programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", requirement, cwd=tmp_path)

    vocoloco = programs / "vocoloco"
    run(vocoloco, "say", "Good morning.", "--seed=1", "-o", "said.wav", cwd=tmp_path)
    assert run(vocoloco, "transcribe", "said.wav", "--model=whisper-tiny", cwd=tmp_path) == "Good morning.\n"
    with serving(program=[vocoloco], cwd=tmp_path) as url, visit(url) as opened:
        assert opened.run("return (await engine.speak('Oh.')).samples.length;") > 2000
