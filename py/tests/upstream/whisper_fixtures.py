"""transformers' results on the random Whisper checkpoints, and on the real ones."""

import json
from pathlib import Path

import numpy as np
import soundfile
import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration, WhisperProcessor

from support import long_recordings
from support import random_whisper as random
from support.data import CLIPS, clip_path
from support.recordings import speech

from .tables import write_table

SMALL_CLIPS = ("en-librispeech-6930-75918-0000", "de-fleurs-001", "zh-fleurs-1883")
TURBO_CLIPS = ("en-fleurs-005", "de-fleurs-001")
VOCABULARY_CLIP, VOCABULARY = "pt-fleurs-003", "Goethe, Fichte, Schlegel"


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
    sizes = {"whisper-base": at_16k, "whisper-small": SMALL_CLIPS, "whisper-large-v3-turbo": TURBO_CLIPS}
    for size, names in sizes.items():
        model = WhisperForConditionalGeneration.from_pretrained(f"openai/{size}", dtype=torch.float32)
        tokenizer = Tokenizer.from_file(hf_hub_download(f"openai/{size}", "tokenizer.json"))
        for name in names:
            output = _generate(model, _features(WhisperFeatureExtractor(model.config.num_mel_bins), name))
            best_two = torch.cat(output.scores).topk(2).values
            results.setdefault(size, {})[name] = {
                "text": tokenizer.decode(output.sequences[0].tolist()).strip(),
                "language": tokenizer.id_to_token(int(output.sequences[0, 1])).strip("<|>"),
                "margin": round(float((best_two[:, 0] - best_two[:, 1]).min()), 3),
            }
    (random.FIXTURES / "transcripts.json").write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n")


def write_timed(_scratch):
    """whisper-tiny with timestamps: on each clip, with a vocabulary, and on the long recording."""
    model = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny", attn_implementation="eager")
    processor = WhisperProcessor.from_pretrained("openai/whisper-tiny")
    results = {name: _timed(model, processor, name) for name in CLIPS}
    prompt_ids = processor.get_prompt_ids(VOCABULARY, return_tensors="pt")
    prompted = _timed(model, processor, VOCABULARY_CLIP, prompt_ids=prompt_ids)
    results["prompted"] = prompted | {"clip": VOCABULARY_CLIP, "prompt": VOCABULARY}

    inputs = _inputs(processor, long_recordings.interview().samples, truncation=False, padding="longest")
    fallback = dict(temperature=(0.0, 0.2, 0.4, 0.6, 0.8, 1.0), logprob_threshold=-1.0, no_speech_threshold=0.6)
    for name, options in {"greedy": {}, "with fallback": fallback | {"compression_ratio_threshold": 1.35}}.items():
        torch.manual_seed(0)
        tokens = model.generate(**inputs, return_timestamps=True, task="transcribe", **options)[0]
        results.setdefault("interview", {})[name] = processor.decode(tokens, skip_special_tokens=True).strip()
    lines = (f"{json.dumps(name)}: {json.dumps(result, ensure_ascii=False)}" for name, result in results.items())
    (random.FIXTURES / "timed.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _timed(model, processor, name, **options):
    inputs = _inputs(processor, speech(name))
    options |= dict(return_timestamps=True, return_token_timestamps=True, force_unique_generate_call=True)
    output = model.generate(**inputs, task="transcribe", **options)
    tokens, times = output["sequences"][0].tolist(), output["token_timestamps"][0].tolist()
    first = tokens.index(model.generation_config.decoder_start_token_id)
    opening = model(inputs.input_features, decoder_input_ids=torch.tensor([[tokens[first]]])).logits[0, 0]
    logits = model(inputs.input_features, decoder_input_ids=torch.tensor([tokens])).logits[0, :, : random.END]
    logits[:, [token for token in model.generation_config.suppress_tokens if token < random.END]] = -torch.inf
    # A token starts where the one before it ends.
    said = [place for place in range(first, len(tokens)) if tokens[place] < random.END]
    return {
        "text": processor.decode([tokens[place] for place in said]).strip(),
        "no_speech": round(float(opening.softmax(0)[model.generation_config.no_timestamps_token_id - 1]), 4),
        "tokens": [tokens[place] for place in said],
        "times": [[round(time, 2) for time in times[place - 1 : place + 1]] for place in said],
        "chances": [round(float(logits[place - 1].softmax(0)[tokens[place]]), 3) for place in said],
    }


def _inputs(processor, samples, **options):
    return processor(samples, sampling_rate=16000, return_tensors="pt", return_attention_mask=True, **options)


def _features(extractor, name):
    return extractor(soundfile.read(clip_path(name))[0], sampling_rate=16000, return_tensors="pt").input_features


def _generate(model, features):
    return model.generate(features, task="transcribe", return_dict_in_generate=True, output_scores=True)
