"""The upstream implementations as a contender, run as their own packages run them: eagerly, with SDPA attention."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import transformers
from omnivoice.models.omnivoice import OmniVoice, OmniVoiceConfig
from safetensors.torch import load_file

from .checkpoints import Checkpoint
from .contest import Contender, stopwatch
from .workloads import CodecDecoder, OmniVoiceStep, WhisperEncoder, WhisperToken, Workload

Job = Callable[[], torch.Tensor]


def cuda_name() -> str | None:
    return str(torch.cuda.get_device_name()) if torch.cuda.is_available() else None


def start(work: Workload, device: str) -> Contender:
    """In f16 on CUDA. The CPU only serves to test this file, and most have no quick f16."""
    dtype = torch.float16 if device == "cuda" else torch.float32
    items = 1
    match work:
        case OmniVoiceStep():
            job = _omnivoice_step(work, device, dtype)
        case WhisperEncoder():
            job = _whisper_encoder(work, device, dtype)
        case WhisperToken():
            job, items = _whisper_token(work, device, dtype), len(work.tokens)
        case CodecDecoder():
            job = _codec_decoder(work, device, dtype)
    last = torch.empty(0)

    def run() -> None:
        nonlocal last
        with torch.inference_mode():
            last = job()
        if device == "cuda":
            torch.cuda.synchronize()

    settings = f"{cuda_name() if device == 'cuda' else 'ON THE CPU'}, {str(dtype).removeprefix('torch.')}"
    return Contender(
        "Upstream PyTorch",
        settings,
        stopwatch(run, items),
        lambda: last.float().cpu().numpy(),
        rounds=dtype != torch.float32,
    )


def _omnivoice_step(work: OmniVoiceStep, device: str, dtype: torch.dtype) -> Job:
    """As in `OmniVoice._generate_iterative`: a batch of two, with the unconditional half padded."""
    config = OmniVoiceConfig(**work.checkpoint.config)
    model = _load(OmniVoice._from_config(config, attn_implementation="sdpa", dtype=dtype), work.checkpoint, device)
    rows, frames = work.rows, work.frames

    ids = np.full((2, config.num_audio_codebook, rows), config.audio_mask_id)
    ids[0] = np.hstack([np.tile(work.text_ids, (config.num_audio_codebook, 1)), work.reference, work.target])
    ids[1, :, :frames] = work.target
    is_audio = np.stack([np.arange(rows) >= len(work.text_ids), np.arange(rows) < frames])
    sees = np.stack([np.ones((rows, rows), bool), np.outer(is_audio[1], is_audio[1]) | np.eye(rows, dtype=bool)])
    given = {"input_ids": ids, "audio_mask": is_audio, "attention_mask": sees[:, None]}
    inputs = {name: torch.from_numpy(values).to(device) for name, values in given.items()}

    def step() -> torch.Tensor:
        logits = model(**inputs).logits.to(torch.float32)
        conditional, unconditional = logits[0, :, -frames:], logits[1, :, :frames]
        return (conditional + work.guidance * (conditional - unconditional)).transpose(0, 1).flatten(1)

    return step


def _whisper_encoder(work: WhisperEncoder, device: str, dtype: torch.dtype) -> Job:
    model = _whisper(work.checkpoint, device, dtype).model
    mel = torch.from_numpy(work.mel.T[None].copy()).to(device, dtype)

    def encode() -> torch.Tensor:
        encoded = model.encoder(mel).last_hidden_state
        crosses = [layer.encoder_attn for layer in model.decoder.layers]
        return torch.cat([torch.cat([cross.k_proj(encoded), cross.v_proj(encoded)], dim=-1) for cross in crosses])

    return encode


def _whisper_token(work: WhisperToken, device: str, dtype: torch.dtype) -> Job:
    model = _whisper(work.checkpoint, device, dtype)
    encoded = (torch.from_numpy(work.encoded[None]).to(device, dtype),)
    tokens = torch.from_numpy(work.tokens[None]).to(device)
    # The first step fills this, and so the audio's keys and values are part of the warm-up alone.
    audio_cache = transformers.DynamicCache()

    def decode() -> torch.Tensor:
        cache = transformers.EncoderDecoderCache(transformers.DynamicCache(), audio_cache)
        for count, token in enumerate(tokens.split(1, dim=1), start=1):
            logits = model(encoder_outputs=encoded, decoder_input_ids=token, cache=cache).logits[0, 0]
            best = logits.argmax()
            if count % work.tokens_per_readback == 0:
                best.item()
        return logits

    return decode


def _codec_decoder(work: CodecDecoder, device: str, dtype: torch.dtype) -> Job:
    config = transformers.HiggsAudioV2TokenizerConfig(**work.checkpoint.config)
    model = _load(transformers.HiggsAudioV2TokenizerModel(config).to(dtype), work.checkpoint, device)
    return lambda: model.decode(torch.from_numpy(work.codes[None]).to(device)).audio_values[0, 0].cpu()


def _whisper(checkpoint: Checkpoint, device: str, dtype: torch.dtype) -> Any:
    transformers.logging.disable_progress_bar()
    model = transformers.WhisperForConditionalGeneration.from_pretrained(checkpoint.folder, dtype=dtype)
    return model.to(device).eval()


def _load(model: Any, checkpoint: Checkpoint, device: str) -> Any:
    # Not strict, because the codec's encoder is left out. Any other gap fails the check of the outputs.
    model.load_state_dict(load_file(checkpoint.folder / "model.safetensors"), strict=False)
    return model.to(device).eval()
