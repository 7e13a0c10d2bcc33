"""Random VoxCPM checkpoints in the official layout, and the requests that are run on them."""

import hashlib
import io
import json
import lzma
from math import prod

import numpy as np

from .data import DATA
from .pth_files import write_pth
from .random_weights import encoded, in_int8_steps, normal, read_tensor_table, safetensors_header, write_safetensors

FIXTURES = DATA / "voxcpm"
VAE_FILE = "audiovae.pth"
OFFICIAL_TOKENIZER_SHA256 = "63443666e076f48a575030d4861e5bdbf64b71632b48e75d4e867c46dd980aa5"

# Changes from the official config. The stacks of the second all differ, so that none can stand in for another.
SHAPES = {
    "voxcpm-small": dict(
        lm_config=dict(
            hidden_size=64, intermediate_size=96, num_attention_heads=4, num_key_value_heads=2, num_hidden_layers=2
        ),
        encoder_config=dict(hidden_dim=32, ffn_dim=48, num_heads=2, num_layers=1),
        dit_config=dict(hidden_dim=32, ffn_dim=48, num_heads=2, num_layers=2),
        audio_vae_config=dict(encoder_dim=4, decoder_dim=128),
        residual_lm_num_layers=1,
        scalar_quantization_latent_dim=16,
    ),
    "voxcpm-heads64": dict(
        lm_config=dict(
            hidden_size=128, intermediate_size=136, num_attention_heads=2, num_key_value_heads=1, num_hidden_layers=3
        ),
        encoder_config=dict(hidden_dim=64, ffn_dim=72, num_heads=1, num_layers=2),
        dit_config=dict(hidden_dim=192, ffn_dim=200, num_heads=3, num_layers=1),
        audio_vae_config=dict(encoder_dim=8, decoder_dim=256),
        residual_lm_num_layers=2,
        scalar_quantization_latent_dim=20,
    ),
    "voxcpm-official": {},
}

REFERENCE_CLIP, REFERENCE_TEXT = "en-lj-0008", "has never been surpassed"
# For each attempt, the patches at which the stop head is fitted to fire. It is ignored at the first three.
# "Hi" is one token, so 6 patches are too many, and the bound is 16. "Hi." is two.
CASES = {
    "plain": dict(text="Hello  测试一下\nworld.", seed=1, fires=[[1, 2, 6]]),
    "clone": dict(text="Good morning.", seed=2, cloned=True, fires=[[3]]),
    "unguided": dict(text="Hi.", seed=3, steps=25, guidance_scale=1.0, fires=[[4]]),
    "retried": dict(text="Hi", seed=4, steps=3, guidance_scale=3.0, fires=[[], [5], [4]]),
    # Two patches of the reference count towards the six, so every attempt fails, and the last is kept.
    "given_up": dict(text="Oh", seed=5, steps=2, cloned=True, fires=[[4], [3], [3]]),
}
# The official shape is run on few enough steps for a software adapter.
CASES_OF = {
    "voxcpm-small": CASES,
    "voxcpm-heads64": {name: CASES[name] for name in ("plain", "clone")},
    "voxcpm-official": {"clone": CASES["clone"] | dict(steps=3)},
}
# The fixtures keep one waveform sample in this many. It shares no factor with the VAE's strides.
SAMPLE_STEP = 11
# One step of 16-bit audio, in a waveform that peaks near 0.6.
TOLERANCE = 2**-15


def options(shape, case):
    """For `speak`, but for the voice."""
    given = {name: value for name, value in CASES_OF[shape][case].items() if name not in ("cloned", "fires")}
    return given | dict(raw=True, quality="best")


def config(shape):
    fields = json.loads((FIXTURES / "official.config.json").read_text())
    for name, change in SHAPES[shape].items():
        fields[name] = fields[name] | change if isinstance(change, dict) else change
    lm = fields["lm_config"]
    for name in ("short_factor", "long_factor"):
        lm["rope_scaling"][name] = lm["rope_scaling"][name][:: 64 * lm["num_attention_heads"] // lm["hidden_size"]]
    return fields


def tokenizer_json():
    content = lzma.decompress((FIXTURES / "tokenizer.json.xz").read_bytes())
    assert hashlib.sha256(content).hexdigest() == OFFICIAL_TOKENIZER_SHA256
    return content


def tensors(shape, file="model.safetensors"):
    return read_tensor_table(FIXTURES / f"{shape}.tensors.tsv", file)


def expected(shape):
    with np.load(FIXTURES / f"{shape}.expected.npz") as arrays:
        return dict(arrays)


def error_of(samples, shape, case):
    """The largest difference from upstream's waveform."""
    wanted, found = expected(shape)[f"{case}_waveform"], np.asarray(samples[::SAMPLE_STEP])
    return np.abs(found - wanted).max() if found.shape == wanted.shape else np.inf


def build(shape, folder, changes=None):
    """`changes` replaces tensors by name."""
    values_of = _source(shape, changes or {})
    write_safetensors(folder / "model.safetensors", tensors(shape), values_of)
    write_pth(folder / VAE_FILE, tensors(shape, VAE_FILE), values_of)
    return _with_documents(shape, folder)


def build_far(shape, folder, values_of=None):
    """In sparse files, with every tensor past 2^32, and those of the safetensors at odd offsets."""
    values_of, far = values_of or _source(shape, {}), 2**32 + 1
    folder.mkdir(exist_ok=True)
    with _SparseFile(folder / "model.safetensors", "w") as file:
        file.write(safetensors_header(tensors(shape), offset=far))
        file.seek(far, io.SEEK_CUR)
        for name, (dtype, dimensions) in tensors(shape).items():
            values = values_of(name, dimensions)
            if any(values.strides):
                file.write(encoded(values, dtype).tobytes())
            else:  # a broadcast zero
                file.seek(2 * values.size, io.SEEK_CUR)
        file.truncate()
    with _SparseFile(folder / VAE_FILE, "w") as file:
        file.seek(far)
        write_pth(file, tensors(shape, VAE_FILE), values_of)
    return _with_documents(shape, folder)


class _SparseFile(io.FileIO):
    def write(self, data):
        if np.frombuffer(data, np.uint8).any():
            return super().write(data)
        self.seek(len(data), io.SEEK_CUR)
        return len(data)


def _source(shape, changes):
    """A random stop head would fire at once, so the fixtures hold a fitted one."""

    def values_of(name, dimensions):
        if name in changes:
            return changes[name]
        return expected(shape)["stop_head"] if name == "stop_head.weight" else draw(name, dimensions)

    return values_of


def _with_documents(shape, folder):
    (folder / "config.json").write_text(json.dumps(config(shape)))
    (folder / "tokenizer.json").write_bytes(tokenizer_json())
    return folder


def draw(name, dimensions):
    """Values that keep activations near unit size. The backbone's are exact in bf16, f16 and int8."""
    values = normal(name, dimensions)
    if name.endswith("bias"):
        values *= 0.02
    elif len(dimensions) == 1 or name.endswith(("alpha", "weight_g")):
        values = (1 + 0.2 * values) * _gain(name)
    elif len(dimensions) == 2:
        values = in_int8_steps(values if "embed_tokens" in name else values / prod(dimensions[1:]) ** 0.5)
    return values if name.startswith(("encoder", "decoder")) else in_bf16(values)


def in_bf16(values):
    return (encoded(values, "BF16").astype(np.uint32) << 16).view(np.float32)


def _gain(name):
    if name.endswith("block.3.weight_g"):  # a residual unit's output
        return 0.3
    return {"decoder.model.8.weight_g": 0.2, "encoder.block.0.weight_g": 4.0}.get(name, 1.0)
