"""MiniCPM's tokenizer as VoxCPM uses it: SentencePiece's BPE over characters, with Chinese kept one to a token."""

import re
from typing import Any

from vocoloco.text.tokenizers.bpe import Merger

_SPACE = "\N{LOWER ONE EIGHTH BLOCK}"
_CHINESE_WORD = re.compile(r"[\u4e00-\u9fff]{2,}")


class Tokenizer(Merger):
    def __init__(self, description: dict[str, Any]) -> None:
        super().__init__(description)
        self._byte_ids = [self._ids[f"<0x{byte:02X}>"] for byte in range(256)]
        self.audio_start = self._ids["<|audio_start|>"]
        self.size = max(self._ids.values()) + 1

    def encode(self, text: str) -> list[int]:
        """Adds no marker, and text that looks like one stays text."""
        spelled = text and _SPACE + text.replace(" ", _SPACE).removeprefix(_SPACE)
        return [found for token in self._merge(spelled) for part in self._split(token) for found in self._ids_of(part)]

    def _split(self, token: str) -> list[str]:
        """A word that is split loses the space before it."""
        bare = token.replace(_SPACE, "")
        return list(bare) if _CHINESE_WORD.fullmatch(bare) and bare in self._ids else [token]

    def _ids_of(self, token: str) -> list[int]:
        return [self._ids[token]] if token in self._ids else [self._byte_ids[byte] for byte in token.encode()]
