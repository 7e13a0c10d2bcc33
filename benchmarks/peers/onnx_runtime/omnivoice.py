"""OmniVoice's step as an ONNX graph. It computes the same packed rows as ours, with the same exact savings."""

import numpy as np

from ..workloads import OmniVoiceStep
from .graph import CONTRIB, Graph


def guided_logits(g: Graph, work: OmniVoiceStep) -> str:
    config = g.checkpoint.config
    llm, frames, prompt_rows = config["llm_config"], work.frames, work.rows - work.frames
    epsilon = llm["rms_norm_eps"]

    def add_and_norm(x: str, update: str, norm: str) -> tuple[str, str]:
        return g.add_and_norm("SkipSimplifiedLayerNormalization", x, update, g.weight(norm), epsilon=epsilon)

    ids = work.packed_codes + config["audio_vocab_size"] * np.arange(config["num_audio_codebook"])
    audio = g.op("Gather", g.weight("audio_embeddings.weight"), g.input("codes", ids[None].astype(np.int32)))
    x = g.op("Concat", g.input("text", work.text[None]), g.op("ReduceSum", audio, g.constant([2]), keepdims=0), axis=1)

    layers = [f"llm.layers.{index}" for index in range(work.layers)]
    norms = [*(f"{layer}.input_layernorm.weight" for layer in layers), "llm.norm.weight"]
    y = g.op("SimplifiedLayerNormalization", x, g.weight(norms[0]), epsilon=epsilon)
    for layer, next_norm in zip(layers, norms[1:], strict=True):
        # After the last layer's keys and values, nothing reads the prompt's rows.
        skipped = prompt_rows if layer == layers[-1] else 0
        update = _attention(g, work, f"{layer}.self_attn", y, skipped)
        x = g.rows_from(x, skipped) if skipped else x
        x, y = add_and_norm(x, update, f"{layer}.post_attention_layernorm.weight")
        gate, up = (g.linear(y, f"{layer}.mlp.{name}_proj", bias=False) for name in ("gate", "up"))
        gated = g.op("Mul", g.op("QuickGelu", gate, alpha=1.0, domain=CONTRIB), up)  # at this alpha it is SiLU
        x, y = add_and_norm(x, g.linear(gated, f"{layer}.mlp.down_proj", bias=False), next_norm)

    conditional, unconditional = g.split_rows(y, frames, frames)
    push = g.op("Mul", g.op("Sub", conditional, unconditional), g.constant(work.guidance))
    logits = g.linear(g.op("Add", conditional, push), "audio_heads", bias=False)
    return g.output(logits, (1, frames, config["num_audio_codebook"] * config["audio_vocab_size"]))


def _attention(g: Graph, work: OmniVoiceStep, name: str, y: str, skipped: int) -> str:
    """Attention within each guidance branch, for all but the first `skipped` rows.

    GroupQueryAttention is always causal, and MultiHeadAttention wants a key head for each query head. So the
    query heads are reordered to make those that share a key head look like separate rows, which copies nothing.
    """
    llm = g.checkpoint.config["llm_config"]
    heads, key_heads, head_size = llm["num_attention_heads"], llm["num_key_value_heads"], llm["head_dim"]
    group = heads // key_heads
    order = np.arange(heads * head_size).reshape(key_heads, group, head_size).transpose(1, 0, 2).ravel()

    positions = np.concatenate([np.arange(work.rows), np.arange(work.frames)])
    frequencies = llm["rope_parameters"]["rope_theta"] ** (-np.arange(0, head_size, 2) / head_size)
    angles = positions[:, None] * frequencies

    def norm_and_rotate(x: str, norm: str, count: int, first: int) -> str:
        by_head, gain = g.reshape(x, 1, -1, head_size), g.weight(f"{name}.{norm}.weight")
        normed = g.op("SimplifiedLayerNormalization", by_head, gain, epsilon=llm["rms_norm_eps"])
        rows = g.constant(np.arange(first, len(positions))[None])
        tables = g.constant(np.cos(angles)), g.constant(np.sin(angles))
        return g.op("RotaryEmbedding", g.reshape(normed, 1, -1, count * head_size), rows, *tables, domain=CONTRIB)

    q = g.product(g.rows_from(y, skipped) if skipped else y, g.checkpoint.tensor(f"{name}.q_proj.weight")[order])
    q = g.reshape(norm_and_rotate(q, "q_norm", heads, skipped), 1, -1, key_heads * head_size)
    k = norm_and_rotate(g.linear(y, f"{name}.k_proj", bias=False), "k_norm", key_heads, 0)
    v = g.linear(y, f"{name}.v_proj", bias=False)

    queries = g.split_rows(q, group * (work.rows - skipped), group * work.frames)
    keys, values = (g.split_rows(x, work.rows, work.frames) for x in (k, v))
    branches = [g.attend(*branch, key_heads, head_size) for branch in zip(queries, keys, values, strict=True)]
    mixed = g.reshape(g.op("Concat", *branches, axis=1), 1, -1, heads * head_size)
    return g.product(mixed, g.checkpoint.tensor(f"{name}.o_proj.weight")[:, order])
