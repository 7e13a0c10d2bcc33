"""Decodes a window again, without its context and then ever more freely, until the text looks like speech."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import ceil

from vocoloco.audio.activity import Span
from vocoloco.models.whisper.decoding import Decoded, Decoder
from vocoloco.models.whisper.prompts import Prompts
from vocoloco.models.whisper.seeking import first_omission
from vocoloco.models.whisper.windows import Window
from vocoloco.models.whisper.words import Phrase, timed_phrases
from vocoloco.types.progress import OnFraction, ignore

# These five are upstream's.
_MOST_COMPRESSION = 2.4
_LEAST_LOG_PROBABILITY = -1.0
_NO_SPEECH_CHANCE = 0.6
_TEMPERATURE_STEP = 0.2
_HOTTEST_CONTEXT = 0.5
# Chance breaks a loop, but seldom finds likelier words than the greedy ones.
_MOST_ATTEMPTS_WHEN_UNSURE = 3
_FEWEST_WORDS_PER_SECOND = 0.25
_HESITANT_CHANCE = 0.4


@dataclass(frozen=True)
class Attempt:
    decoded: Decoded
    text: str
    temperature: float
    phrases: list[Phrase] = field(default_factory=list)
    omission: Span | None = None

    @property
    def compression_ratio(self) -> float:
        return len(self.text.encode()) / len(zlib.compress(self.text.encode()))

    @property
    def repeats(self) -> bool:
        return self.decoded.has_looped or self.compression_ratio > _MOST_COMPRESSION

    @property
    def is_unsure(self) -> bool:
        return self.decoded.mean_log_probability < _LEAST_LOG_PROBABILITY

    @property
    def is_worthless(self) -> bool:
        return self.decoded.has_looped or not any(map(str.isalnum, self.text))

    @property
    def is_trusted(self) -> bool:
        """Whether the next window should be told this text."""
        return not self.repeats and not self.is_unsure and self.temperature <= _HOTTEST_CONTEXT

    @property
    def merit(self) -> tuple[float, ...]:
        return not self.decoded.has_looped, not self.repeats, not self.omission, self.decoded.mean_log_probability


async def best_attempt(
    decoder: Decoder, window: Window, prompts: Prompts, coldest: float, no_speech: float, report: OnFraction
) -> Attempt | None:
    """None where the window holds no speech."""
    settings, best = decoder.settings, None
    is_timed = prompts.bare[-1] != settings.rules.no_timestamps
    # A lone clip without timestamps gets transformers' result, which has no second thoughts.
    patience = _MOST_ATTEMPTS_WHEN_UNSURE if is_timed or prompts.full != prompts.bare else 1
    for count, (prompt, temperature) in enumerate(_plan(prompts, coldest), 1):
        seed = 16 * round(1000 * window.start) + count  # so that a job repeats, wherever it is resumed
        decoded = await decoder.decode(prompt, temperature, seed, report if count == 1 else ignore)
        attempt = Attempt(decoded, settings.text_of(decoded.tokens).strip(), temperature)
        has_context = prompt != prompts.bare
        if has_context and (attempt.text in prompts.context or no_speech > _NO_SPEECH_CHANCE):
            continue  # with nothing to hear, the model echoes its context or carries it on, and is sure of itself
        if is_timed and not attempt.is_worthless:  # now, before another attempt overwrites where this one looked
            phrases = timed_phrases(settings, window, decoded, await decoder.affinities(decoded, window.frames))
            attempt = replace(attempt, phrases=phrases, omission=first_omission(window, phrases))
        if _is_invented(attempt, window, no_speech):
            if has_context or temperature > coldest:
                continue
            return best if best and not best.is_unsure and not best.repeats else None
        best = attempt if best is None or attempt.merit > best.merit else best
        if not (best.repeats or (best.is_unsure and count < patience) or (best.omission and has_context)):
            break
    return best


def _is_invented(attempt: Attempt, window: Window, no_speech: float) -> bool:
    """Upstream's test, and one for the few hesitant words, such as "Thank you.", that music draws out of the model."""
    if no_speech > _NO_SPEECH_CHANCE and (attempt.is_unsure or attempt.omission):
        return True
    chances = [word.probability for phrase in attempt.phrases for word in phrase.words]
    is_sparse = attempt.omission is not None and len(chances) - 2 < _FEWEST_WORDS_PER_SECOND * window.speech_seconds()
    return is_sparse and chances[0] < _HESITANT_CHANCE


def _plan(prompts: Prompts, first: float) -> Iterator[tuple[list[int], float]]:
    if prompts.full != prompts.bare:
        yield prompts.full, first
    for step in range(1 + ceil((1 - first) / _TEMPERATURE_STEP - 1e-6)):
        yield prompts.bare, min(1.0, round(first + step * _TEMPERATURE_STEP, 6))
