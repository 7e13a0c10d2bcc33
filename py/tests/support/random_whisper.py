"""Random Whisper checkpoints in large-v3-turbo's layout: 128 mel bins and 100 languages."""

import json

import numpy as np

from .data import DATA
from .random_weights import draw, in_int8_steps, read_tensor_table, write_safetensors

FIXTURES = DATA / "whisper"
CLIP = "de-fleurs-001"
# The fixtures keep one logit in this many.
LOGIT_STEP = 53
START, END, FIRST_LANGUAGE, TRANSCRIBE, NO_TIMESTAMPS = 50258, 50257, 50259, 50360, 50364
PROMPT = [START, FIRST_LANGUAGE, TRANSCRIBE, NO_TIMESTAMPS]

# Width, heads, encoder layers, decoder layers, text positions.
SHAPES = {"narrow": (64, 2, 2, 2, 24), "turbo": (1280, 20, 32, 4, 448)}


def config(shape):
    width, heads, encoder_layers, decoder_layers, positions = SHAPES[shape]
    fields = dict(model_type="whisper", d_model=width, num_mel_bins=128, vocab_size=51866)
    for side, layers in (("encoder", encoder_layers), ("decoder", decoder_layers)):
        fields |= {f"{side}_layers": layers, f"{side}_attention_heads": heads, f"{side}_ffn_dim": 4 * width}
    return fields | dict(max_source_positions=1500, max_target_positions=positions)


def build(shape, folder, tiny_folder):
    """The tokenizer and the language list are whisper-tiny's, with Cantonese added."""
    write_safetensors(folder / "model.safetensors", read_tensor_table(FIXTURES / f"{shape}.tensors.tsv"), exact_in_int8)
    rules = json.loads((tiny_folder / "generation_config.json").read_text())
    rules["lang_to_id"]["<|yue|>"] = FIRST_LANGUAGE + 99
    rules |= dict(
        task_to_id={"transcribe": TRANSCRIBE, "translate": TRANSCRIBE - 1}, no_timestamps_token_id=NO_TIMESTAMPS
    )
    rules |= dict(forced_decoder_ids=None, max_length=SHAPES[shape][-1])
    (folder / "generation_config.json").write_text(json.dumps(rules))
    (folder / "config.json").write_text(json.dumps(config(shape)))
    (folder / "tokenizer.json").write_bytes((tiny_folder / "tokenizer.json").read_bytes())
    return folder


def exact_in_int8(name, dimensions):
    values = draw(name, dimensions).astype(np.float32)
    if "embed_positions" in name:
        return 16 * values  # or every decoding step would give the same token
    return in_int8_steps(values) if len(dimensions) == 2 else values
