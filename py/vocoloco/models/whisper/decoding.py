"""Whisper's greedy decoding rules: the prompt, language detection and suppressed tokens."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from vocoloco.arrays import Floats
from vocoloco.gpu import ops
from vocoloco.gpu.plan import Plan
from vocoloco.gpu.runtime import Workspace
from vocoloco.gpu.tensor import Tensor
from vocoloco.models.whisper import network
from vocoloco.progress import OnFraction
from vocoloco.weights.resident import Weights

_UNDECIDED = -1
_FORBIDDEN = -1e30
_PROMPT_LENGTH = 4
# Each readback costs a round trip, and each step past the end is wasted.
TOKENS_PER_READBACK = 4
# Only the progress bar depends on this guess.
_TYPICAL_TOKENS = 30


@dataclass(frozen=True)
class Rules:
    start: int
    end: int
    transcribe: int
    no_timestamps: int
    language_ids: dict[str, int]
    suppressed: list[int]
    suppressed_at_first: list[int]

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Rules":
        return Rules(
            start=fields["decoder_start_token_id"],
            end=fields["eos_token_id"],
            transcribe=fields["task_to_id"]["transcribe"],
            no_timestamps=fields["no_timestamps_token_id"],
            language_ids={token.strip("<|>"): token_id for token, token_id in fields["lang_to_id"].items()},
            suppressed=fields.get("suppress_tokens") or [],
            suppressed_at_first=fields.get("begin_suppress_tokens") or [],
        )


def new_state(space: Workspace, config: network.Config, audio: list[Tensor], prompt: list[int]) -> network.DecoderState:
    tokens = np.array(prompt + [_UNDECIDED] * (config.text_positions - len(prompt)))
    caches = [space.empty(config.text_positions, 3 * config.width) for _ in audio]
    return network.DecoderState(space.upload(tokens[:, None]), space.upload(np.array([[0]])), caches, audio)


async def record_step(
    space: Workspace, w: Weights, config: network.Config, state: network.DecoderState, bias: Tensor
) -> Plan[None]:
    return await space.record(
        lambda: ops.append_argmax(network.next_logits(w, config, state, bias), state.tokens, state.cursor)
    )


async def decode(
    space: Workspace,
    w: Weights,
    config: network.Config,
    rules: Rules,
    audio: list[Tensor],
    language: str | None,
    report: OnFraction,
) -> tuple[list[int], str]:
    """The text's tokens, and its language. The GPU fills in each undecided token with the best allowed one."""
    language_id = _UNDECIDED if language is None else rules.language_ids[language]
    state = new_state(space, config, audio, [rules.start, language_id, rules.transcribe, rules.no_timestamps])
    bias = space.empty(1, config.vocabulary)
    step = await record_step(space, w, config, state, bias)

    space.write(bias, _FORBIDDEN - _forbid(rules.language_ids.values(), config.vocabulary))
    await step.start()
    space.write(bias, _forbid(rules.suppressed + rules.suppressed_at_first, config.vocabulary))
    for _ in range(_PROMPT_LENGTH - 1):
        await step.start()
    space.write(bias, _forbid(rules.suppressed, config.vocabulary))
    while True:
        tokens = (await space.read(state.tokens, np.int32))[:, 0].tolist()
        remaining = tokens.count(_UNDECIDED)
        if rules.end in tokens or not remaining:
            break
        report(1 - _TYPICAL_TOKENS / (_TYPICAL_TOKENS + len(tokens) - remaining))
        for _ in range(min(remaining, TOKENS_PER_READBACK)):
            await step.start()

    said = tokens[_PROMPT_LENGTH : tokens.index(rules.end) if rules.end in tokens else None]
    detected = next(code for code, token in rules.language_ids.items() if token == tokens[1])
    return [token for token in said if token < rules.end], detected


def _forbid(ids: Iterable[int], vocabulary: int) -> Floats:
    bias = np.zeros((1, vocabulary), np.float32)
    bias[0, list(ids)] = _FORBIDDEN
    return bias
