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

    @property
    def key_width(self) -> int:
        return self.key_heads * self.head_size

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
class Rows:
    """Which rows a step computes beside the target's. The others come from memory."""

    prompt: bool
    # All the frames; or 1 while every cell is masked, since all then give the same result; or 0.
    unconditional: int


def embed_prompt(w: Weights, text: Tensor, reference: Tensor) -> Tensor:
    return ops.concat([text, embed_audio(w, reference)], axis=0)


def embed_audio(w: Weights, codes: Tensor) -> Tensor:
    return ops.embed(codes, w.matrix("audio_embeddings"))


def guided_logits(
    w: Weights, config: Config, prompt: Tensor, target: Tensor, guidance: float, rows: Rows, memory: Memory | None
) -> Tensor:
    """From embeddings to logits for the target's frames: [frames, codebooks x audio vocabulary].

    Both guidance branches run as one pass over packed rows:

        prompt, target | target
        - conditional -| unconditional
    """
    frames = target.rows
    parts, segments = [prompt, target] if rows.prompt else [target], [prompt.rows + frames]
    if rows.unconditional:
        parts.append(target.slice_rows(0, rows.unconditional))
        segments.append(rows.unconditional)
    _, hidden = transform(w, config, ops.concat(parts, axis=0), segments, frames + rows.unconditional, memory)

    if guidance:
        unconditional = _unconditional(hidden, frames, memory)
        # The heads are linear and the softmax ignores offsets, so guiding before them is exact, at half the cost.
        hidden = ops.add(hidden.slice_rows(0, frames), unconditional, (1 + guidance, -guidance))
    return ops.linear(hidden, w.matrix("audio_heads"))


def transform(
    w: Weights, config: Config, x: Tensor, segments: list[int], outputs: int, memory: Memory | None = None
) -> tuple[Tensor, Tensor]:
    """The last `outputs` rows after all the layers, without and with the final norm.

    Each segment sees only itself, and counts its positions from 0. With `memory`, x may lack the prompt's rows.
    """
    all_rows, query_width, key_width = sum(segments), config.heads * config.head_size, config.key_width
    positions = np.concatenate([np.arange(length) for length in segments])[-x.rows :]
    rotation = ops.constant(ops.rotation_table(positions, config.head_size, config.rope_theta))
    layers = [w / "llm.layers" / index for index in range(config.layers)]
    norms = [*(layer.tensor("input_layernorm.weight") for layer in layers), w.tensor("llm.norm.weight")]

    y = ops.rms_norm(x, norms[0], config.epsilon)
    for index, layer in enumerate(layers):
        qkv = ops.empty(all_rows, query_width + 2 * key_width)
        computed = ops.linear(y, layer.matrix("self_attn.qkv"), out=qkv.last_rows(x.rows))
        head_norms = layer.tensor("self_attn.q_norm.weight"), layer.tensor("self_attn.k_norm.weight")
        qk, _ = computed.split(query_width + key_width, key_width)
        ops.norm_rope(qk, *head_norms, rotation, query_heads=config.heads, epsilon=config.epsilon)
        q, kv = qkv.split(query_width, 2 * key_width)
        if memory:
            _exchange_prompt(kv, memory.prompt[index], is_computed=x.rows == all_rows)
        if layer is layers[-1]:
            x = x.last_rows(outputs)  # the other rows have given their keys and values, and are done

        k, v = kv.chunk(2)
        y = ops.attend(q.last_rows(x.rows), k, v, config.head_size, segments)
        norm = layer.tensor("post_attention_layernorm.weight")
        x, y = ops.linear_then_norm(y, layer.matrix("self_attn.o_proj"), x, norm, config.epsilon)
        y = ops.linear(y, layer.matrix("mlp.gate_up"), "swiglu")
        x, y = ops.linear_then_norm(y, layer.matrix("mlp.down_proj"), x, norms[index + 1], config.epsilon)
    return x, y


def _exchange_prompt(kv: Tensor, remembered: Tensor, *, is_computed: bool) -> None:
    """Remembers the prompt's keys and values, or else fills them in."""
    own = kv.slice_rows(0, remembered.rows)
    ops.copy(*((own, remembered) if is_computed else (remembered, own)))


def _unconditional(hidden: Tensor, frames: int, memory: Memory | None) -> Tensor:
    """The rows of `hidden` after the target's, or the last that were remembered."""
    if hidden.rows == frames:
        assert memory is not None
        return memory.unconditional
    found = hidden.last_rows(hidden.rows - frames)
    found = found.repeat_row(frames) if found.rows == 1 else found
    return ops.copy(found, memory.unconditional) if memory else found
