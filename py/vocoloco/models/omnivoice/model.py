"""Speaks, designs and clones voices with OmniVoice."""

from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, cycle, pairwise

import numpy as np

from vocoloco.models.omnivoice import checkpoint, finishing, network, probe
from vocoloco.models.omnivoice.design import ATTRIBUTES, design_in, normalise_design
from vocoloco.models.omnivoice.duration import Pace, estimate_frames, weight_per_frame
from vocoloco.models.omnivoice.prompt import TAGS, prompt_ids
from vocoloco.models.omnivoice.sampler import QUALITIES, Prompt, Unmasking
from vocoloco.models.shared.batching import Batches
from vocoloco.models.shared.contracts import Diagnosis, PassCost, Speech
from vocoloco.models.shared.higgs_codec import codec
from vocoloco.models.shared.higgs_codec.cloner import HiggsCodecCloner, Settings
from vocoloco.models.shared.higgs_codec.config import Config as CodecConfig
from vocoloco.models.shared.options import options_of
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text import script
from vocoloco.text.languages.codes import language_names, require_language, training_hours
from vocoloco.text.languages.speaking_time import text_weight
from vocoloco.text.languages.writing import space_after
from vocoloco.text.script import Reading, Segment
from vocoloco.text.tokenizers.bpe import QwenTokenizer
from vocoloco.types.arrays import Floats, Ints
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore, portion
from vocoloco.types.voice import Voice
from vocoloco.weights.origin import digest

_MAX_PASS_SECONDS = 60
# Upstream finds speech under two seconds unreliable.
_SHORT_SECONDS = 2
_TYPICAL_REFERENCE_SECONDS = 8
# The codec's share of the work, for the progress bar.
_DECODING_SHARE = 0.03


