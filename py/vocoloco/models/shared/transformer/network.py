"""Llama's layer: RMSNorm, grouped-query attention with rotary positions, and SwiGLU. Qwen3 adds a norm on each head.

`transform` runs the layers without a mask. `prefill` runs them causally over a prompt, and `step` over one more row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Protocol

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.ops.common import Activation, Gate
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.tensor import Matrix, Tensor
from vocoloco.weights.loaded import Weights

# Takes a layer's index and its normed input, and attends for that many of the last rows.
_Attention = Callable[[int, Tensor, int], Tensor]


class Products(Protocol):
    """The module `ops`, or `ops.few_rows` for a pass that always has the same few."""

    def linear(
        self,
        x: Tensor,
        matrix: Matrix,
        activation: Activation | Gate = None,
        *,
        out: Tensor | None = None,
        feeds_product: bool = False,
    ) -> Tensor: ...

    def linear_then_norm(
        self, x: Tensor, matrix: Matrix, residual: Tensor, norm_weight: Tensor, epsilon: float
    ) -> tuple[Tensor, Tensor]: ...


def frequencies(head_size: int, theta: float) -> tuple[float, ...]:
    """Radians per position for each rotating pair. They are f32, as in transformers."""
    exponents = np.arange(0, head_size, 2, dtype=np.float32) / np.float32(head_size)
    return tuple((1 / np.float32(theta) ** exponents).tolist())


@dataclass(frozen=True)
class Stack:
    layers: int
    heads: int
    key_heads: int
    head_size: int
    epsilon: float
    frequencies: tuple[float, ...]
    has_head_norms: bool

    @property
    def query_width(self) -> int:
        return self.heads * self.head_size

    @property
    def key_width(self) -> int:
        return self.key_heads * self.head_size

    @staticmethod
    def parse_qwen3(fields: dict[str, Any]) -> "Stack":
        return Stack(
            layers=fields["num_hidden_layers"],
            heads=fields["num_attention_heads"],
            key_heads=fields["num_key_value_heads"],
            head_size=fields["head_dim"],
            epsilon=fields["rms_norm_eps"],
            frequencies=frequencies(fields["head_dim"], (fields.get("rope_parameters") or fields)["rope_theta"]),
            has_head_norms=True,
        )


@dataclass(frozen=True)
class Cache:
    """The position is data, in `cursor`, so one recorded step serves for every row."""

    layers: list[Tensor]  # each [capacity, keys | values]
    rotation: Tensor  # [capacity, head size]
    cursor: Tensor  # [1, 1]

    @staticmethod
    def allocate(space: Workspace, stack: Stack, capacity: int, cursor: Tensor) -> "Cache":
        layers = [space.empty(capacity, 2 * stack.key_width) for _ in range(stack.layers)]
        return Cache(layers, space.upload(ops.rotation_table(np.arange(capacity), stack.frequencies)), cursor)


def transform(
    w: Weights,
    stack: Stack,
    x: Tensor,
    segments: Sequence[int],
    outputs: int,
    memory: Sequence[Tensor] = (),
    products: Products = ops,
    prefixes: Sequence[int] = (),
) -> tuple[Tensor, Tensor]:
    """The last `outputs` rows after all the layers, without and with the final norm.

    Each segment sees all of itself and nothing else, and counts its positions from 0. `prefixes` are the first
    rows of the first segments, and lie together before all the rest. `memory` keeps each layer's keys and values for
    the first rows: it is filled if x has those rows, and stands in for them if not.
    """
    all_rows = sum(prefixes) + sum(segments)
    later = (first + np.arange(length) for length, first in zip_longest(segments, prefixes, fillvalue=0))
    positions = np.concatenate([*map(np.arange, prefixes), *later])[-x.rows :]
    rotation = ops.constant(ops.rotation_table(positions, stack.frequencies))

    def attention(index: int, y: Tensor, queries: int) -> Tensor:
        layer = w / "layers" / index
        qkv = ops.empty(all_rows, stack.query_width + 2 * stack.key_width)
        computed = products.linear(y, layer.matrix("self_attn.qkv"), out=qkv.last_rows(y.rows))
        _rotate(layer, stack, computed.slice_channels(0, stack.query_width + stack.key_width), rotation)
        q, kv = qkv.split(stack.query_width, 2 * stack.key_width)
        if memory:
            first = kv.slice_rows(0, memory[index].rows)
            ops.copy(*((first, memory[index]) if y.rows == all_rows else (memory[index], first)))
        k, v = kv.chunk(2)
        return ops.attend(q.last_rows(queries), k, v, stack.head_size, segments, prefixes=prefixes)

    return _layers(w, stack, x, outputs, attention, products)


def prefill(w: Weights, stack: Stack, x: Tensor, cache: Cache, outputs: int, start: int = 0) -> Tensor:
    """Fills the cache from position `start`, and gives the last `outputs` rows after the final norm."""
    stop = start + x.rows

    def attention(index: int, y: Tensor, queries: int) -> Tensor:
        layer, kv = w / "layers" / index, cache.layers[index]
        qkv = ops.linear(y, layer.matrix("self_attn.qkv"))
        q = _rotate(layer, stack, qkv, cache.rotation.slice_rows(start, stop), kv.slice_rows(start, stop))
        k, v = kv.slice_rows(0, stop).chunk(2)
        return ops.attend(q.last_rows(queries), k, v, stack.head_size, causal=True)

    return _layers(w, stack, x, outputs, attention)[1]


def step(w: Weights, stack: Stack, x: Tensor, cache: Cache) -> Tensor:
    """One row at the cursor, after the final norm. Moving the cursor on is the caller's job."""
    for index, kv in enumerate(cache.layers):
        layer = w / "layers" / index
        qkv = ops.matvec(x, layer.matrix("self_attn.qkv"), rms=(layer.tensor("input_layernorm.weight"), stack.epsilon))
        q = _rotate(layer, stack, qkv, cache.rotation, kv, cache.cursor)
        y = ops.attend_cached(q, kv, stack.head_size, cache.cursor)
        x = ops.matvec(y, layer.matrix("self_attn.o_proj"), residual=x)
        norm = layer.tensor("post_attention_layernorm.weight"), stack.epsilon
        y = ops.matvec(x, layer.matrix("mlp.gate_up"), "swiglu", rms=norm)
        x = ops.matvec(y, layer.matrix("mlp.down_proj"), residual=x)
    return ops.rms_norm(x, w.tensor("norm.weight"), stack.epsilon)


