"""Writes seeded random checkpoints from tables of the upstream classes' tensors, with NumPy alone.

Default initialisation would make parity tests vacuous: codebooks of zeros, norm weights of one.
"""

import json
import zlib
from math import prod

import numpy as np

from .data import read_table

_NUMPY_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8"}
_GAINS = {
    "audio_heads": 3.0,
    "res_unit1.conv2.weight": 0.3,
    "res_unit2.conv2.weight": 0.3,
    "res_unit3.conv2.weight": 0.3,
    "acoustic_decoder.conv2.weight": 0.04,
}


def read_tensor_table(path, file="model.safetensors"):
    return {row["name"]: (row["dtype"], json.loads(row["shape"])) for row in read_table(path) if row["file"] == file}


def normal(name, shape):
    # RandomState, because NumPy promises never to change its stream.
    return np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape)


def draw(name, shape):
    """Values that keep activations near unit size, and are exact in f16."""
    values = normal(name, shape)
    if name.endswith("bias"):
        values *= 0.02
    elif len(shape) == 1 or name.endswith(("alpha", "original0")):
        # Sharp attention is all that makes one masked frame differ from the next.
        values = (1 + 0.2 * values) * (4 if "q_norm" in name else 1)
    elif "audio_embeddings" in name:
        values *= 0.35
    elif name != "llm.embed_tokens.weight":
        fan_in = 2 * shape[0] if "conv_t1" in name else prod(shape[1:])
        values *= next((gain for part, gain in _GAINS.items() if part in name), 1.0) / fan_in**0.5
    return values.astype(np.float16)


def in_int8_steps(matrix):
    """The nearest matrix that int8 holds exactly. So do bf16 and f16."""
    step = 2.0 ** np.ceil(np.log2(np.abs(matrix).max(axis=1, keepdims=True) / 127))
    steps = np.rint(matrix / step)
    steps[np.arange(len(steps)), np.abs(steps).argmax(axis=1)] = 127
    return steps * step


def encoded(values, dtype):
    """As a checkpoint stores them. BF16 is cut, not rounded."""
    if dtype == "BF16":
        values = np.ascontiguousarray(values, "<f4").view("<u4") >> 16
    return np.ascontiguousarray(values, _NUMPY_TYPES[dtype])


def write_safetensors(path, tensors, values_of, metadata=None):
    """Writes one tensor at a time, so that a full-size checkpoint needs little memory."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(safetensors_header(tensors, metadata))
        for name, (dtype, shape) in tensors.items():
            encoded(values_of(name, shape), dtype).tofile(file)


def safetensors_header(tensors, metadata=None, offset=0):
    """With its length in front. The first tensor starts `offset` bytes after it."""
    header = {"__metadata__": metadata} if metadata else {}
    for name, (dtype, shape) in tensors.items():
        size = prod(shape) * np.dtype(_NUMPY_TYPES[dtype]).itemsize
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [offset, offset + size]}
        offset += size
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text
