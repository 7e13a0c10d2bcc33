"""Speaks and clones voices with VoxCPM 1.5."""

import re
import unicodedata
from collections.abc import AsyncGenerator, Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from vocoloco.audio.resample import TORCHAUDIO_ZEROS, resample
from vocoloco.models.shared.options import options_of
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.streaming import Chunk, Streamer, Utterance, rough_seconds
from vocoloco.models.voxcpm import checkpoint, vae
from vocoloco.models.voxcpm.config import Config
from vocoloco.models.voxcpm.sampler import QUALITIES, Prompt, Sampler
from vocoloco.models.voxcpm.tokenizer import Tokenizer
from vocoloco.text.script import Segment
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore, portion
from vocoloco.types.voice import Voice
from vocoloco.weights.files import Part
from vocoloco.weights.origin import digest

_MAX_PASS_SECONDS = 120
# Upstream's rules. Speech with this many patches a token has run on, and is tried again. It is cut off a little later.
_RUNAWAY_PATCHES_PER_TOKEN, _SPARE_PATCHES, _ATTEMPTS = 6, 10, 3
_FEWEST_PATCHES, _MOST_PATCHES = 4, 4096
# The end of a reference is decoded before the speech, as its context, and counts towards its length.
_CONTEXT_PATCHES = 2
# The decoder's share of the work, for the progress bar.
_DECODING_SHARE = 0.08


@dataclass(frozen=True)
class Settings:
    config: Config
    tokenizer: Tokenizer
    backbone: Part
    decoder: Part
    encoder: Part


class VoxCpm(Streamer):
    model_type = "voxcpm"
    main_parts = (checkpoint.BACKBONE, checkpoint.DECODER)
    usual_sample_rate = 44_100
    cloning_parts = (checkpoint.ENCODER,)
    options = options_of(QUALITIES["balanced"])
    has_qualities = True
    _settings: Settings | None = None

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return {"zh": "Chinese", "en": "English"}

    @classmethod
    def require_speakable(cls, request: SpeechRequest, segment: Segment) -> None:
        if (seconds := rough_seconds(segment.spoken)) > _MAX_PASS_SECONDS:
            raise InputError(
                f"VoxCPM says up to about {_MAX_PASS_SECONDS} s in one go, not {seconds:.0f}. "
                "Give a shorter text, or leave raw mode off."
            )

    async def settings(self) -> Settings:
        if self._settings:
            return self._settings
        config = await self.files.parse("config.json", Config.parse)

        def fitting_tokenizer(description: dict[str, Any]) -> Tokenizer:
            if (tokenizer := Tokenizer(description)).size > config.vocabulary:
                raise ValueError("it has more tokens than the model")
            return tokenizer

        tokenizer = await self.files.parse("tokenizer.json", fitting_tokenizer)
        self._settings = Settings(config, tokenizer, *checkpoint.parts(config, is_int8=self.files.origin.is_int8))
        return self._settings

    async def parts(self) -> list[Part]:
        settings = await self.settings()
        return [settings.backbone, settings.decoder, settings.encoder]

    async def codec_name(self) -> str:
        return f"voxcpm-{digest(astuple((await self.settings()).config.vae))}"

    async def tokenize(self, text: str) -> list[int]:
        return (await self.settings()).tokenizer.encode(text)

    async def voice_codes(self, voice: Voice, report: OnFraction, *, raw: bool = False) -> Floats:
        """Latents of [channels, frames]. The clip is neither trimmed nor levelled, whether raw or not."""
        settings, name = await self.settings(), await self.codec_name()
        config = settings.config
        if name not in voice.codes:
            samples = resample(voice.clip, config.vae.sample_rate, TORCHAUDIO_ZEROS)
            # On the left, because speech goes on from the clip's end.
            samples = np.pad(samples, (-len(samples) % config.patch_samples, 0))
            w = await self.load(settings.encoder)
            voice.codes[name] = (await vae.encode(self.gpu, w, config.vae, samples, report)).T
        latents = voice.codes[name]
        channels, frames = latents.shape
        if channels != config.vae.channels or frames % config.patch_frames or not frames:
            raise InputError("This voice's data for VoxCPM is damaged. Clone it again from its recording.")
        return latents.astype(np.float32, copy=False)

    async def pieces(self, utterance: Utterance, report: OnFraction) -> AsyncGenerator[Chunk]:
        settings, request = await self.settings(), utterance.request
        config, sampling = settings.config, replace(QUALITIES[request.quality], **request.model_options)
        prompt, runaway = await self.prompt(utterance)
        context = prompt.reference[-_CONTEXT_PATCHES * config.patch_frames :]
        expected_frames = 1 + rough_seconds(utterance.text) * config.vae.sample_rate / config.vae.frame_samples
        backbone, vae_weights = await self.load(settings.backbone), await self.load(settings.decoder)

        with self.gpu.workspace(rounds=not request.raw) as space:
            sampler = Sampler(space, backbone, config, prompt, sampling)
            decoder = vae.Decoder(space, vae_weights, config.vae, context)

            async def decoded(latents: Floats, on_fraction: OnFraction = ignore) -> Chunk:
                return Chunk(Audio(await decoder.decode(latents, on_fraction), config.vae.sample_rate), latents.T)

            all_frames = 0
            for _ in range(_ATTEMPTS):
                attempt = []
                async for latents in sampler.patches(utterance.noise):
                    attempt.append(latents)
                    all_frames += len(latents)
                    report(min(all_frames / expected_frames, 1) * (1 - _DECODING_SHARE))
                    if utterance.is_live:
                        yield await decoded(latents)
                if utterance.is_live or sum(map(len, [context, *attempt])) < runaway * config.patch_frames:
                    break
            if not utterance.is_live:
                yield await decoded(np.concatenate(attempt), portion(report, 1 - _DECODING_SHARE, 1))
            report(1)

    async def prompt(self, utterance: Utterance) -> tuple[Prompt, int]:
        """What the sampler starts from, and how many patches would mean that it had run on."""
        settings, voice = await self.settings(), utterance.voice
        config, tokenizer, text = settings.config, settings.tokenizer, re.sub(r"\s+", " ", utterance.text)
        reference = np.empty((0, config.vae.channels), np.float32)
        whole_text = text
        if voice:
            reference = (await self.voice_codes(voice, ignore)).T
            whole_text = voice.text + text if utterance.request.raw else _joined(voice.text, text)
        ids = [*tokenizer.encode(whole_text), tokenizer.audio_start]

        room = config.max_positions - len(ids) - len(reference) // config.patch_frames
        if room < _FEWEST_PATCHES:
            raise InputError(
                f"The text and the voice's transcript have {len(ids):,} tokens, which leaves VoxCPM no room to speak. "
                "Shorten them."
            )
        runaway = _RUNAWAY_PATCHES_PER_TOKEN * len(tokenizer.encode(text))
        embedded = await self.files.table_rows(settings.backbone, checkpoint.TEXT_EMBEDDING, ids)
        return Prompt(embedded, reference, _FEWEST_PATCHES, min(runaway + _SPARE_PATCHES, _MOST_PATCHES, room)), runaway


def _joined(transcript: str, text: str) -> str:
    """Upstream puts nothing between them, which makes one word of two wherever words are spaced."""
    is_unspaced = all(unicodedata.east_asian_width(character) in "WF" for character in transcript[-1:] + text[:1])
    return transcript + text if is_unspaced else f"{transcript.rstrip()} {text.lstrip()}"


MODEL = VoxCpm
