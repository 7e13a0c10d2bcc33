"""Runs a `vocoloco` command of whichever commit is installed, and writes what it cost to the file named first.

It counts at wgpu, so it needs to know nothing of that commit.
"""

import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wgpu.backends import wgpu_native

from vocoloco_server.cli import main

# A window's spectrogram, with 80 bins or 128.
_MEL_BYTES = (3000 * 80 * 4, 3000 * 128 * 4)
counts: Counter[str] = Counter()


def count(kind: type, method: str, name: str, applies: Callable[..., bool] = lambda *_: True) -> None:
    plain = getattr(kind, method)

    def counted(*arguments: Any) -> Any:
        counts[name] += applies(*arguments)
        return plain(*arguments)

    setattr(kind, method, counted)


if __name__ == "__main__":
    count(wgpu_native.GPUComputePassEncoder, "dispatch_workgroups", "Dispatches")
    count(wgpu_native.GPUQueue, "read_buffer", "Readbacks")
    count(wgpu_native.GPUQueue, "write_buffer", "Windows encoded", lambda *given: len(given[-1]) in _MEL_BYTES)
    target, started, spent = Path(sys.argv.pop(1)), time.perf_counter(), time.process_time()
    main()
    times = {"Seconds": time.perf_counter() - started, "CPU seconds": time.process_time() - spent}
    # Not getrusage, whose peak starts from that of the parent.
    peaks = re.findall(r"VmHWM:\s*(\d+)", status.read_text()) if (status := Path("/proc/self/status")).exists() else []
    memory = {"Peak memory, MB": int(peaks[0]) / 1000} if peaks else {}
    target.write_text(json.dumps(dict(+counts) | times | memory))
