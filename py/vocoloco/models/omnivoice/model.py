"""Speaks, designs and clones voices with OmniVoice."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vocoloco.arrays import Floats, Ints
from vocoloco.audio.clip import Audio
from vocoloco.errors import InputError
from vocoloco.models.base import Check, Cloner
from vocoloco.models.higgs_codec import codec
from vocoloco.models.higgs_codec.config import Config as CodecConfig
from vocoloco.models.lookahead import Lookahead
from vocoloco.models.omnivoice import checkpoint, finishing, network, probe
from vocoloco.models.omnivoice.design import ATTRIBUTES, normalise_design
from vocoloco.models.omnivoice.duration import estimate_frames, text_weight, weight_per_frame
from vocoloco.models.omnivoice.prompt import prompt_ids, with_closing_punctuation
from vocoloco.models.omnivoice.sampler import QUALITIES, Prompt, unmask
from vocoloco.models.request import MAX_SEGMENT_SECONDS, Segment, SpeechRequest, Voice
from vocoloco.progress import OnFraction, boundaries, portion
from vocoloco.text import split
from vocoloco.text.bpe import QwenTokenizer
from vocoloco.text.languages import language_names, require_language
from vocoloco.weights.files import Part

_SAMPLING_OPTIONS = ("steps", "guidance_scale", "position_temperature", "class_temperature")
_MAX_PASS_SECONDS = 60
# The codec's share of the work, for the progress bar.
_DECODING_SHARE = 0.03


@dataclass(frozen=True)
class Settings:
    config: network.Config
    backbone: Part
    tokenizer: QwenTokenizer
    codec: codec.Codec


class OmniVoice(Cloner):
    main_parts = (checkpoint.PART, codec.DECODER)
    cloning_parts = (codec.ENCODER,)
    controls = frozenset({"voice", "instruct", *_SAMPLING_OPTIONS})
    attributes = ATTRIBUTES
    _settings: Settings | None = None

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return language_names()

    @classmethod
    def segments(cls, request: SpeechRequest) -> list[Segment]:
        _style(request)
        segments = [Segment(request.text, request.text, 0.0)] if request.raw else cls._split(request)
        shares = np.diff(_boundaries(segments))
        frames = max(
            _frames(request, part.spoken, request.voice, share) for part, share in zip(segments, shares, strict=True)
        )
        if frames > _MAX_PASS_SECONDS * finishing.FRAME_RATE:
            raise InputError(
                f"OmniVoice says up to {_MAX_PASS_SECONDS} s in one go, not {frames // finishing.FRAME_RATE}. "
                "Give a shorter text or duration, or leave raw mode off."
            )
        return segments

    @staticmethod
    def _split(request: SpeechRequest) -> list[Segment]:
        if not any(character.isalnum() for character in request.text):
            raise InputError("The text has nothing that can be spoken. Give some words.")

        if request.duration:
            weight_per_second = text_weight(request.text) / request.duration
        else:
            weight_per_second = weight_per_frame(request.voice) * finishing.FRAME_RATE * (request.speed or 1)
        cap = MAX_SEGMENT_SECONDS * weight_per_second
        texts = [
            text
            for text in split.pack(split.sentences(request.text, text_weight, cap), text_weight, cap)
            if text.strip()
        ]
        pauses = [finishing.PAUSE_SECONDS] * (len(texts) - 1) + [0.0]
        # Upstream deletes line breaks, which would run wrapped words together.
        return [Segment(text, " ".join(text.split()), pause) for text, pause in zip(texts, pauses, strict=True)]

    @classmethod
    def reference_clip(cls, audio: Audio, *, has_text: bool, raw: bool) -> Audio:
        return finishing.prepare_reference(audio, has_text=has_text, raw=raw)

    async def settings(self) -> Settings:
        if self._settings:
            return self._settings
        config = await self.files.parse("config.json", network.Config.parse)
        self._settings = Settings(
            config,
            checkpoint.part(config, is_int8=self.files.origin.is_int8),
            await self.files.parse("tokenizer.json", QwenTokenizer),
            codec.Codec(self, await self.files.parse(codec.CONFIG_PATH, CodecConfig.parse)),
        )
        return self._settings

    async def parts(self) -> list[Part]:
        settings = await self.settings()
        return [settings.backbone, settings.codec.decoder, settings.codec.encoder]

    async def clips(self, request: SpeechRequest, segments: list[Segment], report: OnFraction) -> AsyncIterator[Audio]:
        backbone, decoder, _ = await self.parts()
        # Both downloads come first, so that neither can fail after minutes of work.
        for part in (backbone, decoder):
            await self.files.prepare(part)
        shares, seeds = _boundaries(segments), request.segment_seeds(len(segments))

        async def embed_text(index: int) -> Floats:
            # Without a reference, each segment would get a new speaker. The first becomes the others' reference.
            said_before = request.voice.text if request.voice else segments[0].spoken if index else None
            return await self._embed_prompt(request, segments[index].spoken, said_before)

        async def say(index: int, text: Floats, voice: Voice | None) -> tuple[Ints, Audio]:
            start, stop = shares[index : index + 2]
            decoding = stop - _DECODING_SHARE * (stop - start)
            frames, random = (
                _frames(request, segments[index].spoken, voice, stop - start),
                np.random.default_rng(seeds[index]),
            )
            codes = await self._generate(request, text, voice, frames, random, portion(report, start, decoding))
            return codes, await self.decode_audio(codes, portion(report, decoding, stop))

        voice = request.voice
        with Lookahead(embed_text, len(segments)) as texts:
            for index, segment in enumerate(segments):
                codes, clip = await self.services.recovering(partial(say, index, await texts.take(), voice))
                voice = voice or Voice(segment.spoken, self.files.origin.name, codes, None)
                yield clip

    def assemble(self, request: SpeechRequest, segments: list[Segment], clips: list[Audio]) -> Audio:
        if request.raw:
            return clips[0]
        pauses, rms = [segment.pause_after for segment in segments], request.voice.rms if request.voice else None
        return finishing.finish(clips, pauses, rms, keep_length=request.duration is not None)

    async def _embed_prompt(self, request: SpeechRequest, text: str, reference_text: str | None) -> Floats:
        tokenizer, (language, instruct) = (await self.settings()).tokenizer, _style(request)
        return await self._embed(
            prompt_ids(
                tokenizer, text, language=language, instruct=instruct, reference_text=reference_text, raw=request.raw
            )
        )

    async def _generate(
        self,
        request: SpeechRequest,
        text: Floats,
        voice: Voice | None,
        frames: int,
        random: np.random.Generator,
        report: OnFraction,
    ) -> Ints:
        """The codes of one segment."""
        settings = await self.settings()
        reference = settings.codec.checked(voice.codes) if voice else np.empty((settings.config.codebooks, 0), np.int32)
        given = {name: value for name in _SAMPLING_OPTIONS if (value := getattr(request, name)) is not None}
        sampling = replace(QUALITIES[request.quality], **given)
        w = await self.load(settings.backbone)
        with self.gpu.workspace(rounds=not request.raw) as space:
            return await unmask(space, w, settings.config, Prompt(text, reference, frames), sampling, random, report)

    async def clone(self, audio: Audio, clip: Audio, text: str, *, raw: bool, report: OnFraction) -> Voice:
        text = text if raw else with_closing_punctuation(" ".join(text.split()))
        return Voice(
            text, self.files.origin.name, await self.encode_audio(clip, report), finishing.reference_rms(audio)
        )

    async def tokenize(self, text: str) -> list[int]:
        return (await self.settings()).tokenizer.encode(text)

    async def encode_audio(self, audio: Audio, report: OnFraction) -> Ints:
        return await (await self.settings()).codec.encode(audio, report)

    async def decode_audio(self, codes: Ints, report: OnFraction) -> Audio:
        return await (await self.settings()).codec.decode(codes, report)

    async def check(self, report: OnFraction) -> list[Check]:
        return await super().check(report) + probe.compare(await self.probe(report, rounds=True))

    async def probe(self, report: OnFraction, *, rounds: bool = False) -> Floats:
        """Our values for probe.PUBLISHED. With `rounds`, from the kernels that ordinary speech uses."""
        settings = await self.settings()
        ids = prompt_ids(
            settings.tokenizer,
            probe.TEXT,
            language=probe.LANGUAGE,
            instruct=probe.INSTRUCT,
            reference_text=None,
            raw=True,
        )
        w = await self.load(settings.backbone)
        with self.gpu.workspace(rounds=rounds) as space:
            computed = await probe.measure(space, w, settings.config, await self._embed(ids), probe.FRAMES, report)
        return np.concatenate([(await self._embed(probe.EMBEDDED_IDS))[:, :4], computed])

    async def _embed(self, ids: list[int]) -> Floats:
        part = (await self.settings()).backbone
        return await self.files.table_rows(part, checkpoint.TEXT_EMBEDDING, ids)


def _style(request: SpeechRequest) -> tuple[str | None, str | None]:
    language = require_language(request.language, language_names(), "omnivoice")
    return language, normalise_design(request.instruct, request.text)


def _boundaries(segments: list[Segment]) -> list[float]:
    return boundaries(text_weight(segment.spoken) or 1 for segment in segments)


def _frames(request: SpeechRequest, text: str, voice: Voice | None, share: float) -> int:
    if request.duration is None:
        return estimate_frames(text, voice, request.speed or 1)
    return max(1, int(request.duration * share * finishing.FRAME_RATE))
