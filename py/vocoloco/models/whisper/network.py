"""Whisper's encoder, and its decoder, whose rows may be a prompt's tokens or the latest one of many windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.ops import few_rows
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.types.arrays import Ints
from vocoloco.weights.loaded import Weights

_MEDIAN_TAPS = 7
# Attention weights are so small that a norm's epsilon would swamp their variance.
_WEIGHT_GAIN = 1e6


@dataclass(frozen=True)
class Config:
    width: int
    mel_bins: int
    audio_positions: int
    text_positions: int
    vocabulary: int
    encoder_layers: int
    decoder_layers: int
    encoder_head_size: int
    decoder_head_size: int

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Config":
        return Config(
            width=fields["d_model"],
            mel_bins=fields["num_mel_bins"],
            audio_positions=fields["max_source_positions"],
            text_positions=fields["max_target_positions"],
            vocabulary=fields["vocab_size"],
            encoder_layers=fields["encoder_layers"],
            decoder_layers=fields["decoder_layers"],
            encoder_head_size=fields["d_model"] // fields["encoder_attention_heads"],
            decoder_head_size=fields["d_model"] // fields["decoder_attention_heads"],
        )


@dataclass(frozen=True)
class DecoderState:
    """Each window has a slot, which is an equal share of the rows of the first four.

    A step has a row for each cursor, which names a row of a slot. That is data, so a recorded step serves any windows.
    """

    tokens: Tensor  # [slots x text positions, 3]: see ops.append_token
    caches: list[Tensor]  # per layer: [slots x text positions, queries | keys | values]
    audio_queries: list[Tensor]  # per layer: [slots x text positions, width], kept to time the words
    audio: list[Tensor]  # per layer: [slots x audio positions, keys | values]
    slots: int
    flags: Tensor  # [1, vocabulary]
    cursors: Tensor
    controls: Tensor  # of ops.TokenControls
    logits: Tensor

    @staticmethod
    def allocate(space: Workspace, config: Config, slots: int, flags: Ints) -> "DecoderState":
        layers, rows = range(config.decoder_layers), slots * config.text_positions
        return DecoderState(
            tokens=space.empty(rows, 3),
            caches=[space.empty(rows, 3 * config.width) for _ in layers],
            audio_queries=[space.empty(rows, config.width) for _ in layers],
            audio=[space.empty(slots * config.audio_positions, 2 * config.width) for _ in layers],
            slots=slots,
            flags=space.upload(flags),
            cursors=space.empty(slots, 3),
            controls=space.empty(slots, len(ops.TokenControls())),
            logits=space.empty(slots, config.vocabulary),
        )

    def rows_of(self, slot: int, x: Tensor) -> Tensor:
        return x.slice_rows(slot * x.rows // self.slots, (slot + 1) * x.rows // self.slots)

    def first_rows(self, count: int) -> "DecoderState":
        return replace(self, cursors=self.cursors.slice_rows(0, count), logits=self.logits.slice_rows(0, count))


def encode(w: Weights, config: Config, mel: Tensor) -> Tensor:
    """[2 x audio positions, mel bins] to [audio positions, width]."""
    w = w / "model.encoder"
    x = ops.conv(mel, w.matrix("conv1"), "gelu")
    x = ops.conv(x, w.matrix("conv2"), "gelu", stride=2, residual=w.tensor("embed_positions.weight"))
    for index in range(config.encoder_layers):
        layer = w / "layers" / index
        y = ops.layer_norm(x, *layer.norm("self_attn_layer_norm"))
        q, k, v = ops.linear(y, layer.matrix("self_attn.qkv")).chunk(3)
        x = ops.linear(ops.attend(q, k, v, config.encoder_head_size), layer.matrix("self_attn.out_proj"), residual=x)
        y = ops.layer_norm(x, *layer.norm("final_layer_norm"))
        y = ops.linear(y, layer.matrix("fc1"), "gelu", feeds_product=True)
        x = ops.linear(y, layer.matrix("fc2"), residual=x)
    return ops.layer_norm(x, *w.norm("layer_norm"))


def cross_attention_memory(w: Weights, encoded: Tensor, memory: Sequence[Tensor]) -> list[Tensor]:
    """Fills each decoder layer's [audio positions, keys | values]."""
    layers = w / "model.decoder.layers"
    return [ops.linear(encoded, layers.matrix(f"{index}.encoder_attn.kv"), out=out) for index, out in enumerate(memory)]


def read_tokens(w: Weights, config: Config, state: DecoderState) -> Tensor:
    """Puts the token at each cursor through the layers, and into the caches: [cursors, width]."""
    w, cursors = w / "model.decoder", state.cursors
    attend = partial(ops.attend_in_slots, head_size=config.decoder_head_size, cursors=cursors, slots=state.slots)
    x = ops.embed(
        state.tokens, w.matrix("embed_tokens"), column=0, positions=w.tensor("embed_positions.weight"), cursors=cursors
    )
    for index, (cache, queries, audio) in enumerate(zip(state.caches, state.audio_queries, state.audio, strict=True)):
        layer = w / "layers" / index
        norm = layer.norm("self_attn_layer_norm")
        q, k, v = few_rows.step(x, layer.matrix("self_attn.qkv"), norm=norm, out=cache, cursors=cursors).chunk(3)
        x = few_rows.step(attend(q, k, v, causal=True), layer.matrix("self_attn.out_proj"), residual=x)

        norm = layer.norm("encoder_attn_layer_norm")
        q = few_rows.step(x, layer.matrix("encoder_attn.q_proj"), norm=norm, out=queries, cursors=cursors)
        k, v = audio.chunk(2)
        x = few_rows.step(attend(q, k, v, causal=False), layer.matrix("encoder_attn.out_proj"), residual=x)

        y = few_rows.step(x, layer.matrix("fc1"), "gelu", norm=layer.norm("final_layer_norm"))
        x = few_rows.step(y, layer.matrix("fc2"), residual=x)
    return x


def step(w: Weights, config: Config, state: DecoderState) -> Tensor:
    """Appends a token after each cursor, and gives the logits that they were chosen from."""
    x = ops.layer_norm(read_tokens(w, config, state), *w.norm("model.decoder.layer_norm"))
    logits = few_rows.step(x, w.matrix("model.decoder.embed_tokens"), out=state.logits)
    ops.append_token(logits, state.flags, state.controls, state.tokens, state.cursors, state.slots)
    return logits


def affinities(
    config: Config, state: DecoderState, slot: int, heads: Sequence[tuple[int, int]], tokens: range, frames: int
) -> Tensor:
    """How much more than the other tokens each one attended to each of the first frames: [tokens, frames].

    `heads` are the (layer, head) pairs that follow the speech. This matches transformers' _extract_token_timestamps.
    """
    size, total = config.decoder_head_size, None
    ones, zeros = (ops.constant(np.full((1, config.audio_positions), value)) for value in (1.0, 0.0))
    for layer, head in heads:
        queries = state.rows_of(slot, state.audio_queries[layer]).slice_rows(tokens.start, tokens.stop)
        q, k = (
            x.slice_channels(head * size, (head + 1) * size) for x in (queries, state.rows_of(slot, state.audio[layer]))
        )
        standard = ops.time_norm(ops.attention_weights(q, k, _WEIGHT_GAIN), ones, zeros)
        smooth = ops.median(standard.slice_channels(0, frames), _MEDIAN_TAPS)
        total = smooth if total is None else ops.add(total, smooth)
    assert total is not None, "there is always a head"
    return total