class OmniVoice(HiggsCodecCloner[network.Config]):
    model_type = "omnivoice"
    main_parts = (checkpoint.PART, codec.DECODER)
    options = options_of(QUALITIES["balanced"])
    has_qualities = True
    attributes = ATTRIBUTES
    tags = TAGS

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return language_names()

    @classmethod
    def training_hours(cls, language: str) -> float | None:
        return training_hours(language)

    @classmethod
    def design_in(cls, prose: str) -> str | None:
        return design_in(prose)

    @classmethod
    def natural_reading(cls, request: SpeechRequest) -> Reading:
        weight_per_second = weight_per_frame(_rough_pace(request.voice)) * finishing.FRAME_RATE
        return Reading(lambda text: text_weight(text) / weight_per_second, _style(request)[0], shortest=_SHORT_SECONDS)

    @classmethod
    def require_speakable(cls, request: SpeechRequest, segment: Segment) -> None:
        seconds = _frames(request, segment, _rough_pace(request.voice)) / finishing.FRAME_RATE
        if seconds > _MAX_PASS_SECONDS:
            raise InputError(
                f"OmniVoice says up to {_MAX_PASS_SECONDS} s in one go, not {seconds:.0f}. "
                "Give a shorter text or duration, or leave raw mode off."
            )

    async def read_settings(self) -> Settings[network.Config]:
        config = await self.files.parse("config.json", network.Config.parse)
        return Settings(
            config,
            checkpoint.part(config, is_int8=self.files.origin.is_int8),
            await self.files.parse("tokenizer.json", QwenTokenizer),
            codec.Codec(self, await self.files.parse(codec.CONFIG_PATH, CodecConfig.parse)),
            f"omnivoice-{await self.files.parse(codec.CONFIG_PATH, digest)}",
        )

    def reference_clip(self, clip: Audio, *, raw: bool) -> Audio:
        return finishing.prepare_reference(clip, raw=raw)

    @classmethod
    def pass_cost(cls, request: SpeechRequest) -> PassCost:
        """Each segment has its own copy of the reference, and `fast` keeps its keys and values."""
        reference_seconds = request.voice.clip.duration if request.voice else _TYPICAL_REFERENCE_SECONDS
        return PassCost(7e6, largest_dispatch=0.7e9, longest_seconds=80, overhead_seconds=1 + reference_seconds)

    async def clips(
        self, request: SpeechRequest, segments: list[Segment], report: OnFraction, *, starts_alone: bool = True
    ) -> AsyncIterator[Speech]:
        voice, codec_name = await self.prepared_voice(request), await self.codec_name()
        # Without a reference each segment would get a new speaker, so the first becomes the others' reference.
        # A word or two is too little for that, and by itself often comes out as noise. So a sentence goes first.
        needs_sample = not (voice or request.raw) and _is_short(segments[0].spoken)
        unheard = [Segment("", self._sample(request), 0)] if needs_sample else []
        segments = unheard + segments
        tokenizer, (language, instruct) = (await self.settings()).tokenizer, _style(request)
        ids_of = partial(prompt_ids, tokenizer, language=language, instruct=instruct, raw=request.raw)

        async def embed_text(index: int) -> Floats:
            said_before = request.voice.text if request.voice else segments[0].spoken if index else None
            return await self._embed(ids_of(segments[index].spoken, reference_text=said_before))

        async def say(indices: range, texts: Sequence[Floats], report: OnFraction) -> list[Speech]:
            batch = segments[indices.start : indices.stop]
            noises = [request.noise(max(0, index - len(unheard))) for index in indices]
            made = await self._generate(request, batch, texts, voice, noises, portion(report, 0, 1 - _DECODING_SHARE))
            shares, speeches = np.linspace(1 - _DECODING_SHARE, 1, len(made) + 1).tolist(), []
            for segment, codes, share in zip(batch, made, pairwise(shares), strict=True):
                clip = await self.decode_audio(codes, portion(report, *share))
                clip = clip if request.raw else finishing.finish(clip, segment.duration)
                own = voice or Voice(segment.spoken, clip, design=request.instruct or "", codes={codec_name: codes})
                speeches.append(Speech(clip, own))
            return speeches

        alone = len(unheard) + 1 if starts_alone or not voice else 0
        async for speech in Batches(self, request, segments, embed_text).spoken(say, report, alone):
            is_heard, voice = bool(voice) or not unheard, speech.voice
            if is_heard:
                yield speech

    @classmethod
    def _sample(cls, request: SpeechRequest) -> str:
        """The text's first words, over again if need be, since a voice keeps the accent of its reference."""
        said = [part.spoken for part in script.segments(request.text, cls.reading(request)) if part.spoken]
        samples = accumulate(words + space_after(words) for words in cycle(said))
        return next(sample for sample in samples if not _is_short(sample)).strip()

    async def _generate(
        self,
        request: SpeechRequest,
        segments: list[Segment],
        texts: Sequence[Floats],
        voice: Voice | None,
        noises: "list[np.random.Generator]",
        report: OnFraction,
    ) -> list[Ints]:
        """Each segment's codes."""
        settings = await self.settings()
        no_reference = np.empty((settings.config.codebooks, 0), np.int32)
        reference = await self.voice_codes(voice, ignore) if voice else no_reference
        frames = [_frames(request, part, (voice.text, reference.shape[1]) if voice else None) for part in segments]
        prompts, sampling = (
            list(map(Prompt, texts, frames, noises)),
            replace(QUALITIES[request.quality], **request.model_options),
        )
        w = await self.load(settings.backbone)
        with self.gpu.workspace(rounds=not request.raw) as space:
            return await Unmasking(space, w, settings.config, prompts, reference, sampling).run(report)

    async def check(self, report: OnFraction) -> list[Diagnosis]:
        return await super().check(report) + probe.compare(await self.probe(report, rounds=True))

    async def probe(self, report: OnFraction, *, rounds: bool = False) -> Floats:
        """Our values for probe.PUBLISHED. With `rounds`, from the kernels that ordinary speech uses."""
        settings = await self.settings()
        ids = probe.token_ids(settings.tokenizer)
        w = await self.load(settings.backbone)
        with self.gpu.workspace(rounds=rounds) as space:
            computed = await probe.measure(space, w, settings.config, await self._embed(ids), probe.FRAMES, report)
        return np.concatenate([(await self._embed(probe.EMBEDDED_IDS))[:, :4], computed])

    async def _embed(self, ids: list[int]) -> Floats:
        part = (await self.settings()).backbone
        return await self.files.table_rows(part, checkpoint.TEXT_EMBEDDING, ids)


def _is_short(spoken: str) -> bool:
    return text_weight(spoken) < weight_per_frame(None) * finishing.FRAME_RATE * _SHORT_SECONDS


def _style(request: SpeechRequest) -> tuple[str | None, str | None]:
    language = require_language(request.language, language_names(), "omnivoice")
    return language, normalise_design(request.instruct, request.text)


def _rough_pace(voice: Voice | None) -> Pace | None:
    """From the clip, since a voice may have no codes yet."""
    return (voice.text, voice.clip.duration * finishing.FRAME_RATE) if voice else None


def _frames(request: SpeechRequest, segment: Segment, pace: Pace | None) -> int:
    if segment.duration is None:
        return estimate_frames(segment.spoken, pace, request.speed or 1)
    return max(1, int(segment.duration * finishing.FRAME_RATE))


MODEL = OmniVoice
