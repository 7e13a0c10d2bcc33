"""Maps the tensors of Higgs's model.safetensors to those that network.py uses.

The file holds the codec too. It ends with `tied.head.*`, which are copies of the embeddings and are never read.
"""

from functools import partial

from vocoloco.models.higgs_v3.network import AUDIO_MATRIX, Config
from vocoloco.models.shared.transformer import checkpoint as transformer
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.files import Part

PART, PATH = "backbone", "model.safetensors"
TEXT_EMBEDDING = "tied.embedding.text_embedding.weight"
CODEC_PREFIX = "tied.embedding.modality_embeddings.0.model."


def part(config: Config) -> Part:
    return Part(PART, PATH, "int8", partial(_describe, config))


def _describe(config: Config, layout: Layout) -> None:
    transformer.describe(layout, "body", config.stack)
    transformer.require_rows(layout, TEXT_EMBEDDING, config.text_vocabulary)
    transformer.require_rows(layout, f"{AUDIO_MATRIX}.weight", config.codebooks * config.audio_vocabulary)
    layout.table(TEXT_EMBEDDING)
    layout.linear(AUDIO_MATRIX, bias=False, precision="f16")
