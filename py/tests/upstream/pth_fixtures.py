"""Small files that PyTorch itself saved, and the values that are in them."""

import argparse

import numpy as np
import torch

from support.data import DATA

FOLDER = DATA / "pth"


def write(_scratch):
    torch.manual_seed(0)
    state = torch.nn.utils.weight_norm(torch.nn.Conv1d(3, 5, 2)).state_dict()  # which has a _metadata attribute
    shared = torch.randn(6, 8)
    state |= {"whole": shared, "rows": shared[2:5], "turned": shared.T, "sparse": shared[1::2, 3::2]}
    state |= {"scalar": torch.tensor(1.5), "nothing": torch.empty(0, 3)}
    np.savez(FOLDER / "values.npz", **{name: values.numpy() for name, values in state.items() if values.numel()})

    extras = {"kwargs": {"rates": [2, 3], "gain": 0.5, "name": "é", "none": None}, "step": 2**40, 7: (True, -1)}
    torch.save({"metadata": extras, "state_dict": state}, FOLDER / "nested.pth")
    torch.save(state, FOLDER / "protocol4.pth", pickle_protocol=4)
    torch.save({"state_dict": state, "arguments": argparse.Namespace(rate=1)}, FOLDER / "object.pth")
    torch.save(state, FOLDER / "legacy.pth", _use_new_zipfile_serialization=False)
