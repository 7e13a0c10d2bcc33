"""Writes PyTorch's zip format without PyTorch: sound files for random checkpoints, and unsound ones to be refused."""

import pickle
import struct
import zipfile
from math import prod

import numpy as np

EMPTY_ORDERED_DICT = b"ccollections\nOrderedDict\n)R"


def literal(value):
    """The opcodes that push a plain value."""
    return pickle.dumps(value, 2)[2:-1]


def tensor(key, count, shape, offset=0, strides=None, kind=b"FloatStorage"):
    """The opcodes that push a view of a storage."""
    strides = strides or [prod(shape[axis + 1 :]) for axis in range(len(shape))]
    storage = b"(%bctorch\n%b\n%b%b%btQ" % (literal("storage"), kind, literal(key), literal("cuda:0"), literal(count))
    view = b"".join(map(literal, (offset, tuple(shape), tuple(strides), False)))
    return b"ctorch._utils\n_rebuild_tensor_v2\n(%b%b%btR" % (storage, view, EMPTY_ORDERED_DICT)


def state_pickle(entries):
    """`entries` holds each name's opcodes."""
    items = b"".join(literal(name) + opcodes for name, opcodes in entries.items())
    return b"\x80\x02}%b%b(%bus." % (literal("state_dict"), EMPTY_ORDERED_DICT, items)


def write_zip(file, pickled, storages, compression=zipfile.ZIP_STORED):
    """`storages` gives pairs of a key and its bytes. The padding varies, and is not in the directory, as PyTorch's."""
    with zipfile.ZipFile(file, "w") as archive:

        def add(name, content):
            member, padding = zipfile.ZipInfo(f"saved/{name}"), len(archive.filelist) % 61
            member.extra = b"FB" + struct.pack("<H", padding) + b"Z" * padding
            archive.writestr(member, content, compression)
            member.extra = b""

        add("data.pkl", pickled)
        add("version", b"3\n")
        for key, content in storages:
            add(f"data/{key}", content)


def write_pth(file, tensors, values_of):
    entries = {name: tensor(str(key), prod(shape), shape) for key, (name, (_, shape)) in enumerate(tensors.items())}
    contents = (np.asarray(values_of(name, shape), "<f4").tobytes() for name, (_, shape) in tensors.items())
    write_zip(file, state_pickle(entries), enumerate(contents))
