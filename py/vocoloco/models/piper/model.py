"""Speaks English sentence by sentence with a Piper voice."""

import re
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from vocoloco.arrays import Floats
from vocoloco.audio.clip import Audio
from vocoloco.errors import InputError
from vocoloco.gpu import ops
from vocoloco.gpu.ops.attention import MAX_ROW_KEYS
from vocoloco.gpu.tensor import Tensor
from vocoloco.models.base import Speaker, Speech
from vocoloco.models.lookahead import Lookahead
from vocoloco.models.piper import checkpoint, network
from vocoloco.models.request import SpeechRequest
from vocoloco.progress import OnFraction, boundaries, ignore, portion
from vocoloco.text.english.spoken import spoken_form
from vocoloco.text.languages import find_language
from vocoloco.text.phonemes import Phonemizer, as_espeak, load_phonemizer
from vocoloco.text.script import Reading, Segment
from vocoloco.weights.files import Part

_FRAME_SAMPLES = 256
_LETTERS_PER_SECOND = 14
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
        return [
            *(found for symbol in f"^{phonemes}" for found in (self.symbol_ids[symbol], blank)),
            self.symbol_ids["$"],
        ]


class Piper(Speaker):
    main_parts = (checkpoint.PART,)
    _phonemizer: Phonemizer | None = None

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return {"en": "English"}

    @classmethod
    def natural_reading(cls, request: SpeechRequest) -> Reading:
        if request.language is not None and find_language(request.language, cls.languages()) is None:
            raise InputError(f"The starter voice speaks English, not {request.language!r}. Use the omnivoice model.")
        return Reading(_seconds, "en", reads_phonemes=True)

    @classmethod
    def raw_spoken(cls, text: str, reading: Reading) -> str:
        # Even raw text is spelled out, because upstream's phonemizer does that too.
        return spoken_form(text)

    @classmethod
    def require_speakable(cls, request: SpeechRequest, segment: Segment) -> None:
        _require_readable(segment.spoken)
        natural = _seconds(segment.spoken)
        if segment.duration is not None and not 0.1 <= natural / segment.duration <= 4:
            raise InputError(
                f"The text takes about {_seconds(request.text):.1f} s to say. Give a duration nearer to that."
            )

    async def config(self) -> Config:
        return await self.files.parse(self.files.path_ending(".onnx.json"), Config.parse)

    async def parts(self) -> list[Part]:
        await self.config()
        # f32, because the voice is small, and durations are rounded up: f16 moves some by a frame.
        return [Part(checkpoint.PART, self.files.path_ending(".onnx"), "f32", checkpoint.describe)]

    async def phonemes(self, spoken: str) -> str:
        self._phonemizer = self._phonemizer or await load_phonemizer("en-gb", self.services.read_asset)
        return as_espeak(self._phonemizer(spoken)).phonemes

    async def clips(self, request: SpeechRequest, segments: list[Segment], report: OnFraction) -> AsyncIterator[Speech]:
        config = await self.config()
        config = replace(config, length_scale=config.length_scale / (request.speed or 1))
        shares = boundaries(len(segment.spoken) for segment in segments)

        async def say(index: int, ids: list[int]) -> Floats:
            report_part = portion(report, *shares[index : index + 2])
            return await self.synthesize(ids, config, request.noise(index), segments[index].duration, report_part)

        with Lookahead(lambda index: self.phonemes(segments[index].spoken), len(segments)) as phonemes:
            for index in range(len(segments)):
                samples = await self.services.recovering(partial(say, index, config.ids(await phonemes.take())))
                yield Speech(Audio(samples, config.sample_rate))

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


def _seconds(spoken: str) -> float:
    return len(spoken) / _LETTERS_PER_SECOND


def _require_readable(spoken: str) -> None:
    """Refuses what would otherwise be left out in silence."""
    if unreadable := re.search(r"[^\W_]{0,20}[^\W_A-Za-z][^\W_]{0,20}", spoken):
        raise InputError(
            f"The starter voice cannot read {unreadable[0]!r}. Spell it in English, or use the omnivoice model."
        )
    if not re.search("[A-Za-z]", spoken):
        raise InputError("The text has nothing that can be spoken. Give some words.")


def _require_short(is_short: bool) -> None:
    if not is_short:
        raise InputError("The starter voice says at most 45 s in one go. Shorten the text, or leave raw mode off.")


MODEL = Piper
