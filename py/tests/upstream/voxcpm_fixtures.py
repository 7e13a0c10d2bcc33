"""Upstream VoxCPM's results on the random checkpoints, and its tokenizer's on generated text."""

import json
import shutil
import sys
from random import Random
from types import ModuleType
from unittest.mock import patch

import numpy as np
import soundfile
import torch
from transformers import LlamaTokenizerFast

from support import random_voxcpm as random
from support.data import CLIPS, DATA, clip_path

from .tables import write_table

# Only VoxCPM 2 uses it. This comes after transformers, which would take it for the real one.
sys.modules["librosa"] = ModuleType("librosa")

from voxcpm import VoxCPM  # noqa: E402
from voxcpm.model.utils import mask_multichar_chinese_tokens  # noqa: E402
from voxcpm.model.voxcpm import AudioVAE, VoxCPMConfig, VoxCPMModel  # noqa: E402

_ALPHABETS = (
    "abeinost' ",
    " \t\n▁.,!?-",
    "0123456789０５",
    "的一是不了人我在测试下，。",
    "ée\u0301ßЖ한あ🙂𠮷\x00\u200b",
)


def write(shape, folder):
    _write_table(shape, folder)
    width = random.config(shape)["lm_config"]["hidden_size"]
    random.build(shape, folder, {"stop_head.weight": np.zeros((2, width))})
    (folder / "config.json").write_text(json.dumps(random.config(shape) | {"dtype": "float32"}))
    speaker = VoxCPM(str(_with_tokenizer(folder)), enable_denoiser=False, optimize=False, device="cpu")
    model, cases = speaker.tts_model, random.CASES_OF[shape]

    results = {"stop_head": _fit_stop_head(speaker, cases)}
    model.stop_head.weight.copy_(torch.from_numpy(results["stop_head"]))
    levels, margins, latents = [], [], []
    model.fsq_layer.in_proj.register_forward_hook(lambda *call: levels.append(9 * call[2].tanh().flatten()))
    model.stop_head.register_forward_hook(lambda *call: margins.append(call[2].diff().item()))
    model.audio_vae.decoder.register_forward_hook(lambda *call: latents.append(call[1][0][0].numpy()))
    for name, case in cases.items():
        margins.clear()
        results[f"{name}_waveform"] = _generate(speaker, case)[:: random.SAMPLE_STEP]
        results[f"{name}_latents"], results[f"{name}_stop_margins"] = latents[-1], np.array(margins)
        assert (np.array(margins) > 0).tolist() == _decisions(model, case)
    results["nearest_tie"] = (torch.cat(levels) % 1 - 0.5).abs().min().numpy()
    with patch("torchaudio.load", _load):
        patches = model.build_prompt_cache(random.REFERENCE_TEXT, str(clip_path(random.REFERENCE_CLIP)))["audio_feat"]
    results["reference_latents"] = patches.flatten(0, 1).T.numpy()
    np.savez_compressed(random.FIXTURES / f"{shape}.expected.npz", **results)


def write_tokens(folder, count=400):
    draw, encode = Random(0), mask_multichar_chinese_tokens(LlamaTokenizerFast.from_pretrained(_with_tokenizer(folder)))
    vocabulary = sorted(token for token in encode.tokenizer.vocab if "<" not in token)
    texts = [*(DATA / "sentences.txt").read_text().splitlines(), *(clip["transcript"] for clip in CLIPS.values())]
    for _ in range(count):
        sources = draw.choices([*_ALPHABETS, *[vocabulary] * 3], k=6)
        texts.append("".join("".join(draw.choices(source, k=draw.randint(1, 4))) for source in sources))
    lines = [json.dumps([text, encode(text)], ensure_ascii=False, separators=(",", ":")) for text in texts]
    (random.FIXTURES / "tokens.json").write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")


def _with_tokenizer(folder):
    (folder / "tokenizer.json").write_bytes(random.tokenizer_json())
    shutil.copy(random.FIXTURES / "tokenizer_config.json", folder)
    return folder


def _write_table(shape, folder):
    """Upstream loads without checking names, so the files are made from its own list of them."""
    config = VoxCPMConfig(**random.config(shape))
    tokenizer = LlamaTokenizerFast.from_pretrained(_with_tokenizer(folder))
    with torch.device("meta"):
        vae = AudioVAE(config.audio_vae_config)
        model = VoxCPMModel(config, tokenizer, vae, device="cpu")
    del model.audio_vae
    write_table(random.FIXTURES / f"{shape}.tensors.tsv", {"model.safetensors": model.bfloat16(), random.VAE_FILE: vae})


def _load(path):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return torch.from_numpy(samples.T), rate


def _generate(speaker, case):
    noise = np.random.default_rng(case["seed"])
    voice = dict(prompt_wav_path=str(clip_path(random.REFERENCE_CLIP)), prompt_text=random.REFERENCE_TEXT)
    with (
        patch("torch.randn", lambda *_, **__: torch.from_numpy(noise.standard_normal((1, 64, 4), dtype=np.float32))),
        patch("torchaudio.load", _load),
    ):
        return speaker.generate(
            case["text"],
            inference_timesteps=case.get("steps", 10),
            cfg_value=case.get("guidance_scale", 2.0),
            **voice if case.get("cloned") else {},
        )


def _decisions(model, case):
    """What the stop head should say at each patch of each attempt."""
    bound = 6 * len(model.text_tokenizer(case["text"])) + 10
    return [index in fires for fires in case["fires"] for index in range(max(fires, default=bound - 1) + 1)]


def _fit_stop_head(speaker, cases):
    """Runs the cases with the wanted decisions forced, and finds a head that makes them by itself."""
    wanted = [decision for case in cases.values() for decision in _decisions(speaker.tts_model, case)]
    inputs = []

    def force(_module, given, _output):
        inputs.append(given[0][0].numpy())
        return torch.tensor([[0.5, wanted[len(inputs) - 1]]])

    with speaker.tts_model.stop_head.register_forward_hook(force):
        for case in cases.values():
            _generate(speaker, case)
    signed = np.array(inputs, np.float64) * np.where(wanted, 1, -1)[:, None]
    # Least squares on the decisions that are still close, which approaches the widest margin.
    direction = np.zeros(signed.shape[1])
    for _ in range(20_000):
        direction += signed.T @ np.maximum(0, 1 - signed @ direction) / np.square(signed).sum()
    return random.in_bf16(np.stack([-direction, direction]) / 2)
