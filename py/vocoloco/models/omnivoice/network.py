"""OmniVoice's backbone: Qwen3 layers without a causal mask, and a head for each codebook."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.tensor import Tensor
from vocoloco.weights.resident import Weights


@dataclass(frozen=True)
class Config:
    layers: int
    heads: int
    key_heads: int
    head_size: int
    epsilon: float
    rope_theta: float
    text_vocabulary: int
    codebooks: int
    audio_vocabulary: int
    mask_id: int

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Config":
        llm = fields["llm_config"]
        return Config(
            layers=llm["num_hidden_layers"],
            heads=llm["num_attention_heads"],
            key_heads=llm["num_key_value_heads"],
            head_size=llm["head_dim"],
            epsilon=llm["rms_norm_eps"],
            rope_theta=(llm.get("rope_parameters") or llm)["rope_theta"],
            text_vocabulary=llm["vocab_size"],
            codebooks=fields["num_audio_codebook"],
            audio_vocabulary=fields["audio_vocab_size"],
            mask_id=fields["audio_mask_id"],
        )


@dataclass(frozen=True)
class Memory:
    """What a step leaves behind, so that later ones can skip rows. Reusing it is an approximation."""

    prompt: list[Tensor]  # per layer: [prompt rows, keys | values]
    unconditional: Tensor  # [frames, width]


@dataclass(frozen=True)
class Reuse:
    """Which rows a step takes from memory, rather than computes."""

    prompt: bool = False
    unconditional: bool = False


def guided_logits(
    w: Weights,
    config: Config,
    x: Tensor,
    frames: int,
    guidance: float,
    memory: Memory | None,
    reuse: Reuse,
) -> Tensor:
    """Logits for the target's frames: [frames, codebooks x audio vocabulary].

    Both guidance branches run as one pass over the packed embeddings `x`:

        text, reference, target | target
        ----- conditional ----- | unconditional, absent when `guidance` is 0
    """
    prompt_rows = x.rows - (2 * frames if guidance else frames)
    segments = [prompt_rows + frames, frames] if guidance and not reuse.unconditional else [prompt_rows + frames]
    first = prompt_rows if reuse.prompt else 0
    x = transform(w, config, x.slice_rows(first, sum(segments)), segments, config.layers, memory)
    hidden = final_norm(w, config, x.slice_rows(prompt_rows - first, x.rows))
    if guidance:
        if memory and reuse.unconditional:
            unconditional = memory.unconditional
        else:
            unconditional = ops.copy(hidden.slice_rows(frames, 2 * frames), memory.unconditional if memory else None)
        # The heads are linear and the softmax ignores offsets, so guiding before them is exact, at half the cost.
        hidden = ops.add(hidden.slice_rows(0, frames), unconditional, (1 + guidance, -guidance))
    return ops.linear(hidden, w.matrix("audio_heads"))


def embed(w: Weights, text: Tensor, codes: Tensor) -> Tensor:
    return ops.concat([text, ops.embed(codes, w.matrix("audio_embeddings"))], axis=0)


def transform(
    w: Weights, config: Config, x: Tensor, segments: list[int], layers: int, memory: Memory | None = None
) -> Tensor:
    """The first `layers` layers. Each segment sees only itself, and counts its positions from 0.

    With `memory`, x may lack the prompt's rows.
    """
    positions = np.concatenate([np.arange(length) for length in segments])[-x.rows :]
    rotation = ops.constant(ops.rotation_table(positions, config.head_size, config.rope_theta))
    query_width, key_width = config.heads * config.head_size, config.key_heads * config.head_size
    for index in range(layers):
        layer = w / "llm.layers" / index
        y = ops.rms_norm(x, layer.tensor("input_layernorm.weight"), config.epsilon)
        qk, v = ops.linear(y, layer.matrix("self_attn.qkv")).split(query_width + key_width, key_width)
        norms = layer.tensor("self_attn.q_norm.weight"), layer.tensor("self_attn.k_norm.weight")
        qk = ops.norm_rope(qk, *norms, rotation, query_heads=config.heads, epsilon=config.epsilon)
        q, k = qk.split(query_width, key_width)
        if memory:
            k, v = _with_prompt(k, v, memory.prompt[index], is_skipped=x.rows < sum(segments))
        x = ops.linear(ops.attend(q, k, v, config.head_size, segments), layer.matrix("self_attn.o_proj"), residual=x)

        y = ops.rms_norm(x, layer.tensor("post_attention_layernorm.weight"), config.epsilon)
        x = ops.linear(ops.linear(y, layer.matrix("mlp.gate_up"), "swiglu"), layer.matrix("mlp.down_proj"), residual=x)
    return x


def final_norm(w: Weights, config: Config, x: Tensor) -> Tensor:
    return ops.rms_norm(x, w.tensor("llm.norm.weight"), config.epsilon)


def _with_prompt(k: Tensor, v: Tensor, remembered: Tensor, is_skipped: bool) -> tuple[Tensor, Tensor]:
    """Puts the prompt's remembered keys and values in front, or else remembers the ones just computed."""
    keys, values = remembered.chunk(2)
    if is_skipped:
        return ops.concat([keys, k], axis=0), ops.concat([values, v], axis=0)
    ops.copy(k.slice_rows(0, keys.rows), keys)
    ops.copy(v.slice_rows(0, values.rows), values)
    return k, v
