"""Shows what AMD's compiler makes of the staged kernels, with no GPU, and fails if one misses its target.

docs/develop/benchmarks.md says what this needs, and what it can and cannot show.
"""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import vulkan

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.kernels import Kernel
from vocoloco.gpu.runtime.packing import MatrixShape
from vocoloco.gpu.runtime.recording import Recording
from vocoloco.gpu.runtime.tensor import Buffer, Matrix, Tensor
from vocoloco.gpu.runtime.variants import HARDWARE, Variants
from vocoloco.gpu.tuning.candidates import FOR_HARDWARE
from vocoloco.hosts.native.device import WgpuDevice

# RDNA 2, as in many laptops. Mesa's driver compiles for a family that is not installed.
_AMD = {
    "VK_ICD_FILENAMES": "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json",
    "RADV_FORCE_FAMILY": "vangogh",
    "RADV_DEBUG": "shaders,shaderstats,nocache",
}
_MULTIPLY_ADD = re.compile(r"v_(pk_)?(fma|mac|mad_f|dot)")
_IN_F16 = next(candidate for candidate in FOR_HARDWARE if candidate.name == "f16").applied_to(HARDWARE)


@dataclass(frozen=True)
class Subject:
    op: Callable[[], Tensor]
    target: float  # the least share of multiply-adds
    variants: Variants = HARDWARE

    def kernel(self) -> Kernel:
        recording = Recording(self.variants, lambda values: Tensor.dense(*values.shape))
        recording.collect(self.op)
        return recording.dispatches[0].kernel


def _product(columns: int, inputs: int, taps: int = 1) -> Tensor:
    matrix = Matrix(Buffer(0), MatrixShape(columns, inputs, taps, "f16"))
    return (ops.conv if taps > 1 else ops.linear)(Tensor.dense(640, inputs), matrix)


def _attention(head_size: int) -> Tensor:
    q, k, v = Tensor.dense(640, 3 * 8 * head_size).chunk(3)
    return ops.attend(q, k, v, head_size)


_WIDE = Subject(partial(_product, 4096, 1024), 0.90)
_KOKORO = Subject(partial(_product, 128, 128, 11), 0.75)
SUBJECTS = {
    "GEMM": _WIDE,
    "GEMM, in f16": replace(_WIDE, target=0.77, variants=_IN_F16),
    "GEMM, the narrow tile": Subject(partial(_product, 512, 512), 0.75),
    "Kokoro's convolution": _KOKORO,
    "Kokoro's convolution, in f16": replace(_KOKORO, target=0.70, variants=_IN_F16),
    "Attention, heads of 64": Subject(partial(_attention, 64), 0.70),
    "Attention, heads of 128": Subject(partial(_attention, 128), 0.70),
}


def spirv_of(kernel: Kernel, device: WgpuDevice, dumps: Path) -> bytes:
    """What naga hands to the driver, which lavapipe saves in `dumps`."""
    known = set(dumps.iterdir())
    asyncio.run(device.compile(kernel.source, kernel.access))
    (saved,) = set(dumps.iterdir()) - known
    return saved.read_bytes()


def build_pipeline(spirv: bytes, access: str) -> None:
    """On the first driver. It checks the bounds of buffers, as it must for a browser."""
    application = vulkan.VkApplicationInfo(apiVersion=vulkan.VK_MAKE_VERSION(1, 3, 0))
    instance = vulkan.vkCreateInstance(vulkan.VkInstanceCreateInfo(pApplicationInfo=application), None)
    wanted = vulkan.VkDeviceCreateInfo(
        pQueueCreateInfos=[vulkan.VkDeviceQueueCreateInfo(queueCount=1, pQueuePriorities=[1.0])],
        pEnabledFeatures=vulkan.VkPhysicalDeviceFeatures(robustBufferAccess=True),
    )
    device = vulkan.vkCreateDevice(vulkan.vkEnumeratePhysicalDevices(instance)[0], wanted, None)
    compute = vulkan.VK_SHADER_STAGE_COMPUTE_BIT
    uniform, storage = vulkan.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, vulkan.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
    bindings = [
        vulkan.VkDescriptorSetLayoutBinding(number, uniform if letter == "u" else storage, 1, compute)
        for number, letter in enumerate(access)
    ]
    group = vulkan.vkCreateDescriptorSetLayout(device, vulkan.VkDescriptorSetLayoutCreateInfo(pBindings=bindings), None)
    layout = vulkan.vkCreatePipelineLayout(device, vulkan.VkPipelineLayoutCreateInfo(pSetLayouts=[group]), None)
    code = vulkan.VkShaderModuleCreateInfo(codeSize=len(spirv), pCode=spirv)
    module = vulkan.vkCreateShaderModule(device, code, None)
    stage = vulkan.VkPipelineShaderStageCreateInfo(stage=compute, module=module, pName="main")
    pipeline = vulkan.VkComputePipelineCreateInfo(stage=stage, layout=layout)
    vulkan.vkCreateComputePipelines(device, None, 1, [pipeline], None)


def assembly_of(spirv: bytes, access: str) -> str:
    """From a process of its own, because the loader chooses its drivers once, and the driver prints."""
    command = [sys.executable, __file__, access]
    return subprocess.run(command, input=spirv, env=os.environ | _AMD, capture_output=True, check=True).stderr.decode()


def longest_loop(assembly: str) -> list[str]:
    """Its instructions' names. A loop inside it counts once."""
    names: list[str] = []
    starts, loops = {}, []
    for line in assembly.rpartition("disasm")[2].splitlines():
        if label := re.fullmatch(r"(BB\d+):", line):
            starts[label[1]] = len(names)
        elif line.startswith("\t"):
            name, *operands = line.split()
            names.append(name)
            if "branch" in name and operands[0] in starts:
                loops.append(names[starts[operands[0]] :])
    return max(loops, key=len)


def meets_target(title: str, subject: Subject, device: WgpuDevice, dumps: Path) -> bool:
    kernel = subject.kernel()
    assembly = assembly_of(spirv_of(kernel, device, dumps), kernel.access)
    vector = [name for name in longest_loop(assembly) if name.startswith("v_")]
    useful = sum(bool(_MULTIPLY_ADD.match(name)) for name in vector)
    figures = dict(re.findall(r"^(VGPRs|Spilled VGPRs): (\d+)$", assembly, re.MULTILINE))
    print(
        f"{title:<30} {useful / len(vector):.1%} multiply-adds ({useful} of {len(vector)}; target {subject.target:.0%})"
        f", {figures['VGPRs']} registers, {figures['Spilled VGPRs']} spilled"
    )
    return useful / len(vector) >= subject.target and figures["Spilled VGPRs"] == "0"


def main() -> None:
    with tempfile.TemporaryDirectory() as dumps:
        os.environ.update(MESA_SPIRV_DUMP_PATH=dumps, MESA_SHADER_CACHE_DISABLE="true")
        device = WgpuDevice()
        if "llvmpipe" not in device.adapter.name or not Path(_AMD["VK_ICD_FILENAMES"]).is_file():
            sys.exit("This needs lavapipe 26 in VK_ICD_FILENAMES, and Debian's mesa-vulkan-drivers.")
        verdicts = [meets_target(title, subject, device, Path(dumps)) for title, subject in SUBJECTS.items()]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    if sys.argv[1:]:
        build_pipeline(sys.stdin.buffer.read(), sys.argv[1])
    else:
        main()
