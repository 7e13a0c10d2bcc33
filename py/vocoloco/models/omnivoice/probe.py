"""Compares a few of the backbone's values with those published for the official weights."""

from dataclasses import dataclass, replace

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.omnivoice import network
from vocoloco.models.omnivoice.prompt import prompt_ids
from vocoloco.models.shared.contracts import Diagnosis
from vocoloco.models.shared.transformer.network import transform
from vocoloco.text.tokenizers.bpe import QwenTokenizer
from vocoloco.types.arrays import Floats
from vocoloco.types.progress import OnFraction
from vocoloco.weights.loaded import Weights

# The prompt and the values are those of the f32 test logs of ServeurpersoCom/omnivoice.cpp@4f33af8.
TEXT = "omnivoice.cpp is a minimal C++17 and GGML port of OmniVoice for zero shot multilingual text to speech."
LANGUAGE = "fr"
INSTRUCT = "male, young adult, moderate pitch"
FRAMES = 163
EMBEDDED_IDS = [151669, 151670]


@dataclass(frozen=True)
class Published:
    """`tolerance` is a share of the largest value, and allows for f16 weights."""

    name: str
    values: tuple[float, ...]
    tolerance: float


PUBLISHED = (
    Published("Text embedding 151669", (0.074966, -0.010929, 0.044540, 0.095712), 0.002),
    Published("Text embedding 151670", (-0.032496, -0.045770, -0.006827, 0.006779), 0.002),
    Published("Embedding of a masked frame", (0.005183, 0.004625, 0.009925, 0.009213), 0.02),
    Published("First position after layer 0", (0.143429, 0.028058, -0.176003, -3.210877), 0.01),
    Published("First position after the final norm", (0.33754, 7.7617, 42.8135, 0.16151), 0.02),
    Published("Logits of the first frame", (17.0200, 11.7486, 17.8115, 17.0768), 0.02),
)


def token_ids(tokenizer: QwenTokenizer) -> list[int]:
    return prompt_ids(tokenizer, TEXT, language=LANGUAGE, instruct=INSTRUCT, reference_text=None, raw=True)


async def measure(
    space: Workspace, w: Weights, config: network.Config, text: Floats, frames: int, report: OnFraction
) -> Floats:
    """The first four values of the last four of PUBLISHED, for a prompt's embeddings."""

    def run() -> list[Tensor]:
        masked = np.full((frames, config.codebooks), config.mask_id)
        x = network.embed_prompt(w, ops.constant(text), ops.constant(masked))
        first, _ = transform(w / "llm", replace(config.stack, layers=1), x, [x.rows], x.rows)
        _, final = transform(w / "llm", config.stack, x, [x.rows], x.rows)
        logits = ops.linear(final.slice_rows(len(text), len(text) + 1), w.matrix("audio_heads"))
        return [x.slice_rows(len(text), x.rows), first, final, logits]

    return np.stack([(await space.read(tensor.slice_rows(0, 1)))[0, :4] for tensor in await space.run(run, report)])


def compare(measured: Floats) -> list[Diagnosis]:
    checks = []
    for found, published in zip(measured, PUBLISHED, strict=True):
        passed = np.abs(found - published.values).max() <= published.tolerance * np.abs(published.values).max()
        ours, theirs = (", ".join(f"{value:.4g}" for value in row) for row in (found, published.values))
        checks.append(Diagnosis(published.name, bool(passed), f"{ours} (published: {theirs})"))
    return checks
