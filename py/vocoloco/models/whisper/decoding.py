"""Drives the network over one window. The GPU chooses the tokens; see web/wgsl/append_token.wgsl for its rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from vocoloco.gpu import ops
from vocoloco.models.whisper import network
from vocoloco.models.whisper.batch import STEPS_PER_READBACK, UNDECIDED, Batch, Stepping
from vocoloco.models.whisper.settings import FRAME_SECONDS, SUPPRESSED, SUPPRESSED_AT_FIRST, SUPPRESSED_WHEN_TIMED
from vocoloco.models.whisper.windows import Window
from vocoloco.types.arrays import Floats, Ints
from vocoloco.types.progress import OnFraction, ignore

# A prompt up to this long is stepped through beside other windows, and needs no pass of its own.
_SHORT_PROMPT = 4
# Only the progress bar depends on this guess.
_TYPICAL_TOKENS = 50
# Text is in a loop when its last tokens, at least this many, are one phrase at least this often.
_LOOP_TOKENS, _LOOP_REPEATS = 48, 5


@dataclass(frozen=True)
class Impression:
    """What the model makes of a window before it writes anything. The languages' chances add up to 1."""

    languages: dict[str, float]
    no_speech: float

    @property
    def language(self) -> str:
        return max(self.languages, key=self.languages.__getitem__)


@dataclass(frozen=True)
class Decoded:
    """`tokens` lacks the prompt and the end token. `chances` gives each one's probability among the text tokens."""

    prompt_length: int
    tokens: list[int]
    chances: list[float]
    mean_log_probability: float
    has_ended: bool
    has_looped: bool
    goes_on: bool  # it ended by opening another segment, which is how it says that it has more to hear


