"""The pretrained word vectors that both parts of the model learn through. Neither ships them."""

import numpy as np
import spacy
import torch


def word_vectors(words: list[str]) -> torch.Tensor:
    """Centred, and of length 1."""
    known = spacy.load("en_core_web_lg", exclude=["tok2vec", "tagger", "parser", "senter", "ner"]).vocab
    vectors = torch.nn.functional.normalize(torch.tensor(np.stack([known.get_vector(word) for word in words])))
    return torch.nn.functional.normalize(vectors - vectors.mean(0)) * vectors.any(1, keepdim=True)
