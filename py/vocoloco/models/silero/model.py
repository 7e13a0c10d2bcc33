"""Silero VAD as the engine sees it."""

from collections.abc import Mapping, Sequence

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.segments import Segments
from vocoloco.models.shared.contracts import SpeechDetector
from vocoloco.models.silero import checkpoint, network
from vocoloco.types.arrays import Floats
from vocoloco.weights.files import Part


class Silero(SpeechDetector):
    model_type = "silero"
    main_parts = (checkpoint.PART,)

    @classmethod
    def languages(cls) -> Mapping[str, str]:
        return {}

    async def parts(self) -> list[Part]:
        return [
            Part(checkpoint.PART, self.files.path_ending(".safetensors"), "f32", checkpoint.describe, is_guest=True)
        ]

    async def chances(self, stretches: Sequence[Floats]) -> list[Floats]:
        w, spectra = await self.load(*await self.parts()), list(map(network.spectra, stretches))
        segments = Segments.of(map(len, spectra))
        chances = await self.gpu.evaluate(lambda: network.speech_chances(w, ops.constants(spectra, segments)))
        return segments.split(chances[:, 0])


MODEL = Silero
