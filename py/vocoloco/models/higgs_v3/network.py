"""Higgs's backbone: Qwen3 layers, with one matrix that both embeds a row of codes and predicts the next."""

from dataclasses import dataclass
from typing import Any

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.shared.transformer import network as transformer
from vocoloco.weights.loaded import Weights

AUDIO_MATRIX = "tied.embedding.modality_embeddings.0.embedding"
# A longer prompt is read in turns, which bounds both its scratch memory and its longest dispatch.
_PROMPT_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Config:
    stack: transformer.Stack
    text_vocabulary: int
    codebooks: int
    # Of one codebook: the codec's codes, then an id for "not begun" and one for "ended".
    audio_vocabulary: int

    @property
    def begin_id(self) -> int:
        return self.audio_vocabulary - 2

    @property
    def end_id(self) -> int:
        return self.audio_vocabulary - 1

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Config":
        text, audio = fields["text_config"], fields["audio_encoder_config"]
        if not (audio["use_delay_pattern"] and audio["tie_word_embeddings"]):
            raise ValueError("it describes a variant of Higgs Audio that is not supported")
        stack = transformer.Stack.parse_qwen3(text)
        return Config(stack, text["vocab_size"], audio["num_codebooks"], audio["vocab_size"])


def embed_audio(w: Weights, rows: Tensor, cursor: Tensor | None = None) -> Tensor:
    return ops.embed(rows, w.matrix(AUDIO_MATRIX), cursors=cursor)


def first_logits(w: Weights, config: Config, prompt: Tensor, cache: transformer.Cache) -> Tensor:
    """From the prompt's embeddings to the first row's logits: [1, codebooks x audio vocabulary]."""
    for start in range(0, prompt.rows, _PROMPT_ROWS_AT_ONCE):
        x = prompt.slice_rows(start, min(start + _PROMPT_ROWS_AT_ONCE, prompt.rows))
        hidden = transformer.prefill(w / "body", config.stack, x, cache, outputs=1, start=start)
    return ops.matvec(hidden, w.matrix(AUDIO_MATRIX))


def next_logits(w: Weights, config: Config, rows: Tensor, cache: transformer.Cache) -> Tensor:
    """From the cursor's row of codes to the logits of the row after it."""
    hidden = transformer.step(w / "body", config.stack, embed_audio(w, rows, cache.cursor), cache)
    return ops.matvec(hidden, w.matrix(AUDIO_MATRIX))