def _layers(
    w: Weights, stack: Stack, x: Tensor, outputs: int, attention: _Attention, products: Products = ops
) -> tuple[Tensor, Tensor]:
    layers = [w / "layers" / index for index in range(stack.layers)]
    norms = [*(layer.tensor("input_layernorm.weight") for layer in layers), w.tensor("norm.weight")]

    y = ops.rms_norm(x, norms[0], stack.epsilon)
    for index, layer in enumerate(layers):
        if layer is layers[-1]:
            x = x.last_rows(outputs)  # the other rows give their keys and values, and are done
        y = attention(index, y, x.rows)
        norm = layer.tensor("post_attention_layernorm.weight")
        x, y = products.linear_then_norm(y, layer.matrix("self_attn.o_proj"), x, norm, stack.epsilon)
        y = products.linear(y, layer.matrix("mlp.gate_up"), "swiglu", feeds_product=True)
        x, y = products.linear_then_norm(y, layer.matrix("mlp.down_proj"), x, norms[index + 1], stack.epsilon)
    return x, y


def _rotate(
    layer: Weights,
    stack: Stack,
    heads: Tensor,
    rotation: Tensor,
    kv: Tensor | None = None,
    cursor: Tensor | None = None,
) -> Tensor:
    norms = None
    if stack.has_head_norms:
        norms = layer.tensor("self_attn.q_norm.weight"), layer.tensor("self_attn.k_norm.weight"), stack.epsilon
    ops.norm_rope(heads, rotation, query_heads=stack.heads, norms=norms, cache=kv, cursor=cursor)
    return heads.slice_channels(0, stack.query_width)
