"""Array types and sizes that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vocoloco.types.errors import InputError

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
# Audio as a model encodes it, [channels, frames]: ids from codebooks, or continuous latents.
Codes = NDArray[Any]
Bytes = bytes | bytearray | memoryview


def round_up(count: int, multiple: int) -> int:
    return ceil_div(count, multiple) * multiple


def ceil_div(count: int, size: int) -> int:
    return -(-count // size)


def as_codes(rows: ArrayLike) -> Ints:
    """A caller's codes as an array. The codec checks their shape and range."""
    try:
        return np.asarray(rows)
    except ValueError as error:
        raise InputError("The rows of codes differ in length. Give one row for each codebook.") from error
