"""Upstream OmniVoice's results on the random checkpoints."""

import json

import numpy as np
import torch
from omnivoice.models.omnivoice import OmniVoice, OmniVoiceConfig, OmniVoiceGenerationConfig
from transformers import HiggsAudioV2TokenizerConfig, HiggsAudioV2TokenizerModel

from support import random_omnivoice as random
from support.data import clip_path

from .codebooks import fit_codebooks
from .tables import write_table

RAW = dict(position_temperature=0, class_temperature=0, postprocess_output=False, pad_duration=0, fade_duration=0)


def write(shape, folder):
    model_config, codec_config = random.configs(shape)
    with torch.device("meta"):
        modules = {
            "model.safetensors": OmniVoice(OmniVoiceConfig(**model_config)),
            random.CODEC_FILE: HiggsAudioV2TokenizerModel(HiggsAudioV2TokenizerConfig(**codec_config)),
        }
    write_table(random.FIXTURES / f"{shape}.tensors.tsv", modules)

    model = _load(random.build(shape, folder, spreads=np.ones((8, 2, 1))))
    results = {"spreads": fit_codebooks(model.audio_tokenizer, lambda: _clone(model))}
    voice = _clone(model)
    results["reference_codes"] = voice.ref_audio_tokens.numpy().astype(np.int16)
    if shape == "official":
        results |= _generate(model, "short_step", random.SHORT_STEP, steps=1)
    else:
        for mode, request in random.REQUESTS.items():
            results |= _generate(model, mode, request | {"voice_clone_prompt": voice if mode == "clone" else None})
        results |= _generate(model, "unguided", random.REQUESTS["auto"], steps=8, guidance=0)
    results["probe"] = _probe(model)
    np.savez_compressed(random.FIXTURES / f"{shape}.expected.npz", **results)


def _load(folder):
    extractor = dict(feature_extractor_type="DacFeatureExtractor", hop_length=960, sampling_rate=24000)
    (folder / "audio_tokenizer/preprocessor_config.json").write_text(json.dumps(extractor))
    markers = [f"<|{marker}|>" for marker in random.MARKERS]
    tokenizer = dict(tokenizer_class="Qwen2Tokenizer", extra_special_tokens=markers, bos_token=None, unk_token=None)
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer))
    # Eager attention adds the boolean mask to the scores, and so lets the unconditional branch see padding.
    return OmniVoice.from_pretrained(str(folder), attn_implementation="sdpa").eval()


def _clone(model):
    path = str(clip_path(random.REFERENCE_CLIP))
    return model.create_voice_clone_prompt(path, random.REFERENCE_TEXT, preprocess_prompt=False)


def _generate(model, name, request, steps=32, guidance=2.0):
    task = model._preprocess_all(**request)
    config = OmniVoiceGenerationConfig(num_step=steps, guidance_scale=guidance, **RAW)
    codes = model._generate_iterative(task, config)[0]
    waveform = model.audio_tokenizer.decode(codes[None]).audio_values[0, 0].numpy()
    return {f"{name}_codes": codes.numpy().astype(np.int16), f"{name}_waveform": waveform[:: random.SAMPLE_STEP]}


def _probe(model):
    """The quantities that `vocoloco doctor` compares."""
    request = json.loads((random.FIXTURES / "prompt_ids.json").read_bytes())["prompts"][-2]
    text, frames = request["request"]["text"], request["target_frames"]
    inputs = model._prepare_inference_inputs(text, frames, lang="fr", instruct=request["request"]["instruct"])
    embedded = model._prepare_embed_inputs(**inputs)
    everything = torch.ones(1, 1, embedded.shape[1], embedded.shape[1], dtype=torch.bool)
    output = model.llm(inputs_embeds=embedded, attention_mask=everything, output_hidden_states=True)
    logits = model.audio_heads(output.last_hidden_state)[0, -frames]
    table = model.get_input_embeddings().weight
    rows = [
        table[151669],
        table[151670],
        embedded[0, -1],
        output.hidden_states[1][0, 0],
        output.last_hidden_state[0, 0],
    ]
    return np.stack([row[:4].numpy() for row in [*rows, logits]])
