"""What OmniVoice and Higgs Audio have in common: a Qwen3 backbone that speaks in this codec's codes."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from vocoloco.models.shared.contracts import CodecCloner
from vocoloco.models.shared.higgs_codec.codec import ENCODER, Codec
from vocoloco.text.tokenizers.bpe import QwenTokenizer
from vocoloco.types.arrays import Ints
from vocoloco.types.audio import Audio
from vocoloco.types.progress import OnFraction
from vocoloco.types.voice import Voice
from vocoloco.weights.files import Part

Config = TypeVar("Config")


@dataclass(frozen=True)
class Settings(Generic[Config]):
    config: Config
    backbone: Part
    tokenizer: QwenTokenizer
    codec: Codec
    # Under which a voice keeps its codes. Every copy of the model has it, wherever it came from.
    codec_name: str


class HiggsCodecCloner(CodecCloner, Generic[Config]):
    cloning_parts = (ENCODER,)
    _settings: Settings[Config] | None = None

    @abstractmethod
    async def read_settings(self) -> Settings[Config]: ...

    @abstractmethod
    def reference_clip(self, clip: Audio, *, raw: bool) -> Audio:
        """A voice's clip as the codec should hear it."""

    async def settings(self) -> Settings[Config]:
        self._settings = self._settings or await self.read_settings()
        return self._settings

    async def parts(self) -> list[Part]:
        settings = await self.settings()
        return [settings.backbone, settings.codec.decoder, settings.codec.encoder]

    async def codec_name(self) -> str:
        return (await self.settings()).codec_name

    async def voice_codes(self, voice: Voice, report: OnFraction, *, raw: bool = False) -> Ints:
        if (name := await self.codec_name()) not in voice.codes:
            voice.codes[name] = await self.encode_audio(self.reference_clip(voice.clip, raw=raw), report)
        return (await self.settings()).codec.checked(voice.codes[name])

    async def tokenize(self, text: str) -> list[int]:
        return (await self.settings()).tokenizer.encode(text)

    async def encode_audio(self, audio: Audio, report: OnFraction) -> Ints:
        return await (await self.settings()).codec.encode(audio, report)

    async def decode_audio(self, codes: Ints, report: OnFraction) -> Audio:
        return await (await self.settings()).codec.decode(codes, report)
