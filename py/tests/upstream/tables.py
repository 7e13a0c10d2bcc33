"""Lists the tensors of upstream's classes, as a safetensors file orders them."""

import json

import torch

_NAMES = {torch.float32: "F32", torch.float16: "F16", torch.bfloat16: "BF16", torch.int64: "I64"}


def write_table(path, modules_by_file, leave_out=()):
    lines = ["file\tname\tdtype\tshape"]
    for file, module in modules_by_file.items():
        for name, tensor in sorted(module.state_dict().items(), key=lambda item: (-item[1].element_size(), item[0])):
            if name not in leave_out:
                shape = json.dumps(list(tensor.shape), separators=(",", ":"))
                lines.append(f"{file}\t{name}\t{_NAMES[tensor.dtype]}\t{shape}")
    path.write_text("\n".join(lines) + "\n")
