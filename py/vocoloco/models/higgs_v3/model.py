"""Speaks and clones voices with Higgs Audio v3."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing

import numpy as np

from vocoloco.audio.edit import padded
from vocoloco.models.higgs_v3 import checkpoint, delay, network, prompt
from vocoloco.models.higgs_v3.languages import languages
from vocoloco.models.higgs_v3.sampler import Prompt, Sampling, generate
from vocoloco.models.shared.higgs_codec import codec
from vocoloco.models.shared.higgs_codec.cloner import HiggsCodecCloner, Settings
from vocoloco.models.shared.higgs_codec.config import OFFICIAL as CODEC
from vocoloco.models.shared.options import options_of
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.streaming import Chunk, Streamer, Utterance, rough_seconds
from vocoloco.text.script import Segment
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore

# Upstream's limits, on the rows that it draws and on those together with the prompt.
_MAX_ROWS, _MAX_POSITIONS = 2048, 4096
_MAX_PASS_SECONDS = 60
# A take can run on, so it is cut at this many times its expected length, and a little. The slowest tag takes 1.5.
_LONGEST_SHARE, _SPARE_SECONDS = 2.5, 2
_SHORTEST_REFERENCE_SECONDS = 1
# A cloned clip of the longest length has a moment of silence added, which the codec has no room for.
_CLOSING_SECONDS = 0.25
_LONGEST_PIECE_FRAMES = 50


class HiggsV3(HiggsCodecCloner[network.Config], Streamer):
    model_type = "higgs_multimodal_qwen3"
    main_parts = (checkpoint.PART, codec.DECODER)
    options = options_of(Sampling)
    tags = tuple(prompt.TAGS)
    needs_transcript = False

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return languages()

    @classmethod
    def require_speakable(cls, request: SpeechRequest, segment: Segment) -> None:
        if (seconds := rough_seconds(segment.spoken)) > _MAX_PASS_SECONDS:
            raise InputError(
                f"Higgs Audio says up to {_MAX_PASS_SECONDS} s in one go, not {seconds:.0f}. "
                "Give a shorter text, or leave raw mode off."
            )

    async def read_settings(self) -> Settings[network.Config]:
        config = await self.files.parse("config.json", network.Config.parse)
        return Settings(
            config,
            checkpoint.part(config),
            await self.files.parse("tokenizer.json", prompt.parse_tokenizer),
            codec.Codec(self, CODEC, checkpoint.PATH, checkpoint.CODEC_PREFIX),
            # Not OmniVoice's, since nothing shows that the two copies of the codec have the same values.
            codec_name="higgs-v3",
        )

    def reference_clip(self, clip: Audio, *, raw: bool) -> Audio:
        """As upstream, it neither trims nor levels the clip."""
        if 0 < clip.duration - codec.MAX_ENCODED_SECONDS <= _CLOSING_SECONDS:
            clip = clip.between(0, codec.MAX_ENCODED_SECONDS)
        return padded(clip, 0, max(0, _SHORTEST_REFERENCE_SECONDS - clip.duration))

    async def pieces(self, utterance: Utterance, report: OnFraction) -> AsyncGenerator[Chunk]:
        settings, sampling = await self.settings(), Sampling(**utterance.request.model_options)
        embedded, limit = await self._prompt(utterance), row_limit(utterance.text, settings.config)
        expected_frames = (rough_seconds(utterance.text) + 1) * CODEC.frame_rate
        w, sent = await self.load(settings.backbone), 0
        with self.gpu.workspace() as space:
            drawn = generate(space, w, settings.config, embedded, limit, sampling, utterance.noise)
            async with aclosing(drawn):
                async for codes, is_last in drawn:
                    report(min(codes.shape[1] / expected_frames, 0.95))
                    sure = codes.shape[1] - (0 if is_last else codec.MARGIN_FRAMES)
                    # Pieces grow as the listener's buffer does, since each costs a plan and its margins.
                    is_due = utterance.is_live and sure - sent > min(sent / 2, _LONGEST_PIECE_FRAMES)
                    if is_last or is_due:
                        yield Chunk(await settings.codec.decode(codes, ignore, range(sent, sure)), codes[:, sent:sure])
                        sent = sure
        report(1)

    async def _prompt(self, utterance: Utterance) -> Prompt:
        settings, voice = await self.settings(), utterance.voice
        config = settings.config
        reference = np.empty((0, config.codebooks), np.int32)
        if voice:
            reference = delay.delayed(await self.voice_codes(voice, ignore), config)
        before, after = prompt.prompt_ids(
            settings.tokenizer, utterance.text, voice.text if voice else None, raw=utterance.request.raw
        )
        if len(before) + len(reference) + len(after) + row_limit(utterance.text, config) > _MAX_POSITIONS:
            raise InputError("The text and the voice are together too long for Higgs Audio. Shorten either.")
        text = await self.files.table_rows(settings.backbone, checkpoint.TEXT_EMBEDDING, before + after)
        return Prompt(text[: len(before)], reference, text[len(before) :])


def row_limit(text: str, config: network.Config) -> int:
    frames = round((_LONGEST_SHARE * rough_seconds(text) + _SPARE_SECONDS) * CODEC.frame_rate)
    return min(frames + config.codebooks - 1, _MAX_ROWS)


MODEL = HiggsV3
