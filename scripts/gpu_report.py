"""Runs the kernel tests, the tuner, the benchmark, whole jobs and the peers in ten minutes, and writes one report.

Run it once with --set-up where there is a network. After that it needs none.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from environment import ROOT, Environment, run
from peers import set_up

_MODELS = ("piper-ljspeech", "kokoro", "whisper-tiny", "whisper-base")
# transformers asks for the main branch, and for more of its files than we use.
_FETCH_FOR_PEERS = """from huggingface_hub import snapshot_download
for size in ("tiny", "base"):
    snapshot_download(f"openai/whisper-{size}", allow_patterns=["*.json", "*.txt", "*.safetensors"])"""
_BENCH = "bench --only kernels --only kokoro --only omnivoice --only whisper"
_NETWORKS = "-m benchmarks.peers omnivoice whisper-encoder whisper-token codec --runtime dawn"
_JOBS = "-m benchmarks.throughput transcribe speak"
# Each step's program, the seconds that it may take, and its arguments for a GPU and for a trial on a software adapter.
STEPS = {
    "Kernel tests": (
        "tests",
        100,
        "-m pytest -q --slow --gpu py/tests/gpu/test_ops.py",
        "-m pytest -q py/tests/gpu/test_ops.py",
    ),
    "Tuner": ("vocoloco", 20, "doctor", "doctor"),
    "Benchmark": ("vocoloco", 200, f"{_BENCH} --limit 8", "bench --only kernels --limit 0.2"),
    "Whole jobs": (
        "peers",
        130,
        f"{_JOBS} --transcriber whisper-base --voice kokoro",
        f"{_JOBS} --minutes 1 --sentences 4",
    ),
    "Peers": (
        "peers",
        140,
        f"{_NETWORKS} --gpu --runs 3",
        "-m benchmarks.peers codec --runtime dawn --codec-frames 4 --runs 1",
    ),
}


def section(title: str, command: list[str], seconds: int) -> tuple[str, bool]:
    """A step that fails or overruns costs only its own part of the report."""
    started, offline = time.monotonic(), os.environ | {"HF_HUB_OFFLINE": "1"}
    try:
        done = subprocess.run(command, cwd=ROOT, env=offline, capture_output=True, timeout=seconds, check=False)
        passed, output = not done.returncode, done.stdout + done.stderr[-2000:] * bool(done.returncode)
        outcome = f"It {'passed' if passed else 'failed'} in {time.monotonic() - started:.0f} s."
    except subprocess.TimeoutExpired as overrun:
        passed, output, outcome = False, overrun.stdout or b"", f"It was stopped after {seconds} s."
    print(f"{title}: {outcome}", flush=True)
    return f"## {title}\n\n{outcome}\n\n```text\n{output.decode(errors='replace').strip()}\n```\n", passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set-up", action="store_true", help="install and download all that it needs, and stop")
    parser.add_argument("--trial", action="store_true", help="cut the work down, for a software adapter")
    parser.add_argument("-o", "--output", type=Path, default=Path("gpu-report.md"))
    given, tests = parser.parse_args(), Environment()
    tests.install_project("[dev]")
    programs = {"tests": tests.python, "vocoloco": str(shutil.which("vocoloco")), "peers": set_up().python}
    if given.set_up:
        run(programs["vocoloco"], "pull", *_MODELS)
        run(programs["peers"], "-c", _FETCH_FOR_PEERS)
        return
    sections = [
        section(title, [programs[program], *(trial if given.trial else whole).split()], seconds)
        for title, (program, seconds, whole, trial) in STEPS.items()
    ]
    given.output.write_text("\n".join(["# GPU report\n", *(text for text, _ in sections)]), encoding="utf-8")
    sys.exit(not all(passed for _, passed in sections))


if __name__ == "__main__":
    main()
