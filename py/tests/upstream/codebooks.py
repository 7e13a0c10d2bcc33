"""Makes a random Higgs codec worth testing."""

import numpy as np
import torch

from support.random_omnivoice import codebook


def fit_codebooks(codec, encode_clip):
    """Draws each codebook around its own input, so that the clip gets many different codes."""
    latents = []
    hook = codec.fc.register_forward_hook(lambda _module, _input, output: latents.append(output))
    encode_clip()
    hook.remove()
    residual, spreads = latents[0].transpose(1, 2), []
    for index, quantizer in enumerate(codec.quantizer.quantizers):
        projected = quantizer.project_in(residual.transpose(1, 2))[0].numpy()
        spreads.append(np.stack([projected.mean(axis=0), projected.std(axis=0)]))
        entries = quantizer.codebook.embed
        name = f"quantizer.quantizers.{index}.codebook.embed"
        entries.copy_(torch.from_numpy(codebook(name, list(entries.shape), spreads[-1])))
        residual = residual - quantizer.decode(quantizer.encode(residual))
    return np.stack(spreads)
