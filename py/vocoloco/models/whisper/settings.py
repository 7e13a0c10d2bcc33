"""What a checkpoint's small files say: its shape, its special tokens and its tokenizer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vocoloco.models.whisper.network import Config
from vocoloco.text.tokenizers.bpe import Tokenizer
from vocoloco.types.arrays import Ints

# The time that an encoder position, and a step of the timestamp tokens, stands for.
FRAME_SECONDS = 0.02
# The flags by which a token can be banned.
SUPPRESSED, SUPPRESSED_AT_FIRST, SUPPRESSED_WHEN_TIMED = 1, 2, 4


@dataclass(frozen=True)
class Rules:
    """Ids below `end` are text. Then come the special tokens, and last the timestamps."""

    start: int
    end: int
    transcribe: int
    no_timestamps: int
    language_ids: dict[str, int]
    suppressed: list[int]
    suppressed_at_first: list[int]
    opening_timestamps: int
    alignment_heads: list[tuple[int, int]]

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
            opening_timestamps=1 + (fields.get("max_initial_timestamp_index") or 50),
            alignment_heads=[(int(layer), int(head)) for layer, head in fields.get("alignment_heads") or []],
        )

    # These lie in the same order in every size, and not every folder names them.
    @property
    def translate(self) -> int:
        return self.transcribe - 1

    @property
    def previous(self) -> int:
        return self.no_timestamps - 2

    @property
    def no_speech(self) -> int:
        return self.no_timestamps - 1

    @property
    def first_timestamp(self) -> int:
        return self.no_timestamps + 1


@dataclass(frozen=True)
class Settings:
    config: Config
    rules: Rules
    tokenizer: Tokenizer

    @property
    def alignment_heads(self) -> list[tuple[int, int]]:
        """Where a folder names none, or another size's, upstream's default: all those in the later layers."""
        layers, heads = self.config.decoder_layers, self.config.width // self.config.decoder_head_size
        named = self.rules.alignment_heads
        if named and all(0 <= layer < layers and 0 <= head < heads for layer, head in named):
            return named
        return [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]

    def token_flags(self) -> Ints:
        flags = np.zeros((1, self.config.vocabulary), np.int32)
        flags[0, self.rules.suppressed] |= SUPPRESSED
        flags[0, self.rules.suppressed_at_first] |= SUPPRESSED_AT_FIRST
        flags[0, self.rules.no_timestamps] |= SUPPRESSED_WHEN_TIMED
        return flags

    def text_of(self, tokens: list[int]) -> str:
        return self.tokenizer.decode(token for token in tokens if token < self.rules.end)
