"""Maps the tensors of OmniVoice's model.safetensors to those that network.py uses."""

from functools import partial

from vocoloco.models.omnivoice.network import Config
from vocoloco.models.shared.transformer import checkpoint as transformer
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.files import Part

PART = "backbone"
TEXT_EMBEDDING = "llm.embed_tokens.weight"


def part(config: Config, *, is_int8: bool = False) -> Part:
    return Part(PART, "model.safetensors", "int8" if is_int8 else "f16", partial(_describe, config))


def _describe(config: Config, layout: Layout) -> None:
    transformer.require_rows(layout, TEXT_EMBEDDING, config.text_vocabulary)
    transformer.require_rows(layout, "audio_embeddings.weight", config.codebooks * config.audio_vocabulary)
    layout.table(TEXT_EMBEDDING)
    layout.linear("audio_embeddings", bias=False, precision="f16")
    layout.linear("audio_heads", bias=False, precision="f16")
    transformer.describe(layout, "llm", config.stack)
