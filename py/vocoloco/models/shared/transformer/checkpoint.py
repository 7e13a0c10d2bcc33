"""Maps a stack's tensors, under the names that transformers gives them, to those that network.py uses."""

from vocoloco.models.shared.transformer.network import Stack
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.readers.header import MalformedError


def describe(layout: Layout, prefix: str, stack: Stack) -> None:
    norms = ["input_layernorm", "post_attention_layernorm"]
    if stack.has_head_norms:
        norms += ["self_attn.q_norm", "self_attn.k_norm"]
    layout.vector(f"{prefix}.norm.weight")
    for layer in (f"{prefix}.layers.{index}" for index in range(stack.layers)):
        layout.linear(f"{layer}.self_attn.qkv", *(f"{layer}.self_attn.{part}_proj" for part in "qkv"), bias=False)
        layout.linear(f"{layer}.self_attn.o_proj", bias=False)
        layout.gated(f"{layer}.mlp.gate_up", f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj")
        layout.linear(f"{layer}.mlp.down_proj", bias=False)
        layout.vector(*(f"{layer}.{norm}.weight" for norm in norms))


def require_rows(layout: Layout, key: str, rows: int) -> None:
    """The ops check every other shape, but a short embedding would only be read out of bounds."""
    if layout.span(key).shape[0] != rows:
        raise MalformedError(f"does not match its config.json: {key} should have {rows} rows")
