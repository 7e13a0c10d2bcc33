"""Times the engine beside ONNX Runtime and PyTorch, in an environment of its own. `--help` lists the options."""

import os
import sys

from environment import ROOT, Environment, find_chromium, run
from make_fixtures import install_upstream

PACKAGES = ("onnxruntime-webgpu==1.27.0", "onnx==1.24.0", "playwright==1.66.1", "safetensors==0.8.0")
TOOLS = ("ctranslate2==4.9.5", "jiwer==4.0.0", "vulkan==1.3.275.1")


def set_up() -> Environment:
    peers = Environment(".venv-peers")
    peers.install_project()
    peers.once("peers", ["scripts/peers.py"], lambda: peers.install(*PACKAGES, *TOOLS))
    # Its plain onnxruntime would overwrite the one for WebGPU.
    peers.once("faster-whisper", ["scripts/peers.py"], lambda: peers.install("--no-deps", "faster-whisper==1.2.1"))
    peers.once("upstream", ["scripts/make_fixtures.py"], lambda: install_upstream(peers))
    peers.install_modules()
    peers.install_modules("benchmarks/peers/web", into=".cache/peers")
    os.environ["CHROMIUM"] = find_chromium(peers)
    os.environ["PYTHONPATH"] = str(ROOT / "py" / "tests")
    return peers


if __name__ == "__main__":
    # Installers print, and `--json` must have the standard output to itself.
    output = os.dup(1)
    os.dup2(2, 1)
    python = set_up().python
    sys.stdout.flush()
    os.dup2(output, 1)
    run(python, "-m", "benchmarks.peers", *sys.argv[1:])
