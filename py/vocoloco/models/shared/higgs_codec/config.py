"""The codec's shape, from audio_tokenizer/config.json."""

from dataclasses import dataclass
from math import ceil, log2, prod
from typing import Any

UNIT_DILATIONS = (1, 3, 9)


@dataclass(frozen=True)
class Config:
    sample_rate: int
    down_strides: list[int]
    up_strides: list[int]
    codebooks: int
    codebook_size: int
    semantic_rate: int
    semantic_strides: list[int]
    semantic_layers: int
    semantic_head_size: int
    semantic_epsilon: float
    position_groups: int
    semantic_blocks: int
    semantic_dilations: list[int]

    @property
    def frame_samples(self) -> int:
        return prod(self.down_strides)

    @property
    def frame_rate(self) -> int:
        return ceil(self.sample_rate / self.frame_samples)

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Config":
        # The DAC config's own n_codebooks, codebook_dim and sampling_rate describe nothing in use.
        dac, hubert = fields["acoustic_model_config"], fields["semantic_model_config"]
        if set(fields["strides"]) != {1} or hubert["do_stable_layer_norm"] or hubert["conv_bias"]:
            raise ValueError("it describes a variant of the codec that is not supported")
        frame_rate = ceil(fields["sample_rate"] / prod(dac["downsampling_ratios"]))
        bits_per_second = frame_rate * ceil(log2(fields["codebook_size"]))
        return Config(
            sample_rate=fields["sample_rate"],
            down_strides=dac["downsampling_ratios"],
            up_strides=dac["upsampling_ratios"],
            codebooks=int(1000 * fields["target_bandwidths"][-1] // bits_per_second),
            codebook_size=fields["codebook_size"],
            semantic_rate=fields["semantic_sample_rate"],
            semantic_strides=hubert["conv_stride"],
            semantic_layers=hubert["num_hidden_layers"],
            semantic_head_size=hubert["hidden_size"] // hubert["num_attention_heads"],
            semantic_epsilon=hubert["layer_norm_eps"],
            position_groups=hubert["num_conv_pos_embedding_groups"],
            semantic_blocks=len(fields["strides"]),
            semantic_dilations=fields["block_dilations"],
        )


# For a checkpoint that holds the codec's tensors but not its config. The widths come from the tensors.
OFFICIAL = Config(
    sample_rate=24000,
    down_strides=[8, 5, 4, 2, 3],
    up_strides=[8, 5, 4, 2, 3],
    codebooks=8,
    codebook_size=1024,
    semantic_rate=16000,
    semantic_strides=[5, 2, 2, 2, 2, 2, 2],
    semantic_layers=12,
    semantic_head_size=64,
    semantic_epsilon=1e-5,
    position_groups=16,
    semantic_blocks=2,
    semantic_dilations=[1, 1],
)
