"""Whisper large-v3-turbo's small files, as far as we read them."""

from typing import Any

from vocoloco.bench.shapes.tokenizer import TOKENIZER

DOCUMENTS: dict[str, Any] = {
    "config.json": {
        "d_model": 1280,
        "num_mel_bins": 128,
        "max_source_positions": 1500,
        "max_target_positions": 448,
        "vocab_size": 51866,
        "encoder_layers": 32,
        "decoder_layers": 4,
        "encoder_attention_heads": 20,
        "decoder_attention_heads": 20,
    },
    "generation_config.json": {
        "decoder_start_token_id": 50258,
        "eos_token_id": 50257,
        "task_to_id": {"transcribe": 50360},
        "no_timestamps_token_id": 50364,
        "lang_to_id": {"<|en|>": 50259},
    },
    "tokenizer.json": TOKENIZER,
}
