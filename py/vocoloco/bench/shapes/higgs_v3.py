"""Higgs Audio v3's small files, as far as we read them."""

from typing import Any

from vocoloco.bench.shapes.tokenizer import TOKENIZER
from vocoloco.models.higgs_v3.prompt import MARKERS

DOCUMENTS: dict[str, Any] = {
    "config.json": {
        "text_config": {
            "num_hidden_layers": 36,
            "num_attention_heads": 32,
            "num_key_value_heads": 8,
            "head_dim": 128,
            "rms_norm_eps": 1e-6,
            "rope_theta": 1e6,
            "vocab_size": 151936,
        },
        "audio_encoder_config": {
            "num_codebooks": 8,
            "vocab_size": 1026,
            "use_delay_pattern": True,
            "tie_word_embeddings": True,
        },
    },
    "tokenizer.json": TOKENIZER
    | {"added_tokens": [{"content": marker, "id": 151667 + n} for n, marker in enumerate(MARKERS)]},
}