class Decoder:
    """One slot of a batch. A window that it has encoded can be decoded any number of times."""

    def __init__(self, batch: Batch, slot: int) -> None:
        self._batch, self._slot, self.settings = batch, slot, batch.settings
        self._span: tuple[float, float] | None = None
        self._impression: Impression | None = None

    def holds(self, window: Window) -> bool:
        return self._span == (window.start, window.stop)

    async def encode(self, window: Window, report: OnFraction = ignore) -> None:
        if not self.holds(window):
            self._span = self._impression = None
            await self._batch.encode(self._slot, window.recording.excerpt(window.start, window.stop).samples, report)
            self._span = window.start, window.stop

    async def impression(self, part: Window | None = None) -> Impression:
        """After the start token, the model names a language, or says that there is no speech.

        It can listen to just a `part` of the window, which needs no encoder pass of its own.
        """
        if self._impression and not part:
            return self._impression
        rules, first = self.settings.rules, self._batch.first_special
        stepping = await self._begin([rules.start], ops.TokenControls())
        if part and self._span:
            skipped = int((part.start - self._span[0]) / FRAME_SECONDS)
            stepping.left_out = skipped, max(0, self.settings.config.audio_positions - skipped - part.frames)
        await self._batch.step(stepping)
        found = np.asarray(stepping.logits, np.float64)
        of_languages = found[[token - first for token in rules.language_ids.values()]]
        chances = np.exp(of_languages - np.logaddexp.reduce(of_languages)).tolist()
        no_speech = np.exp(found[rules.no_speech - first] - np.logaddexp.reduce(found))
        impression = Impression(dict(zip(rules.language_ids, chances, strict=True)), float(no_speech))
        self._impression = self._impression if part else impression
        return impression

    async def decode(
        self, prompt: list[int], temperature: float = 0.0, seed: int = 0, report: OnFraction = ignore
    ) -> Decoded:
        """With timestamps, unless the prompt ends by saying otherwise."""
        rules, room = self.settings.rules, self.settings.config.text_positions
        is_timed = prompt[-1] != rules.no_timestamps
        controls = ops.TokenControls(
            prompt_length=len(prompt),
            last_position=room - 2,
            end=rules.end,
            first_timestamp=rules.first_timestamp if is_timed else 0,
            opening_timestamps=rules.opening_timestamps,
            bans=SUPPRESSED | SUPPRESSED_WHEN_TIMED * is_timed,
            opening_bans=SUPPRESSED_AT_FIRST,
            seed=seed,
            temperature=temperature,
        )
        stepping, has_ended, has_looped = await self._begin(prompt, controls), False, False
        said: list[int] = []
        while not (has_ended or has_looped or len(prompt) + len(said) == room):
            report(1 - _TYPICAL_TOKENS / (_TYPICAL_TOKENS + len(said)))
            rows = (await self._batch.step(stepping))[len(prompt) :]
            # Token by token, so that the outcome does not depend on how many came at once.
            for token in rows[rows[:, 0] != UNDECIDED][len(said) :, 0].tolist():
                said.append(token)
                has_ended = token == rules.end
                if not has_ended and len(said) % STEPS_PER_READBACK == 1:
                    has_looped = is_loop([token for token in said if token < rules.end])
                if has_ended or has_looped:
                    break

        # Where it was cut short, the last token may not have been fed back, and so cannot be timed.
        count, scores = len(said) - 1, _scores(rows)[: len(said)]
        chances = np.exp(np.minimum(scores[:count, 1], 0)).tolist()
        goes_on = count > 1 and min(said[count - 2 : count]) >= rules.first_timestamp
        return Decoded(len(prompt), said[:count], chances, float(scores[:, 0].mean()), has_ended, has_looped, goes_on)

    async def affinities(self, latest: Decoded, frames: int) -> Floats:
        """[tokens, frames], for what was decoded last."""
        rows = range(latest.prompt_length, latest.prompt_length + len(latest.tokens))
        config, heads, state = self.settings.config, self.settings.alignment_heads, self._batch.state
        return await self._batch.evaluate(lambda: network.affinities(config, state, self._slot, heads, rows, frames))

    async def weigh(self, tokens: list[int], rounds: list[dict[int, int]]) -> list[dict[int, float]]:
        """The log-probability of other tokens at some places, each after the `tokens` before it."""
        tokens = tokens[: self.settings.config.text_positions - 1]
        self._batch.put_tokens(self._slot, tokens)
        await self._batch.read_prompt(self._slot, len(tokens))
        found: list[dict[int, float]] = []
        for others in rounds:
            asked = {place: token for place, token in others.items() if place <= len(tokens)}
            scores = _scores(await self._batch.score(self._slot, asked)) if asked else np.empty((0, 2))
            found.append({place: float(scores[place, 1]) for place in asked})
        return found

    async def _begin(self, prompt: list[int], controls: ops.TokenControls) -> Stepping:
        self._batch.put_tokens(self._slot, prompt)
        if len(prompt) <= _SHORT_PROMPT:
            return Stepping(self._slot, 0, controls)
        await self._batch.read_prompt(self._slot, len(prompt) - 1)
        return Stepping(self._slot, len(prompt) - 1, controls)


class Decoders:
    """Lends a batch's slots, no more than `width` at a time."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._idle = [Decoder(batch, slot) for slot in range(batch.state.slots)]

    @property
    def width(self) -> int:
        return self._batch.width

    @contextmanager
    def lend(self, window: Window) -> Iterator[Decoder]:
        """The one that has encoded this window, or else the one that has been idle longest."""
        decoder = next((decoder for decoder in self._idle if decoder.holds(window)), self._idle[0])
        self._idle.remove(decoder)
        try:
            yield decoder
        finally:
            self._idle.append(decoder)


def _scores(tokens: Ints) -> Floats:
    return tokens.view(np.float32)[:, 1:]


def is_loop(tokens: list[int]) -> bool:
    for period in range(1, len(tokens) // _LOOP_REPEATS + 1):
        tail = tokens[-max(_LOOP_TOKENS, _LOOP_REPEATS * period) :]
        if len(tail) >= _LOOP_TOKENS and tail[period:] == tail[:-period]:
            return True
    return False
