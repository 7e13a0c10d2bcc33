"""Seeded random checkpoints at the official widths, which every contender loads. They are kept between runs."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from support import random_omnivoice, random_weights, random_whisper
from support.data import ROOT

CACHE = ROOT / ".cache" / "peers"
OMNIVOICE_LAYERS = random_omnivoice.configs("official")[0]["llm_config"]["num_hidden_layers"]
WHISPER_ENCODER_LAYERS = random_whisper.config("turbo")["encoder_layers"]
# A step reads only its prompt's rows of the text embedding, and the whole table would be 620 MB.
TEXT_VOCABULARY = 2048

Table = dict[str, tuple[str, list[int]]]  # a type and a shape for each tensor


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    config: dict[str, Any]

    def tensor(self, name: str) -> np.ndarray:
        with safe_open(self.folder / "model.safetensors", "numpy") as file:
            return np.asarray(file.get_tensor(name), np.float32)


def omnivoice(layers: int) -> Checkpoint:
    config = random_omnivoice.configs("official")[0] | {"eos_token_id": None, "pad_token_id": None}
    llm = config["llm_config"]
    llm |= {"num_hidden_layers": layers, "layer_types": llm["layer_types"][:layers]}
    llm |= {"vocab_size": TEXT_VOCABULARY, "bos_token_id": None, "eos_token_id": None}
    table = _first_layers(_omnivoice_table("model.safetensors"), "llm", layers)
    table["llm.embed_tokens.weight"] = ("F32", [TEXT_VOCABULARY, llm["hidden_size"]])

    def values_of(name: str, shape: list[int]) -> Any:
        if name == "codebook_layer_offsets":
            return config["audio_vocab_size"] * np.arange(*shape)
        values = random_weights.draw(name, shape)
        # The tests sharpen attention, and 28 such layers would magnify any peer's f16 rounding into disagreement.
        return values / 2 ** np.rint(np.log2(values.mean())) if "q_norm" in name else values

    return _write(config, table, values_of)


def codec_decoder() -> Checkpoint:
    """It lies inside an OmniVoice folder, as the published one does."""
    config, table = random_omnivoice.configs("official"), _omnivoice_table(random_omnivoice.CODEC_FILE)
    used = {name: kind for name, kind in table.items() if name.startswith(("acoustic_decoder.", "fc2.", "quantizer."))}
    checkpoint = _write(config[1], used, random_weights.draw, Path(random_omnivoice.CODEC_FILE).parent.name)
    (checkpoint.folder.parent / "config.json").write_text(json.dumps(config[0]))
    return checkpoint


def whisper_encoder(layers: int, positions: int) -> Checkpoint:
    """The encoder ends with each decoder layer's keys and values, so those layers are cut in proportion."""
    decoder_layers = ceil(random_whisper.config("turbo")["decoder_layers"] * layers / WHISPER_ENCODER_LAYERS)
    return _whisper(encoder_layers=layers, decoder_layers=decoder_layers, max_source_positions=positions)


def whisper_decoder() -> Checkpoint:
    return _whisper(encoder_layers=0)


def _whisper(**changes: int) -> Checkpoint:
    config = random_whisper.config("turbo") | changes
    table = random_weights.read_tensor_table(random_whisper.FIXTURES / "turbo.tensors.tsv")
    for side in ("encoder", "decoder"):
        table = _first_layers(table, f"model.{side}", config[f"{side}_layers"])
    table["model.encoder.embed_positions.weight"] = ("F16", [config["max_source_positions"], config["d_model"]])
    return _write(config, table, random_whisper.exact_in_int8)


def _omnivoice_table(file: str) -> Table:
    return dict(random_weights.read_tensor_table(random_omnivoice.FIXTURES / "official.tensors.tsv", file))


def _first_layers(table: Table, stack: str, count: int) -> Table:
    def is_kept(name: str) -> bool:
        layer = re.match(rf"{stack}\.layers\.(\d+)", name)
        return layer is None or int(layer[1]) < count

    return {name: kind for name, kind in table.items() if is_kept(name)}


def _write(
    config: dict[str, Any], table: Table, values_of: Callable[[str, list[int]], Any], subfolder: str = ""
) -> Checkpoint:
    recipe = [Path(file).read_text() for file in (__file__, random_weights.__file__, random_whisper.__file__)]
    key = hashlib.sha256(json.dumps([config, table, recipe]).encode()).hexdigest()[:16]
    folder = CACHE / "checkpoints" / key / subfolder
    # The config is written last, and so marks a complete checkpoint.
    if not (folder / "config.json").is_file():
        random_weights.write_safetensors(folder / "model.safetensors", table, values_of, {"format": "pt"})
        (folder / "config.json").write_text(json.dumps(config))
    return Checkpoint(folder, config)
