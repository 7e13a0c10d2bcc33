"""The starter voice."""

from vocoloco.bench.rig import Rig, speak_repeatedly
from vocoloco.models.piper.model import Piper
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text.script import Segment

_OPERATIONS_PER_SECOND = 7e9
_SENTENCE, _SENTENCE_SECONDS = "This sentence takes about five seconds to say at a natural pace, give or take. ", 5
_SHORT, _SHORT_SECONDS = "Good morning.", 1


async def measure(rig: Rig) -> None:
    model = rig.model(Piper, "piper")
    await rig.load(model, (await model.parts())[0])
    seconds = 2 * _SENTENCE_SECONDS
    request = SpeechRequest(2 * _SENTENCE, duration=seconds, seed=0)
    await rig.utterance(f"{seconds} s in two sentences", model, request, seconds * _OPERATIONS_PER_SECOND)
    rig.add_peak_memory()

    async def speak(count: int) -> None:
        await speak_repeatedly(model, request, Segment(_SHORT, _SHORT, 0, duration=_SHORT_SECONDS), count)

    await rig.scaling("the text", speak, _SHORT_SECONDS * _OPERATIONS_PER_SECOND)
