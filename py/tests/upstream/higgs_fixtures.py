"""Higgs Audio v3 on the random checkpoints: transformers' Qwen3 and codec, driven by sglang-omni's own functions.

Those lie in modules that import the whole sglang server, so their definitions are taken out by name.
"""

import ast
import json
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import numpy as np
import soundfile
import torch
import torchaudio
from safetensors.torch import load_file
from transformers import (
    HiggsAudioV2TokenizerConfig,
    HiggsAudioV2TokenizerModel,
    PreTrainedTokenizerFast,
    Qwen3Config,
    Qwen3Model,
)

from support import random_higgs as random
from support.data import DATA, clip_path
from support.random_omnivoice import CODEC_FILE

from .codebooks import fit_codebooks
from .tables import write_table

SGLANG = Path(find_spec("sglang_omni").origin).parent
DEFINITIONS = {
    "models/higgs_tts/modeling.py": "HiggsFusedMultiTextEmbedding HiggsFusedMultiTextHead",
    "models/higgs_tts/text_tokenizer.py": "AUDIO_PLACEHOLDER_ID _REQUIRED_SPECIALS HiggsTokenizerAdapter",
    "models/higgs_tts/utils.py": "BOC_ID EOC_ID apply_delay_pattern",
    "models/higgs_tts/sampler.py": "STOP_CODE HiggsSamplerState _GREEDY_TEMP_THRESHOLD sample_independent step",
    "utils/codec_delay.py": "reverse_delay_pattern",
}
SPEECH_DEFAULTS = dict(temperature=0.8, top_k=30, top_p=0.8)
KEPT_LOGITS = 64
# By its path, since its package imports the engine.
gumbel = runpy.run_path(DATA.parent / "op_cases/references.py")["gumbel"]


def write(shape, folder):
    sglang, codec = _sglang(), _new_codec()
    random.FIXTURES.mkdir(exist_ok=True)
    write_table(random.FIXTURES / "codec.tensors.tsv", {CODEC_FILE: codec})

    _load(codec, random.build(shape, folder, spreads=np.ones((8, 2, 1))), random.CODEC_PREFIX)
    results = {"spreads": fit_codebooks(codec, lambda: _encode_clip(codec))}
    _load(codec, random.build(shape, folder, results["spreads"]), random.CODEC_PREFIX)
    reference = _encode_clip(codec)
    results["reference_codes"] = reference.T.numpy().astype(np.int16)

    speak = _speaker(sglang, folder)
    for mode in random.modes(shape):
        rows, logits = speak(reference, random.MOST_ROWS[mode], **SPEECH_DEFAULTS | random.REQUESTS[mode])
        codes = sglang.reverse_delay_pattern(rows)
        codes = torch.where(codes < sglang.BOC_ID, codes, 0).T
        results[f"{mode}_rows"] = rows.numpy().astype(np.int16)
        results[f"{mode}_logits"] = logits[:, :KEPT_LOGITS].numpy()
        results[f"{mode}_codes"] = codes.numpy().astype(np.int16)
        results[f"{mode}_waveform"] = codec.decode(codes[None]).audio_values[0, 0, :: random.SAMPLE_STEP].numpy()
    np.savez_compressed(random.FIXTURES / f"{shape}.expected.npz", **results)


def _sglang():
    module = sys.modules["sglang_definitions"] = ModuleType("sglang_definitions")
    exec(
        "import torch, torch.nn.functional as F; from torch import nn; from dataclasses import dataclass", vars(module)
    )
    module.PreTrainedTokenizerFast = PreTrainedTokenizerFast
    for path, names in DEFINITIONS.items():
        for node in ast.parse((SGLANG / path).read_text()).body:
            target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
            if getattr(node, "name", getattr(target, "id", None)) in names.split():
                exec(ast.unparse(node), vars(module))
    return module


def _new_codec():
    fields = json.loads((SGLANG / "models/higgs_tts/configs/higgs_audio_v2_tokenizer.json").read_text())
    fields["acoustic_model_config"] |= random.NARROW_CODEC["dac"]
    fields["semantic_model_config"] |= random.NARROW_CODEC["hubert"]
    return HiggsAudioV2TokenizerModel(HiggsAudioV2TokenizerConfig(**fields | random.NARROW_CODEC["codec"])).eval()


def _load(module, folder, prefix, **more):
    """Strictly, but for one tensor that only training uses."""
    found = load_file(folder / "model.safetensors")
    own = {name.removeprefix(prefix): found[name].float() for name in found if name.startswith(prefix)}
    own.pop("semantic_model.masked_spec_embed", None)
    module.load_state_dict(own | {name: found[key].float() for name, key in more.items()})
    return module.eval()


def _encode_clip(codec):
    """[frames, codebooks]. The clip is cropped to whole frames, as ours is."""
    samples, rate = soundfile.read(clip_path(random.REFERENCE_CLIP), dtype="float32")
    resampled = torchaudio.functional.resample(torch.from_numpy(samples), rate, 24000)
    return codec.encode(resampled[None, None, : len(resampled) // 960 * 960]).audio_codes[0].T


def _speaker(sglang, folder):
    config = Qwen3Config(**json.loads((folder / "config.json").read_text())["text_config"])
    body = _load(Qwen3Model(config), folder, "body.", **{"embed_tokens.weight": random.TEXT_EMBEDDING})
    sizes = random.CODEBOOKS, random.AUDIO_VOCABULARY, config.hidden_size
    embedding, head = (
        _load(kind(*sizes), folder, random.AUDIO_MATRIX.removesuffix("weight"))
        for kind in (sglang.HiggsFusedMultiTextEmbedding, sglang.HiggsFusedMultiTextHead)
    )
    tokenizer = sglang.HiggsTokenizerAdapter(PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json")))

    def speak(reference, most_rows, text, transcript, seed, **sampling):
        delayed = sglang.apply_delay_pattern(reference)[: 0 if transcript is None else None]
        ids = torch.tensor(tokenizer.build_prompt(text, num_ref_tokens=len(delayed), reference_text=transcript))
        x = body.embed_tokens(ids.clamp(min=0))
        x[ids == sglang.AUDIO_PLACEHOLDER_ID] = embedding(delayed)

        key = np.random.default_rng(seed).integers(1 << 31)
        state, cache, rows, all_logits = sglang.HiggsSamplerState(random.CODEBOOKS), None, [], []
        while not state.generation_done and len(rows) < most_rows:
            output = body(inputs_embeds=x[None], cache=cache, use_cache=True)
            logits, cache = head.generate(output.last_hidden_state[0, -1:])[0], output.cache
            noise = gumbel(len(rows) * logits.numel() + np.arange(logits.numel()), key).reshape(logits.shape)
            with patch.object(torch.Tensor, "multinomial", _drawing_with(torch.from_numpy(noise))):
                rows.append(sglang.step(logits, state, **sampling))
            all_logits.append(logits.flatten())
            x = embedding(rows[-1][None])
        return torch.stack(rows), torch.stack(all_logits)

    return speak


def _drawing_with(noise):
    return lambda chances, num_samples: (chances.log() + noise).argmax(dim=-1, keepdim=True)
