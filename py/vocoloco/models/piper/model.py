"""Speaks English sentence by sentence with a Piper voice."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.ops.attention import MAX_ROW_KEYS
from vocoloco.gpu.runtime.segments import Segments
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models import defaults
from vocoloco.models.piper import checkpoint, network
from vocoloco.models.shared.contracts import PassCost, Speech
from vocoloco.models.shared.phonemic import PhonemeModel, Utterance, passes
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.languages.codes import find_language
from vocoloco.text.phonemes import Accent, Pronunciation, as_espeak
from vocoloco.types.arrays import Floats, Ints
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore, portion
from vocoloco.weights.files import Part

_FRAME_SAMPLES = 256
# The decoder's activations must fit one buffer.
_MAX_FRAMES = 4000
_PASS_COST = PassCost(scratch_bytes=15e6, largest_dispatch=0.4e9, longest_seconds=30, overhead_seconds=0.4)


@dataclass(frozen=True)
class Config:
    sample_rate: int
    symbol_ids: dict[str, int]
    noise: float
    duration_noise: float
    length_scale: float

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Config":
        if fields["num_speakers"] != 1 or fields["espeak"]["voice"] != "en":
            raise ValueError("only single-speaker voices that take British English phonemes are supported")
        ids = {symbol: ids[0] for symbol, ids in fields["phoneme_id_map"].items()}
        scales = fields["inference"]
        return Config(
            fields["audio"]["sample_rate"], ids, scales["noise_scale"], scales["noise_w"], scales["length_scale"]
        )

    def ids(self, phonemes: str) -> list[int]:
        blank = self.symbol_ids["_"]
        spaced = [found for symbol in f"^{phonemes}" for found in (self.symbol_ids[symbol], blank)]
        return [*spaced, self.symbol_ids["$"]]


class Piper(PhonemeModel):
    main_parts = (checkpoint.PART,)
    usual_sample_rate = 22_050

    @classmethod
    def recognises(cls, model_type: str | None, paths: Collection[str]) -> bool:
        """A voice is a network, and a config that is named after it."""
        return model_type is None and any(path.endswith(".onnx") and f"{path}.json" in paths for path in paths)

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return {"en": "English"}

    @classmethod
    def accent(cls, request: SpeechRequest) -> Accent:
        if request.language is not None and find_language(request.language, cls.languages()) is None:
            raise InputError(
                f"The starter voice speaks English, not {request.language!r}. Use the {defaults.CLONING} model."
            )
        return "en-gb"  # whatever its reader's own, that is what it was trained on

    @classmethod
    def letters_per_second(cls, request: SpeechRequest) -> float:
        return 14

    async def config(self) -> Config:
        return await self.files.parse(self.files.path_ending(".onnx.json"), Config.parse)

    async def parts(self) -> list[Part]:
        await self.config()
        # f32, because the voice is small, and durations are rounded up: f16 moves some by a frame.
        return [Part(checkpoint.PART, self.files.path_ending(".onnx"), "f32", checkpoint.describe)]

    async def pronounce(self, request: SpeechRequest, spoken: str) -> Pronunciation:
        return as_espeak(await super().pronounce(request, spoken))

    @classmethod
    def pass_cost(cls, request: SpeechRequest) -> PassCost:
        return _PASS_COST

    async def speak(self, utterances: Sequence[Utterance], request: SpeechRequest, report: OnFraction) -> list[Speech]:
        config = await self.config()
        config = replace(config, length_scale=config.length_scale / (request.speed or 1))
        ids = [np.array(config.ids(utterance.pronunciation.phonemes))[:, None] for utterance in utterances]
        waveforms = await self.synthesize(ids, config, utterances, report)
        return [Speech(Audio(samples, config.sample_rate)) for samples in waveforms]

    async def synthesize(
        self, ids: list[Ints], config: Config, utterances: Sequence[Utterance], report: OnFraction = ignore
    ) -> list[Floats]:
        symbols = Segments.of(map(len, ids), network.SYMBOL_GAP)
        _require_short(symbols.longest <= MAX_ROW_KEYS)
        w = await self.load((await self.parts())[0])

        def analyse() -> list[Tensor]:
            text, pairs = network.encode_text(w, ops.constants(ids, symbols)), zip(utterances, ids, strict=True)
            noise = [config.duration_noise * said.noise.standard_normal((len(own), 2)) for said, own in pairs]
            return [network.prior(w, text), network.log_durations(w, text, ops.constants(noise, symbols))]

        def render(part: slice, frames: Segments) -> Tensor:
            pairs = zip(utterances[part], lengths[part], strict=True)
            noise = [said.noise.standard_normal((rows, prior.channels // 2), np.float32) for said, rows in pairs]
            z = ops.gaussian(
                prior, ops.constants(sources[part], frames), ops.constant(config.noise * frames.join(noise))
            )
            return network.decode(w, network.reverse_flow(w, z))

        waveforms, longest = [], _PASS_COST.seconds_on(self.gpu) * config.sample_rate / _FRAME_SAMPLES
        with self.gpu.workspace() as space:
            prior, log_durations = await space.run(analyse, portion(report, 0, 0.1))
            durations = zip(symbols.split((await space.read(log_durations))[:, 0]), utterances, strict=True)
            counts = [symbol_frames(own, config, said.seconds) for own, said in durations]
            _require_short(all(own.sum() <= _MAX_FRAMES for own in counts))
            sources = symbols.sources([np.repeat(np.arange(len(own)), own.astype(np.int32)) for own in counts])
            lengths = list(map(len, sources))
            for part, frames, on_fraction in passes(lengths, network.FRAME_GAP, longest, portion(report, 0.1, 1)):
                samples = await self.gpu.evaluate(partial(render, part, frames), on_fraction)
                waveforms += frames.upsampled(_FRAME_SAMPLES).split(samples[:, 0])
        return waveforms


def symbol_frames(log_durations: Floats, config: Config, seconds: float | None) -> Floats:
    """How long each symbol lasts, in whole frames."""
    frames: Floats = np.ceil(np.exp(log_durations) * np.float32(config.length_scale))
    if seconds is not None:
        wanted = max(1, seconds * config.sample_rate / _FRAME_SAMPLES)
        frames = np.diff(np.rint(np.cumsum(frames) * wanted / frames.sum()), prepend=0)
    return frames


def _require_short(is_short: bool) -> None:
    if not is_short:
        raise InputError("The starter voice says at most 45 s in one go. Shorten the text, or leave raw mode off.")


MODEL = Piper
