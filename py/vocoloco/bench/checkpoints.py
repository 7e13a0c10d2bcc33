"""The models' official shapes, without their weights. tensors.tsv lists the tensors that we read."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from vocoloco.models.higgs_codec.codec import CONFIG_PATH
from vocoloco.text.bpe import QWEN_PATTERN

Tensors = dict[str, tuple[str, tuple[int, ...]]]

_MARKERS = "denoise lang_start lang_end instruct_start instruct_end text_start text_end".split()
# A token for each byte, with no merges. The ids are spread over the embedding, as a real text's are.
_TOKENIZER = {
    "pre_tokenizer": {"pretokenizers": [{"pattern": {"Regex": QWEN_PATTERN}}]},
    "model": {"vocab": {chr(code): 400 * code for code in range(33, 324)}, "merges": []},
    "added_tokens": [{"content": f"<|{marker}|>", "id": 151669 + n} for n, marker in enumerate(_MARKERS)],
}

_DOCUMENTS: dict[str, dict[str, Any]] = {
    "omnivoice": {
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
        "tokenizer.json": _TOKENIZER,
    },
    "whisper": {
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
        "tokenizer.json": _TOKENIZER,
    },
    "piper": {
        "voice.onnx.json": {
            "num_speakers": 1,
            "espeak": {"voice": "en"},
            "audio": {"sample_rate": 22050},
            "inference": {"noise_scale": 0.667, "noise_w": 0.8, "length_scale": 1},
            # Any id will do. These code points cover ASCII and the IPA.
            "phoneme_id_map": {chr(code): [code % 256] for code in (*range(0x400), *range(0x1D00, 0x1D80))},
        },
    },
}


@dataclass(frozen=True)
class Checkpoint:
    family: str
    documents: dict[str, Any]  # JSON, by path
    tensors: dict[str, Tensors]  # by path


@cache
def official(family: str) -> Checkpoint:
    tensors: dict[str, Tensors] = {}
    for line in Path(__file__).with_name("tensors.tsv").read_text().splitlines():
        if line.startswith("#"):
            _, section_family, path, dtype = line.split()
        elif section_family == family:
            pattern, sizes = line.split("\t")
            shape = tuple(map(int, sizes.split()))
            tensors.setdefault(path, {}).update(dict.fromkeys(_expand(pattern), (dtype, shape)))
    return Checkpoint(family, _DOCUMENTS[family], tensors)


def _expand(pattern: str) -> list[str]:
    """Braces, as a shell expands them: `{0..2}` and `{a,b}`."""
    match = re.search(r"\{(?:(\d+)\.\.(\d+)|(.*?))\}", pattern)
    if match is None:
        return [pattern]
    first, last, listed = match.groups()
    choices = listed.split(",") if listed else range(int(first), int(last) + 1)
    return [name for choice in choices for name in _expand(pattern.replace(match[0], str(choice), 1))]
