"""The Device protocol on Dawn, which is Chrome's WebGPU, under Node.

Unlike Chromium, it can use lavapipe, and so has f16 and subgroup matrices without a GPU.
"""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from vocoloco.gpu.runtime.device import Adapter, WaitClock
from vocoloco.types.errors import GpuError, KernelError


@contextmanager
def dawn_device():
    command = ["node", Path(__file__).with_name("dawn-server.js")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node:
        yield DawnDevice(node)


class DawnDevice:
    """Each call is one of web/worker/gpu-bridge.js. dawn-server.js describes the messages."""

    def __init__(self, node):
        self._node = node
        self.waiting = WaitClock()
        self.adapter = Adapter.parse(json.loads(self._call("describe")))

    def create_buffer(self, size):
        return self._call("createBuffer", size)

    def destroy(self, handle):
        self._call("destroy", handle)

    def write(self, buffer, offset, data):
        self._call("write", buffer, offset, blobs=[data])

    async def read(self, buffer, size):
        return self._call("read", buffer, size)

    async def compile(self, source, access):
        return self._call("compile", source, access)

    def create_program(self, commands, params):
        return self._call("createProgram", blobs=[commands, params])

    def submit(self, program, start, stop):
        self._call("submit", program, start, stop)

    async def wait(self, leave):
        with self.waiting:
            self._call("wait", leave)

    def _call(self, method, *arguments, blobs=()):
        header = json.dumps({"method": method, "given": arguments, "sizes": [len(blob) for blob in blobs]}).encode()
        self._node.stdin.writelines([len(header).to_bytes(4, "little"), header, *blobs])
        self._node.stdin.flush()
        reply = json.loads(self._node.stdout.readline() or '{"error": "Node stopped"}')
        if "error" in reply:
            raise (KernelError if method == "compile" else GpuError)(f"Dawn failed ({reply['error']}).")
        return self._node.stdout.read(reply["size"]) if "size" in reply else reply.get("result")
