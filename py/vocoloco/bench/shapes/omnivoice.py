"""OmniVoice's small files, as far as we read them."""

from typing import Any

from vocoloco.bench.shapes.tokenizer import TOKENIZER
from vocoloco.models.shared.higgs_codec.codec import CONFIG_PATH

DOCUMENTS: dict[str, Any] = {
    "config.json": {
        "llm_config": {
            "num_hidden_layers": 28,
            "num_attention_heads": 16,
            "num_key_value_heads": 8,
            "head_dim": 128,
            "rms_norm_eps": 1e-6,
            "rope_theta": 1e6,
            "vocab_size": 151676,
        },
        "num_audio_codebook": 8,
        "audio_vocab_size": 1025,
        "audio_mask_id": 1024,
    },
    CONFIG_PATH: {
        "acoustic_model_config": {"downsampling_ratios": [8, 5, 4, 2, 3], "upsampling_ratios": [8, 5, 4, 2, 3]},
        "semantic_model_config": {
            "do_stable_layer_norm": False,
            "conv_bias": False,
            "conv_stride": [5, 2, 2, 2, 2, 2, 2],
            "num_hidden_layers": 12,
            "hidden_size": 768,
            "num_attention_heads": 12,
            "layer_norm_eps": 1e-5,
            "num_conv_pos_embedding_groups": 16,
        },
        "strides": [1, 1],
        "block_dilations": [1, 1],
        "sample_rate": 24000,
        "semantic_sample_rate": 16000,
        "codebook_size": 1024,
        "target_bandwidths": [2],
    },
    "tokenizer.json": TOKENIZER,
}
