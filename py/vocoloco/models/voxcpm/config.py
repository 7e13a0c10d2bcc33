"""The model's shape, from config.json."""

from dataclasses import dataclass
from math import prod
from typing import Any

from vocoloco.models.shared.transformer.network import Stack, frequencies


@dataclass(frozen=True)
class VaeConfig:
    sample_rate: int
    channels: int
    down_strides: tuple[int, ...]
    up_strides: tuple[int, ...]

    @property
    def frame_samples(self) -> int:
        return prod(self.down_strides)

    @staticmethod
    def parse(fields: dict[str, Any]) -> "VaeConfig":
        down, up = tuple(fields["encoder_rates"]), tuple(fields["decoder_rates"])
        if not fields.get("depthwise", True) or fields.get("use_noise_block") or prod(down) != prod(up):
            raise ValueError("it describes a variant of the AudioVAE that is not supported")
        return VaeConfig(fields["sample_rate"], fields["latent_dim"], down, up)


@dataclass(frozen=True)
class Config:
    base: Stack
    residual: Stack
    encoder: Stack
    estimator: Stack
    vocabulary: int
    max_positions: int
    patch_frames: int
    quantizer_scale: int
    vae: VaeConfig

    @property
    def patch_samples(self) -> int:
        return self.patch_frames * self.vae.frame_samples

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Config":
        # scale_emb and scale_depth count only under use_mup, and nothing in cfm_config affects inference.
        lm = fields["lm_config"]
        is_stretched = lm["max_position_embeddings"] != lm["rope_scaling"]["original_max_position_embeddings"]
        if lm["use_mup"] or fields.get("dit_mean_mode") or is_stretched:
            raise ValueError("it describes a variant of VoxCPM that is not supported")
        shared = {"hidden_dim": lm["hidden_size"], "num_heads": lm["num_attention_heads"]}
        shared["kv_channels"] = lm.get("kv_channels")
        return Config(
            base=_stack(lm, shared | {"num_layers": lm["num_hidden_layers"]}),
            residual=_stack(lm, shared | {"num_layers": fields["residual_lm_num_layers"]}),
            encoder=_stack(lm, fields["encoder_config"]),
            estimator=_stack(lm, fields["dit_config"]),
            vocabulary=lm["vocab_size"],
            max_positions=fields["max_length"],
            patch_frames=fields["patch_size"],
            quantizer_scale=fields["scalar_quantization_scale"],
            vae=VaeConfig.parse(fields["audio_vae_config"]),
        )


def _stack(lm: dict[str, Any], own: dict[str, Any]) -> Stack:
    """Every stack takes from the language model's config whatever its own leaves out."""
    head_size = own.get("kv_channels") or own["hidden_dim"] // own["num_heads"]
    pairs = zip(frequencies(head_size, lm["rope_theta"]), lm["rope_scaling"]["short_factor"], strict=True)
    return Stack(
        layers=own["num_layers"],
        heads=own["num_heads"],
        key_heads=lm["num_key_value_heads"],
        head_size=head_size,
        epsilon=lm["rms_norm_eps"],
        frequencies=tuple(frequency / factor for frequency, factor in pairs),
        has_head_norms=False,
    )
