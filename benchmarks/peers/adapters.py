"""Checks that ONNX Runtime takes our adapter. It has no call that names one, but Vulkan's loader will tell."""

import os
import re
import subprocess
import sys

import numpy as np

from . import ours
from .contest import ContestError
from .onnx_runtime.session import GpuArray

_PEER = "ONNX Runtime"


def shared_adapter(runtime: str) -> str | None:
    """The name of the GPU that both take. None on systems where WebGPU need not run on Vulkan."""
    if sys.platform != "linux":
        return None
    our_name, their_name = _taken_by(runtime), _taken_by(_PEER)
    if our_name != their_name:
        raise ContestError(f"We took {our_name}, and {_PEER} took {their_name}. Leave one driver in VK_ICD_FILENAMES.")
    return our_name


def _taken_by(who: str) -> str:
    """In a process of its own, since the loader reads its settings once and writes straight to standard error."""
    command, environment = [sys.executable, "-m", __name__, who], os.environ | {"VK_LOADER_DEBUG": "driver"}
    probe = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    names: list[str] = re.findall(r'Using "(.+?)" with driver', probe.stderr)
    if probe.returncode or not names:
        raise ContestError(f"{who} opened no adapter that Vulkan's loader names:\n{probe.stderr[-1000:]}")
    return names[-1]


if __name__ == "__main__":
    if sys.argv[1] == _PEER:
        GpuArray(np.zeros(1, np.float32))
    else:
        with ours.device_on(sys.argv[1]):
            pass
