"""VoxCPM's small files, as far as we read them. The rotary factors and the tokenizer are stand-ins."""

from typing import Any

_LOCAL_STACK = {"hidden_dim": 1024, "num_heads": 16, "num_layers": 8}
_TOKENS = [*(f"<0x{byte:02X}>" for byte in range(256)), "\N{LOWER ONE EIGHTH BLOCK}", "<|audio_start|>"]

DOCUMENTS: dict[str, Any] = {
    "config.json": {
        "lm_config": {
            "hidden_size": 1024,
            "num_hidden_layers": 24,
            "num_attention_heads": 16,
            "num_key_value_heads": 2,
            "rms_norm_eps": 1e-5,
            "rope_theta": 10_000,
            "rope_scaling": {"short_factor": [1] * 32, "original_max_position_embeddings": 32768},
            "max_position_embeddings": 32768,
            "vocab_size": 73448,
            "use_mup": False,
        },
        "residual_lm_num_layers": 8,
        "encoder_config": _LOCAL_STACK,
        "dit_config": _LOCAL_STACK,
        "patch_size": 4,
        "scalar_quantization_scale": 9,
        "max_length": 8192,
        "audio_vae_config": {
            "encoder_rates": [2, 3, 6, 7, 7],
            "decoder_rates": [7, 7, 6, 3, 2],
            "latent_dim": 64,
            "sample_rate": 44100,
        },
    },
    # A token for each byte. The ids are spread over the embedding, as a real text's are.
    "tokenizer.json": {"model": {"vocab": {token: 280 * n for n, token in enumerate(_TOKENS)}, "merges": []}},
}
