"""transformers' results on the random Whisper checkpoints, and on the real base and small."""

import json
from pathlib import Path

import numpy as np
import soundfile
import torch
from huggingface_hub import hf_hub_download
from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration, WhisperProcessor

from support import random_whisper as random
from support.data import CLIPS, clip_path

from .tables import write_table

SMALL_CLIPS = ("en-librispeech-6930-75918-0000", "de-fleurs-001", "zh-fleurs-1883")


def write_random(shape, folder):
    with torch.device("meta"):
        module = WhisperForConditionalGeneration(WhisperConfig(**random.config(shape))).half()
    write_table(random.FIXTURES / f"{shape}.tensors.tsv", {"model.safetensors": module}, ["proj_out.weight"])
    tiny = [Path(hf_hub_download("openai/whisper-tiny", name)) for name in ("tokenizer.json", "generation_config.json")]
    model = WhisperForConditionalGeneration.from_pretrained(
        random.build(shape, folder, tiny[0].parent), dtype=torch.float32
    )

    features = _features(WhisperFeatureExtractor(feature_size=128), random.CLIP)
    logits = model(features, decoder_input_ids=torch.tensor([random.PROMPT])).logits[0]
    results = {"logits": logits[:, :: random.LOGIT_STEP].numpy(), "mel": features[0, :, ::29].numpy().T}
    if shape == "narrow":
        results["tokens"] = _generate(model, features).sequences[0].numpy()
    np.savez_compressed(random.FIXTURES / f"{shape}.expected.npz", **results)


def write_real(_scratch):
    results = {}
    at_16k = [name for name, row in CLIPS.items() if row["sample_rate"] == "16000"]
    for size, names in (("whisper-base", at_16k), ("whisper-small", SMALL_CLIPS)):
        model = WhisperForConditionalGeneration.from_pretrained(f"openai/{size}")
        processor = WhisperProcessor.from_pretrained(f"openai/{size}")
        for name in names:
            output = _generate(model, _features(processor.feature_extractor, name))
            best_two = torch.cat(output.scores).topk(2).values
            results.setdefault(size, {})[name] = {
                "text": processor.decode(output.sequences[0], skip_special_tokens=True).strip(),
                "language": processor.tokenizer.convert_ids_to_tokens(int(output.sequences[0, 1])).strip("<|>"),
                "margin": round(float((best_two[:, 0] - best_two[:, 1]).min()), 3),
            }
    (random.FIXTURES / "transcripts.json").write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n")


def _features(extractor, name):
    return extractor(soundfile.read(clip_path(name))[0], sampling_rate=16000, return_tensors="pt").input_features


def _generate(model, features):
    return model.generate(features, task="transcribe", return_dict_in_generate=True, output_scores=True)
