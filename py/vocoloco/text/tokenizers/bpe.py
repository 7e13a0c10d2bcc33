"""BPE, and its byte-level kind, as Hugging Face's `tokenizers` reads them from tokenizer.json."""

import heapq
import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import Any

# GPT-2 writes every byte as a printable character.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
_CHARACTER_OF = {byte: byte for byte in _PRINTABLE} | {byte: 256 + rank for rank, byte in enumerate(_UNPRINTABLE)}
_BYTE_OF = {character: byte for byte, character in _CHARACTER_OF.items()}

QWEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# `re` has no \p{L} or \p{N}. So the patterns run on a copy of the text in which every character
# outside ASCII is replaced by an ASCII one of its class.
_QWEN_WORDS = re.compile(
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\nA-Za-z\d]?[A-Za-z]+|\d| ?[^\sA-Za-z\d]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    re.ASCII,
)
_GPT2_WORDS = re.compile(r"'s|'t|'re|'ve|'m|'ll|'d| ?[A-Za-z]+| ?\d+| ?[^\sA-Za-z\d]+|\s+(?!\S)|\s+", re.ASCII)


def _stand_in(character: str) -> str:
    if character.isascii():
        return character
    if character == "\N{LATIN SMALL LETTER LONG S}":  # matches 's only when case is ignored
        return "S"
    if character.isspace():
        return "\t"
    return {"L": "a", "N": "0"}.get(unicodedata.category(character)[0], "#")


class Merger:
    """A vocabulary and its merges, whatever its tokens are spelt in."""

    def __init__(self, description: dict[str, Any]) -> None:
        self._ids: dict[str, int] = description["model"]["vocab"]
        merges = description["model"]["merges"]
        self._ranks = {pair if isinstance(pair, str) else " ".join(pair): rank for rank, pair in enumerate(merges)}

    def _merge(self, word: str) -> list[str]:
        """Applies merges by rank, leftmost first. A heap keeps long unspaced runs from taking quadratic time."""
        tokens = list(word)
        before = list(range(-1, len(word)))
        queue: list[tuple[int, int, str, str]] = []

        def offer(left: int, right: int) -> None:
            if left >= 0 and right < len(word):
                rank = self._ranks.get(f"{tokens[left]} {tokens[right]}")
                if rank is not None:
                    heapq.heappush(queue, (rank, left, tokens[left], tokens[right]))

        for left in range(len(word)):
            offer(left, left + 1)
        while queue:
            _, left, first, second = heapq.heappop(queue)
            right = left + len(first)
            if tokens[left] == first and tokens[right] == second:
                tokens[left], tokens[right] = first + second, ""
                after = right + len(second)
                before[after] = left
                offer(before[left], left)
                offer(left, after)
        return [token for token in tokens if token]


class Tokenizer(Merger):
    """GPT-2's, which Whisper uses. It knows no special tokens."""

    _words = _GPT2_WORDS

    @cached_property
    def _tokens(self) -> dict[int, str]:
        return {token_id: token for token, token_id in self._ids.items()}

    def spell(self, token_id: int) -> bytes:
        """A token may hold part of a character."""
        return self._tokens[token_id].translate(_BYTE_OF).encode("latin-1")

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join(map(self.spell, ids)).decode(errors="replace")

    def encode_plain(self, text: str) -> list[int]:
        """Composes accents first. Text that looks like an added token stays text."""
        text = unicodedata.normalize("NFC", text)
        words = (text[match.start() : match.end()] for match in self._words.finditer("".join(map(_stand_in, text))))
        spelled = (word.encode().decode("latin-1").translate(_CHARACTER_OF) for word in words)
        return [self._ids[token] for word in spelled for token in self._merge(word)]


class QwenTokenizer(Tokenizer):
    _words = _QWEN_WORDS

    def __init__(self, description: dict[str, Any]) -> None:
        super().__init__(description)
        if description["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"] != QWEN_PATTERN:
            raise ValueError("it is not Qwen2's tokenizer")
        self.added: dict[str, int] = {token["content"]: token["id"] for token in description["added_tokens"]}
        self._added_pattern = re.compile(f"({'|'.join(map(re.escape, sorted(self.added, key=len, reverse=True)))})")

    def encode(self, text: str) -> list[int]:
        """Added tokens, such as `<|text_end|>`, get their own ids."""
        pieces = enumerate(self._added_pattern.split(text))
        return [found for n, piece in pieces for found in ([self.added[piece]] if n % 2 else self.encode_plain(piece))]
