"""Each role of a project with its model, its options and its way of reading."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import cycle, repeat
from typing import Any

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.models.shared.contracts import SpeechModel
from vocoloco.models.shared.presets import casting_order
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.studio.narration.project import DIALOGUE, NARRATOR, Narration, NarrationHead, NarrationSegment, Role
from vocoloco.text.script import Reading
from vocoloco.types.errors import InputError
from vocoloco.types.voice import Voice

MAX_VOICES, MAX_ROLES = 100, 1000
# These belong to a role or to a segment. Every role shares the other options.
_UNSHARED_OPTIONS = {"text", "voice", "instruct", "seed", "duration"}
# A segment that was edited or taken from a cue may be longer than splitting would make it, by this much.
_LONGEST_FACTOR = 2


@dataclass(frozen=True)
class Casting:
    """What a caller wants for a role. Without a model, the engine chooses as it does for `speak`."""

    model: str | None = None
    voice: Voice | str | None = None  # a string names a preset
    instruct: str | None = None


@dataclass(frozen=True)
class Performer:
    model: SpeechModel
    request: SpeechRequest
    reading: Reading

    def reviewed(self, segment: NarrationSegment) -> NarrationSegment:
        """With its estimate, and its problem if it has one."""
        seconds, problem = self.reading.seconds(segment.spoken), "" if segment.spoken else segment.problem
        try:
            if segment.spoken:
                self.model.require_speakable(self.request, segment)
            if seconds > _LONGEST_FACTOR * self.reading.longest and not self.request.raw:
                raise InputError(f"This would take {seconds:.0f} s, which is too long for one segment. Divide it.")
        except InputError as error:
            problem = str(error)
        estimate = segment.duration or seconds / (self.request.speed or 1)
        return replace(segment, estimate=round(estimate, 2), problem=problem)


Cast = Mapping[str, Performer]


async def cast_of(engine: AsyncEngine, project: Narration, head: NarrationHead | None = None) -> Cast:
    """Refuses a head whose models lack what it asks of them."""
    head = head or project.head
    if NARRATOR not in head.cast or len(set(head.cast.values())) > MAX_VOICES:
        raise InputError(f"A cast has a narrator, and at most {MAX_VOICES} voices. Let some speakers share one.")
    if len(head.cast) > MAX_ROLES:
        raise InputError(f"There are over {MAX_ROLES:,} speakers, which is the limit. Remove some labels.")
    if head.check:
        await engine.transcriber(TranscriptionRequest(), head.transcriber)
    cast = {}
    for name, role in head.cast.items():
        request = _request(head.options, role.preset or await project.voice(role), role.instruct)
        model = await engine.speech_model(request, role.model)
        cast[name] = Performer(model, request, model.reading(request))
    return cast


async def role_of(engine: AsyncEngine, project: Narration, options: Mapping[str, Any], casting: Casting) -> Role:
    voice = casting.voice
    model = await engine.speech_model(_request(options, voice, casting.instruct), casting.model)
    role = Role(model.files.origin.name, instruct=casting.instruct)
    if isinstance(voice, Voice):
        return replace(role, voice_file=project.adopt(voice), voice_name=voice.name)
    return replace(role, preset=voice, voice_name=voice or "")


async def spare_castings(
    engine: AsyncEngine, options: Mapping[str, Any], cast: Mapping[str, Casting]
) -> Iterator[Casting]:
    """For the speakers that a cast leaves out: the narrator's voice, or if none was chosen, presets of their own."""
    narrator = cast[NARRATOR]
    request = _request(options, narrator.voice, narrator.instruct)
    model = await engine.speech_model(request, narrator.model)
    if narrator.voice is not None or not model.presets:
        return repeat(narrator)
    language = model.reading(request).language
    native = [preset for preset in model.presets.values() if preset.language == language]
    taken = [*(preset.name for preset in model.blend(request)), *(casting.voice for casting in cast.values())]
    order = casting_order([preset for preset in native if preset.name not in taken] or native)
    return cycle(replace(narrator, voice=preset.name) for preset in order)


def named_readings(cast: Cast) -> dict[str, Reading]:
    return {name: performer.reading for name, performer in cast.items() if name not in (NARRATOR, DIALOGUE)}


def _request(options: Mapping[str, Any], voice: Voice | str | None, instruct: str | None) -> SpeechRequest:
    if unknown := options.keys() & _UNSHARED_OPTIONS:
        raise InputError(f"Unknown option {min(unknown)!r}. Leave it out.")
    return SpeechRequest.of("Each line has its own text.", voice, instruct=instruct, **options)
