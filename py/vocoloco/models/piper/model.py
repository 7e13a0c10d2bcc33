"""Speaks English sentence by sentence with a Piper voice."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.ops.attention import MAX_ROW_KEYS
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models import defaults
from vocoloco.models.piper import checkpoint, network
from vocoloco.models.shared.contracts import Speech
from vocoloco.models.shared.phonemic import PhonemeModel
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.languages.codes import find_language
from vocoloco.text.phonemes import Accent, Pronunciation, as_espeak
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnFraction, ignore, portion
from vocoloco.weights.files import Part

_FRAME_SAMPLES = 256
# The decoder's activations must fit one buffer.
_MAX_FRAMES = 4000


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

    async def speak(
        self,
        pronunciation: Pronunciation,
        request: SpeechRequest,
        seconds: float | None,
        noise: "np.random.Generator",
        report: OnFraction,
    ) -> Speech:
        config = await self.config()
        config = replace(config, length_scale=config.length_scale / (request.speed or 1))
        samples = await self.synthesize(config.ids(pronunciation.phonemes), config, noise, seconds, report)
        return Speech(Audio(samples, config.sample_rate))

    async def synthesize(
        self,
        ids: list[int],
        config: Config,
        random: np.random.Generator,
        seconds: float | None = None,
        report: OnFraction = ignore,
    ) -> Floats:
        _require_short(len(ids) <= MAX_ROW_KEYS)
        w = await self.load((await self.parts())[0])

        def analyse() -> list[Tensor]:
            text = network.encode_text(w, ops.constant(np.array(ids)[:, None]))
            noise = ops.constant(config.duration_noise * random.standard_normal((len(ids), 2)))
            return [network.prior(w, text), network.log_durations(w, text, noise)]

        def render() -> Tensor:
            noise = config.noise * random.standard_normal((len(sources), prior.channels // 2), np.float32)
            z = ops.gaussian(prior, ops.constant(sources[:, None]), ops.constant(noise))
            return network.decode(w, network.reverse_flow(w, z))

        with self.gpu.workspace() as space:
            prior, log_durations = await space.run(analyse, portion(report, 0, 0.1))
            frames = symbol_frames((await space.read(log_durations))[:, 0], config, seconds)
            _require_short(frames.sum() <= _MAX_FRAMES)
            sources = np.repeat(np.arange(len(ids)), frames.astype(np.int32))
            return (await self.gpu.evaluate(render, portion(report, 0.1, 1)))[:, 0]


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
