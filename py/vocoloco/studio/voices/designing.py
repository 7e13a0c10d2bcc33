"""Makes a voice up from attributes, and freezes it as a reference, so that it stays the same person."""

from dataclasses import replace

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.contracts import Cloner
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.text import script
from vocoloco.text.script import Segment
from vocoloco.types.errors import InputError
from vocoloco.types.progress import OnProgress, ignore
from vocoloco.types.voice import Voice

SAMPLE = "Good morning. This is how I sound when I read aloud, at an easy pace, from a book that I enjoy."
_SHORTEST_SECONDS, _LONGEST_SECONDS = 2.5, 12


async def design_voice(
    engine: AsyncEngine, request: SpeechRequest, model: str | None = None, on_progress: OnProgress = ignore
) -> Voice:
    """The request's text becomes the voice's clip, so it should be in the language that the voice will speak."""
    cloner = await engine.find(model, Cloner)
    name = cloner.files.origin.name
    reading = (await engine.speech_model(request, name)).reading(request)
    spoken = script.spoken(request.text, reading)
    if not _SHORTEST_SECONDS <= (seconds := reading.seconds(spoken)) <= _LONGEST_SECONDS:
        raise InputError(f"The sample would take {seconds:.0f} s to say. Give a sentence or two, of 3 to 10 s.")
    (speech,) = await engine.speak_segments(cloner, request, [Segment(request.text, spoken, 0)], on_progress)
    assert speech.voice is not None, "a model that clones can keep its own speaker"
    return replace(speech.voice, model=name)
