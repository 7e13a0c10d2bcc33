"""Whisper's encoder, and its decoder one token at a time."""

from dataclasses import dataclass
from typing import Any

from vocoloco.gpu import ops
from vocoloco.gpu.tensor import Tensor
from vocoloco.weights.resident import Weights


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
    cursor: Tensor  # [1, 1]
    caches: list[Tensor]  # per layer: [text positions, queries | keys | values]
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


def next_logits(w: Weights, config: Config, state: DecoderState, bias: Tensor) -> Tensor:
    """The logits, plus `bias`, of the token after the cursor: [1, vocabulary]."""
    w = w / "model.decoder"
    table, head_size = w.matrix("embed_tokens"), config.decoder_head_size
    x = ops.embed(state.tokens, table, positions=w.tensor("embed_positions.weight"), cursor=state.cursor)
    for index, (cache, audio) in enumerate(zip(state.caches, state.audio, strict=True)):
        layer = w / "layers" / index
        norm = layer.norm("self_attn_layer_norm")
        q, k, v = ops.matvec(x, layer.matrix("self_attn.qkv"), norm=norm, into=(cache, state.cursor)).chunk(3)
        x = ops.matvec(ops.attend_one(q, k, v, head_size, state.cursor), layer.matrix("self_attn.out_proj"), residual=x)

        q = ops.matvec(x, layer.matrix("encoder_attn.q_proj"), norm=layer.norm("encoder_attn_layer_norm"))
        k, v = audio.chunk(2)
        x = ops.matvec(ops.attend_one(q, k, v, head_size), layer.matrix("encoder_attn.out_proj"), residual=x)

        y = ops.matvec(x, layer.matrix("fc1"), "gelu", norm=layer.norm("final_layer_norm"))
        x = ops.matvec(y, layer.matrix("fc2"), residual=x)
    return ops.matvec(ops.layer_norm(x, *w.norm("layer_norm")), table, residual=bias)
