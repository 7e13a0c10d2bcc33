"""Drives the network over one window. The GPU chooses the tokens; see web/wgsl/append_token.wgsl for its rules."""

from dataclasses import dataclass

import numpy as np

from vocoloco.audio import mel
from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Workspace
from vocoloco.gpu.runtime.plan import Plan
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.whisper import network
from vocoloco.models.whisper.settings import Settings
from vocoloco.types.arrays import Floats
from vocoloco.types.progress import OnFraction, ignore
from vocoloco.weights.loaded import Weights

_UNDECIDED = -1
_FORBIDDEN = -1e30
# Each readback costs a round trip, and each step past the end is wasted.
TOKENS_PER_READBACK = 4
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


def new_state(space: Workspace, config: network.Config, audio: list[Tensor], prompt: list[int]) -> network.DecoderState:
    return network.DecoderState(
        tokens=space.upload(_token_column(config, prompt)),
        scores=space.empty(config.text_positions, 2),
        cursor=space.upload(np.array([[0]])),
        controls=space.upload(ops.TokenControls().row()),
        bias=space.upload(np.zeros((1, config.vocabulary))),
        caches=[space.empty(config.text_positions, 3 * config.width) for _ in audio],
        audio_queries=[space.empty(config.text_positions, config.width) for _ in audio],
        audio=audio,
    )


@dataclass(frozen=True)
class Decoder:
    """A window that has been encoded, and can be decoded any number of times."""

    space: Workspace
    w: Weights
    settings: Settings
    state: network.DecoderState
    step: Plan[Tensor]

    @staticmethod
    async def of(space: Workspace, w: Weights, settings: Settings, samples: Floats, report: OnFraction) -> "Decoder":
        config = settings.config
        spectrogram = mel.log_mel(samples, 2 * config.audio_positions, config.mel_bins)
        audio = await space.run(
            lambda: network.cross_attention_memory(w, config, network.encode(w, config, ops.constant(spectrogram))),
            report,
        )
        state = new_state(space, config, audio, [])
        return Decoder(space, w, settings, state, await space.record(lambda: network.step(w, config, state)))

    async def impression(self) -> Impression:
        """After the start token, the model names a language, or says that there is no speech."""
        rules, logits = self.settings.rules, self.step.result
        await self._begin([rules.start], ops.TokenControls(), [])
        await self.step.start()
        first = rules.end // 4 * 4
        special = await self.space.run(lambda: ops.copy(logits.slice_channels(first, rules.first_timestamp)))
        found = (await self.space.read(special))[0].astype(np.float64)
        of_languages = found[[token - first for token in rules.language_ids.values()]]
        chances = np.exp(of_languages - np.logaddexp.reduce(of_languages)).tolist()
        no_speech = np.exp(found[rules.no_speech - first] - np.logaddexp.reduce(found))
        return Impression(dict(zip(rules.language_ids, chances, strict=True)), float(no_speech))

    async def decode(
        self, prompt: list[int], temperature: float = 0.0, seed: int = 0, report: OnFraction = ignore
    ) -> Decoded:
        """With timestamps, unless the prompt ends by saying otherwise."""
        rules, space, state = self.settings.rules, self.space, self.state
        is_timed = prompt[-1] != rules.no_timestamps
        first_timestamp = rules.first_timestamp if is_timed else 0
        suppressed = rules.suppressed + [rules.no_timestamps] * is_timed
        controls = ops.TokenControls(
            len(prompt), rules.end, first_timestamp, rules.opening_timestamps, seed, temperature
        )
        await self._begin(prompt, controls, suppressed + rules.suppressed_at_first)
        await self.step.start()
        self._suppress(suppressed)
        while True:
            column = (await space.read(state.tokens, np.int32))[len(prompt) :, 0].tolist()
            said = [token for token in column if token != _UNDECIDED]
            has_ended, has_looped = rules.end in said, is_loop([token for token in said if token < rules.end])
            if has_ended or has_looped or len(said) == len(column):
                break
            report(1 - _TYPICAL_TOKENS / (_TYPICAL_TOKENS + len(said)))
            for _ in range(min(len(column) - len(said), TOKENS_PER_READBACK)):
                await self.step.start()

        # Where it was cut short, the last token has not been fed back, and so cannot be timed.
        count = said.index(rules.end) if has_ended else len(said) - 1
        scores = (await space.read(state.scores))[len(prompt) :][: count + 1]
        chances = np.exp(np.minimum(scores[:count, 1], 0)).tolist()
        mean = float(scores[:, 0].mean())
        goes_on = count > 1 and min(said[count - 2 : count]) >= rules.first_timestamp
        return Decoded(len(prompt), said[:count], chances, mean, has_ended, has_looped and not has_ended, goes_on)

    async def affinities(self, latest: Decoded, frames: int) -> Floats:
        """[tokens, frames], for what was decoded last."""
        rows = range(latest.prompt_length, latest.prompt_length + len(latest.tokens))
        config, heads = self.settings.config, self.settings.alignment_heads
        found = await self.space.run(lambda: network.affinities(config, self.state, heads, rows, frames))
        return await self.space.read(found)

    async def weigh(self, tokens: list[int], rounds: list[dict[int, int]]) -> list[dict[int, float]]:
        """The log-probability of other tokens at some places, each after the `tokens` before it."""
        config, space, state = self.settings.config, self.space, self.state
        tokens = tokens[: config.text_positions - 1]
        await self._begin(tokens, ops.TokenControls(end=self.settings.rules.end), [])
        found = []
        for others in rounds:
            places = [place for place in others if place <= len(tokens)]
            for place in places:
                space.write(state.tokens, _token_column(config, [*tokens[:place], others[place]]))
                space.write(state.cursor, np.array([[place - 1]]))
                await self.step.start()
            scores = await space.read(state.scores)
            found.append({place: float(scores[place, 1]) for place in places})
        return found

    async def _begin(self, prompt: list[int], controls: ops.TokenControls, suppressed: list[int]) -> None:
        """Leaves the cursor on the prompt's last token."""
        config, space, state = self.settings.config, self.space, self.state
        space.write(state.tokens, _token_column(config, prompt))
        space.write(state.cursor, np.array([[len(prompt) - 1]]))
        space.write(state.controls, controls.row())
        self._suppress(suppressed)
        if len(prompt) > 1:
            await (await space.record(lambda: network.read_prompt(self.w, config, state, len(prompt) - 1))).start()

    def _suppress(self, ids: list[int]) -> None:
        bias = np.zeros((1, self.settings.config.vocabulary), np.float32)
        bias[0, ids] = _FORBIDDEN
        self.space.write(self.state.bias, bias)


def is_loop(tokens: list[int]) -> bool:
    for period in range(1, len(tokens) // _LOOP_REPEATS + 1):
        tail = tokens[-max(_LOOP_TOKENS, _LOOP_REPEATS * period) :]
        if len(tail) >= _LOOP_TOKENS and tail[period:] == tail[:-period]:
            return True
    return False


def _token_column(config: network.Config, prompt: list[int]) -> np.ndarray:
    return np.array(prompt + [_UNDECIDED] * (config.text_positions - len(prompt)))[:, None]
