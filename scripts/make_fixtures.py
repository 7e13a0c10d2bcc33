"""Regenerates py/tests/data from the upstream implementations, in an environment of its own with PyTorch.

Arguments name the jobs of py/tests/upstream/__main__.py to run; the default is all.
"""

import os
import sys

from environment import ROOT, Environment, run


def install_upstream(environment: Environment) -> None:
    """PyTorch, transformers and omnivoice. scripts/peers.py times the same versions."""
    environment.install("torch==2.13.0", "transformers==5.27.1", "accelerate", "psutil", "pydub", "soundfile")
    environment.install("audioop-lts; python_version >= '3.13'")
    environment.install("--no-deps", "omnivoice==0.2.1", "torchaudio==2.11.1")
    # They link CUDA, and only the pure-Python resampler is needed.
    for library in environment.folder.glob("lib/*/site-packages/torchaudio/lib/*.so"):
        library.unlink()


def install_other_voices(environment: Environment) -> None:
    """Without their dependencies, which are servers, denoisers and CUDA."""
    environment.install("einops", "pydantic")
    environment.install("--no-deps", "--ignore-requires-python", "voxcpm==2.0.3", "sglang-omni==0.1.9")


if __name__ == "__main__":
    upstream = Environment(".venv-upstream")
    upstream.once("upstream", ["scripts/make_fixtures.py"], lambda: install_upstream(upstream))
    upstream.once("voices", ["scripts/make_fixtures.py"], lambda: install_other_voices(upstream))
    os.environ["PYTHONPATH"] = str(ROOT / "py" / "tests")
    run(upstream.python, "-m", "upstream", *sys.argv[1:])
