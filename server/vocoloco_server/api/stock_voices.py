"""What OpenAI's stock voices, such as `alloy`, stand for in each kind of model."""

import zlib
from dataclasses import replace

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models import speech_models
from vocoloco.models.shared.contracts import Cloner, SpeechModel
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.studio.voices.designing import SAMPLE, design_voice
from vocoloco.text.languages.codes import find_language
from vocoloco.types.progress import OnProgress
from vocoloco.types.voice import Voice

_KEPT_VOICES = 64


def with_stand_in(request: SpeechRequest, model: SpeechModel, stock_voice: str) -> SpeechRequest:
    """The server's default voice if the model can speak in it, else the preset that stands in, else no voice."""
    if request.special_options() & model.controls() & {"voice", "preset"}:
        return request
    language = find_language(request.language or "", model.languages())
    suited = (preset for preset in model.presets.values() if language in (None, preset.language))
    stand_in = next((preset.name for preset in suited if preset.stock_name == stock_voice), None)
    return replace(request, voice=None, preset=stand_in)


class MadeUpVoices:
    """A cloning model makes each one up from a fixed seed and sentence, so it is the same after a restart too."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._made: dict[tuple[str, str, str | None], Voice] = {}

    async def get(self, model: Cloner, stock_voice: str, instruct: str | None, report: OnProgress) -> Voice:
        presets = (preset for kind in speech_models().values() for preset in kind.presets.values())
        sex = next((preset.sex for preset in presets if preset.stock_name == stock_voice), "")
        key = model.name, stock_voice, (design := model.design_in(f"{instruct or ''}, {sex}"))
        if key not in self._made:
            request = SpeechRequest(SAMPLE, instruct=design, seed=zlib.crc32(stock_voice.encode()))
            voice = await design_voice(self._engine, request, model.name, report)
            self._made = dict([*self._made.items(), (key, voice)][-_KEPT_VOICES:])
        return self._made[key]
