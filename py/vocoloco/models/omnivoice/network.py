"""OmniVoice's backbone: Qwen3 layers without a causal mask, and a head for each codebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import Tensor
from vocoloco.models.shared.transformer import network as transformer
from vocoloco.weights.loaded import Weights


@dataclass(frozen=True)
class Config:
    stack: transformer.Stack
    text_vocabulary: int
    codebooks: int
    audio_vocabulary: int
    mask_id: int

    @staticmethod
    def parse(fields: dict[str, Any]) -> "Config":
        llm = fields["llm_config"]
        return Config(
            stack=transformer.Stack.parse_qwen3(llm),
            text_vocabulary=llm["vocab_size"],
            codebooks=fields["num_audio_codebook"],
            audio_vocabulary=fields["audio_vocab_size"],
            mask_id=fields["audio_mask_id"],
        )


@dataclass(frozen=True)
class Memory:
    """What a step leaves behind, so that later ones can skip rows. Reusing it is an approximation."""

    prompt: list[Tensor]  # per layer: [prompt rows, keys | values]
    unconditional: Tensor  # [frames, width]


@dataclass(frozen=True)
class Rows:
    """Which rows a step computes beside the target's. The others come from memory."""

    prompt: bool
    # All the frames; or 1 while every cell is masked, since all then give the same result; or 0.
    unconditional: int


def embed_prompt(w: Weights, text: Tensor, reference: Tensor) -> Tensor:
    return ops.concat([text, embed_audio(w, reference)], axis=0)


def embed_audio(w: Weights, codes: Tensor) -> Tensor:
    return ops.embed(codes, w.matrix("audio_embeddings"))


def guided_logits(
    w: Weights,
    config: Config,
    prompt: Tensor,
    target: Tensor,
    guidance: float,
    rows: Rows,
    memory: Memory | None,
    lengths: Sequence[tuple[int, int]] = (),
    codes: Tensor | None = None,
) -> Tensor:
    """From embeddings to logits for the target's frames: [frames, codebooks x audio vocabulary].

    `lengths` gives the prompt's and the target's rows of each utterance, if there are several. Given the target's
    `codes`, only the masked cells get logits. All utterances, and both guidance branches, run as one pass:

        prompts, targets | targets
        -- conditional --| unconditional
    """
    frames, (prefixes, segments) = target.rows, zip(*lengths or [(prompt.rows, target.rows)], strict=True)
    parts = [prompt, target] if rows.prompt else [target]
    if rows.unconditional:
        parts.append(target.slice_rows(0, rows.unconditional))
        segments += segments if rows.unconditional == frames else (1,)
    x, outputs, kept = ops.concat(parts, axis=0), frames + rows.unconditional, memory.prompt if memory else ()
    _, hidden = transformer.transform(w / "llm", config.stack, x, segments, outputs, kept, prefixes=prefixes)

    if guidance:
        unconditional = _unconditional(hidden, frames, memory)
        # The heads are linear and the softmax ignores offsets, so guiding before them is exact, at half the cost.
        hidden = ops.add(hidden.slice_rows(0, frames), unconditional, (1 + guidance, -guidance))
    heads = w.matrix("audio_heads")
    return ops.linear_where_masked(hidden, heads, codes, config.mask_id) if codes else ops.linear(hidden, heads)


def _unconditional(hidden: Tensor, frames: int, memory: Memory | None) -> Tensor:
    """The rows of `hidden` after the target's, or the last that were remembered."""
    if hidden.rows == frames:
        assert memory is not None
        return memory.unconditional
    found = hidden.last_rows(hidden.rows - frames)
    found = found.repeat_row(frames) if found.rows == 1 else found
    return ops.copy(found, memory.unconditional) if memory else found
