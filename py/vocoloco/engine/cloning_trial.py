"""A verdict on a cloning model that needs no ear: it clones a clip, and two other models judge what it then says."""

from typing import TYPE_CHECKING

from vocoloco.engine.speakers.clustering import unit
from vocoloco.models import defaults, speech_models
from vocoloco.models.shared.contracts import Diagnosis
from vocoloco.models.shared.speech_request import SpeechRequest
from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.text.compare import matcher, tokens
from vocoloco.types.arrays import Floats
from vocoloco.types.audio import Audio
from vocoloco.types.errors import DownloadError
from vocoloco.types.progress import OnProgress, ignore

if TYPE_CHECKING:
    from vocoloco.engine.async_engine import AsyncEngine

SENTENCE = "The train left the station early in the morning, and nobody on board knew where it was going."
_MOST_ERRORS = 0.2
# How much liker to its own clip than to another voice a clone must be.
_LEAST_LEAD = 0.15


async def try_cloning(engine: "AsyncEngine", model: str, on_progress: OnProgress) -> list[Diagnosis]:
    """The clips are the samples of two preset voices of one sex, so nobody's consent is needed."""
    try:
        await engine.speaker_embedder(on_progress)
    except DownloadError as error:
        return [Diagnosis("Cloning", True, f"not tried, for lack of {defaults.SPEAKER_EMBEDDING}. {error}")]
    own, *others = speech_models()[defaults.RECOMMENDED_SPEECH].presets.values()
    other = next(one for one in others if one.sex == own.sex and one.accent != own.accent)
    clip, stranger = [await engine.host.read_clip(f"samples/{preset.name}.opus") for preset in (own, other)]
    voice = await engine.clone(clip, own.sample, model, raw=True, on_progress=on_progress)
    speech = await engine.speak(SpeechRequest.of(SENTENCE, voice, language="en", seed=0), model, on_progress)
    return await judge(engine, speech, clip, stranger, on_progress)


async def judge(
    engine: "AsyncEngine", speech: Audio, clip: Audio, stranger: Audio, on_progress: OnProgress = ignore
) -> list[Diagnosis]:
    heard = (await engine.transcribe(speech, None, TranscriptionRequest("en"), on_progress)).text
    wanted, found = ([token.key for token in tokens(text)] for text in (SENTENCE, heard))
    edits = matcher(wanted, found).get_opcodes()
    errors = sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal")
    made, own, other = [await _voice_print(engine, audio) for audio in (speech, clip, stranger)]
    likeness, baseline = float(made @ own), float(made @ other)
    return [
        Diagnosis("Words", errors <= _MOST_ERRORS * len(wanted), f"{errors} errors in {len(wanted)} words: {heard!r}"),
        Diagnosis(
            "Likeness",
            likeness - baseline >= _LEAST_LEAD,
            f"{likeness:.2f} to the clip that it cloned, and {baseline:.2f} to another voice",
        ),
    ]


async def _voice_print(engine: "AsyncEngine", audio: Audio) -> Floats:
    """Of all the sound, since a broken model's may not pass for speech."""
    embeddings = await engine.embed_voice(audio)
    return unit(unit(embeddings).sum(axis=0))
