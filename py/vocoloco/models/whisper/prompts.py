"""What the decoder is told before each window: the vocabulary, the text so far, the language and the task."""

from collections.abc import Sequence
from dataclasses import dataclass

from vocoloco.models.shared.transcription_request import TranscriptionRequest
from vocoloco.models.whisper.settings import FRAME_SECONDS, Settings
from vocoloco.models.whisper.windows import Window
from vocoloco.types.transcript import TranscriptSegment


@dataclass(frozen=True)
class Prompts:
    """`bare` lacks the text that came before, and `context` is that text."""

    full: list[int]
    bare: list[int]
    context: str


def prompts_for(settings: Settings, request: TranscriptionRequest, language: str, context: Sequence[int]) -> Prompts:
    """As upstream does, it keeps the end of what is too long. The vocabulary has the first claim on the room."""
    rules, room = settings.rules, _room(settings)
    task = [rules.start, rules.language_ids[language], rules.translate if request.translate else rules.transcribe]
    task += [] if request.timestamps else [rules.no_timestamps]
    terms = " ".join((request.prompt or "").split())
    vocabulary = settings.tokenizer.encode_plain(f" {terms}")[-room:] if terms else []
    earlier = [token for token in context if token < (settings.config.vocabulary if request.timestamps else rules.end)]
    earlier = earlier[max(0, len(earlier) + len(vocabulary) - room) :]
    full, bare = ([rules.previous, *told, *task] if told else task for told in (vocabulary + earlier, vocabulary))
    return Prompts(full, bare, settings.text_of(earlier))


def context_after(
    settings: Settings,
    context: Sequence[int],
    window: Window,
    segments: Sequence[TranscriptSegment],
    tokens: Sequence[Sequence[int]],
) -> tuple[int, ...]:
    """With timestamps, or the model would follow the example and stop giving them."""
    longer = list(context)
    for segment, spelling in zip(segments, tokens, strict=True):
        opening, closing = (round((time - window.start) / FRAME_SECONDS) for time in (segment.start, segment.end))
        longer += [settings.rules.first_timestamp + opening, *spelling, settings.rules.first_timestamp + closing]
    return tuple(longer[-_room(settings) :])


def _room(settings: Settings) -> int:
    return settings.config.text_positions // 2 - 1
