"""Whisper's encoder, and its decoder: over a prompt at once, and then one token at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import Tensor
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
    """The position is data, in `cursor`, so one recorded step serves for every token."""

    tokens: Tensor  # [text positions, 1]
    scores: Tensor  # [text positions, 2]: see ops.append_token
    cursor: Tensor  # [1, 1]
    controls: Tensor  # a row of ops.TokenControls
    bias: Tensor  # [1, vocabulary], added to the logits
    caches: list[Tensor]  # per layer: [text positions, queries | keys | values]
    audio_queries: list[Tensor]  # per layer: [text positions, width], kept to time the words
    audio: list[Tensor]  # per layer: [audio positions, keys | values]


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
        x = ops.linear(ops.linear(y, layer.matrix("fc1"), "gelu"), layer.matrix("fc2"), residual=x)
    return ops.layer_norm(x, *w.norm("layer_norm"))


def cross_attention_memory(w: Weights, config: Config, encoded: Tensor) -> list[Tensor]:
    layers = (w / "model.decoder.layers" / index for index in range(config.decoder_layers))
    return [ops.linear(encoded, layer.matrix("encoder_attn.kv")) for layer in layers]


def read_prompt(w: Weights, config: Config, state: DecoderState, length: int) -> None:
    """Fills the caches for the first `length` tokens. No logits are needed, so the last layer stops there."""
    w, head_size = w / "model.decoder", config.decoder_head_size
    ids = state.tokens.slice_rows(0, length)
    x = ops.embed(ids, w.matrix("embed_tokens"), positions=w.tensor("embed_positions.weight"))
    for index, (cache, audio) in enumerate(zip(state.caches, state.audio, strict=True)):
        layer = w / "layers" / index
        y = ops.layer_norm(x, *layer.norm("self_attn_layer_norm"))
        q, k, v = ops.linear(y, layer.matrix("self_attn.qkv"), out=cache.slice_rows(0, length)).chunk(3)
        if index == config.decoder_layers - 1:
            return
        x = ops.linear(ops.attend_causally(q, k, v, head_size), layer.matrix("self_attn.out_proj"), residual=x)

        q = ops.linear(ops.layer_norm(x, *layer.norm("encoder_attn_layer_norm")), layer.matrix("encoder_attn.q_proj"))
        k, v = audio.chunk(2)
        x = ops.linear(ops.attend(q, k, v, head_size), layer.matrix("encoder_attn.out_proj"), residual=x)

        y = ops.layer_norm(x, *layer.norm("final_layer_norm"))
        x = ops.linear(ops.linear(y, layer.matrix("fc1"), "gelu"), layer.matrix("fc2"), residual=x)


def next_logits(w: Weights, config: Config, state: DecoderState) -> Tensor:
    """The logits, plus the bias, of the token after the cursor: [1, vocabulary]."""
    w = w / "model.decoder"
    table, head_size, cursor = w.matrix("embed_tokens"), config.decoder_head_size, state.cursor
    x = ops.embed(state.tokens, table, positions=w.tensor("embed_positions.weight"), cursor=cursor)
    for index, (cache, queries, audio) in enumerate(zip(state.caches, state.audio_queries, state.audio, strict=True)):
        layer = w / "layers" / index
        norm = layer.norm("self_attn_layer_norm")
        q, k, v = ops.matvec(x, layer.matrix("self_attn.qkv"), norm=norm, into=(cache, cursor)).chunk(3)
        y = ops.attend_one(q, k, v, head_size, cursor, causal=True)
        x = ops.matvec(y, layer.matrix("self_attn.out_proj"), residual=x)

        norm = layer.norm("encoder_attn_layer_norm")
        q = ops.matvec(x, layer.matrix("encoder_attn.q_proj"), norm=norm, into=(queries, cursor))
        k, v = audio.chunk(2)
        y = ops.attend_one(q, k, v, head_size, cursor, causal=False)
        x = ops.matvec(y, layer.matrix("encoder_attn.out_proj"), residual=x)

        y = ops.matvec(x, layer.matrix("fc1"), "gelu", norm=layer.norm("final_layer_norm"))
        x = ops.matvec(y, layer.matrix("fc2"), residual=x)
    return ops.matvec(ops.layer_norm(x, *w.norm("layer_norm")), table, residual=state.bias)


def step(w: Weights, config: Config, state: DecoderState) -> Tensor:
    """Appends a token, and gives the logits that it was chosen from."""
    logits = next_logits(w, config, state)
    ops.append_token(logits, state.controls, state.tokens, state.scores, state.cursor)
    return logits


def affinities(
    config: Config, state: DecoderState, heads: Sequence[tuple[int, int]], tokens: range, frames: int
) -> Tensor:
    """How much more than the other tokens each one attended to each of the first frames: [tokens, frames].

    `heads` are the (layer, head) pairs that follow the speech. This matches transformers' _extract_token_timestamps.
    """
    size, total = config.decoder_head_size, None
    ones, zeros = (ops.constant(np.full((1, config.audio_positions), value)) for value in (1.0, 0.0))
    for layer, head in heads:
        queries = state.audio_queries[layer].slice_rows(tokens.start, tokens.stop)
        q, k = (x.slice_channels(head * size, (head + 1) * size) for x in (queries, state.audio[layer]))
        standard = ops.time_norm(ops.attention_weights(q, k, _WEIGHT_GAIN), ones, zeros)
        smooth = ops.median(standard.slice_channels(0, frames), _MEDIAN_TAPS)
        total = smooth if total is None else ops.add(total, smooth)
    assert total is not None, "there is always a head"
    return total
