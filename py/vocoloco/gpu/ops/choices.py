"""Ops that turn logits into tokens, so that only the tokens are read back."""

import struct
from typing import NamedTuple

import numpy as np

from vocoloco.gpu.ops.common import WORK_PER_VALUE, empty, require_shape, table
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import current, dispatch
from vocoloco.gpu.runtime.segments import Segments
from vocoloco.gpu.runtime.tensor import Tensor, require
from vocoloco.types.arrays import Ints, ceil_div

_REVEAL_THREADS = 64
# At or under this temperature the best id is taken, which spares a division by nearly nothing.
_COLDEST = 1e-5


def argmax(x: Tensor) -> Tensor:
    """[rows, channels] to ids of [rows, 1]."""
    output = empty(x.rows, 1)
    dispatch(
        kernel("argmax", threads=2 * current().variants.line_threads),
        (x.rows, 1, 1),
        x.rows * x.channels * WORK_PER_VALUE,
        input=x,
        output=output,
        count=x.channels,
    )
    return output


class TokenControls(NamedTuple):
    """How `append_token` chooses; append_token.wgsl explains the fields. The defaults take the best of all ids."""

    prompt_length: int = 0
    last_position: int = 0
    end: int = 0
    first_timestamp: int = 0
    opening_timestamps: int = 0
    bans: int = 0
    opening_bans: int = 0
    asked: int = -1
    seed: int = 0
    temperature: float = 0.0

    def row(self) -> Ints:
        """They are data, so that one recorded step serves every attempt."""
        return np.frombuffer(struct.pack("7IiIf", *self), np.int32)[None]


def append_token(logits: Tensor, flags: Tensor, controls: Tensor, tokens: Tensor, cursors: Tensor, slots: int) -> None:
    """For each row of [cursors, vocabulary]: fills the row of `tokens` after its cursor's, and advances the cursor.

    Such a row is an id, and the bits of two floats: its log-probability among the allowed ids, and among the words
    alone. An id that is not negative stays. `flags` is [1, vocabulary], and the controls say which bits ban an id.
    """
    require_shape(tokens, tokens.rows, 3)
    require_shape(flags, 1, logits.channels)
    dispatch(
        kernel("append_token", threads=2 * current().variants.line_threads),
        (logits.rows, 1, 1),
        2 * logits.rows * logits.channels * WORK_PER_VALUE,
        logits=logits,
        flags=flags,
        all_controls=controls,
        tokens=tokens,
        cursors=cursors,
        count=logits.channels,
        slot_rows=tokens.rows // slots,
    )


class RowControls(NamedTuple):
    """How `append_row` draws. They are data, so that new settings compile nothing."""

    first_row: int
    seed: int
    top_k: int
    temperature: float
    top_p: float

    def row(self) -> Ints:
        ruled = self._replace(top_k=1, temperature=1.0) if self.temperature <= _COLDEST else self
        return np.frombuffer(struct.pack("3I2f", *ruled), np.int32)[None]


def append_row(logits: Tensor, controls: Tensor, rows: Tensor, cursor: Tensor, *, filler: int) -> None:
    """Draws from [1, codebooks x vocabulary] into the row of [positions, codebooks] after the cursor's.

    Codebook c gets `filler` in the first c rows that are drawn.
    """
    vocabulary = logits.channels // rows.channels
    require_shape(logits, 1, rows.channels * vocabulary)
    dispatch(
        kernel("append_row", threads=2 * current().variants.line_threads, vocabulary=vocabulary),
        (rows.channels, 1, 1),
        64 * logits.channels * WORK_PER_VALUE,
        logits=logits,
        controls=controls,
        cursor=cursor,
        rows=rows,
        filler=filler,
    )


def score_cells(
    logits: Tensor,
    codes: Tensor,
    frames: Segments,
    *,
    mask_id: int,
    temperature: float = 0.0,
    top: int = 1,
    seeds: Tensor | None = None,
) -> Tensor:
    """[frames, codebooks x vocabulary] to a (token, best log-probability) pair for each masked cell of `codes`.

    Above temperature 0, the token is drawn from the `top` likeliest, with noise made from its segment's seed.
    """
    codebooks, vocabulary = codes.channels, logits.channels // codes.channels
    require(logits.channels % codebooks == 0 and mask_id < vocabulary, f"{logits.channels} logits")
    samples = temperature > 0
    output = empty(logits.rows, 2 * codebooks)
    dispatch(
        kernel("score_cells", threads=128, vocabulary=vocabulary, samples=samples),
        (codebooks, frames.longest, len(frames)),
        logits.rows * logits.channels * (WORK_PER_VALUE + 4 * vocabulary * samples),
        logits=logits,
        codes=codes,
        spans=table(frames.spans),
        output=output,
        seeds=seeds,
        banned=mask_id,
        top=top,
        temperature=temperature,
    )
    return output


def reveal(codes: Tensor, frames: Segments, scores: Tensor, bias: Tensor, counts: Tensor, *, mask_id: int) -> Tensor:
    """Unmasks, in place, each segment's count of cells: those whose confidence in `scores`, plus `bias`, is highest.

    `codes` and `bias` are whole tensors of [frames, codebooks], and `scores` is from `score_cells`.
    """
    require_shape(scores, codes.rows, 2 * codes.channels)
    require_shape(bias, codes.rows, codes.channels)
    cells, most_cells = codes.rows * codes.channels, frames.longest * codes.channels
    priorities = empty(1, cells)
    for ranks in (False, True):
        dispatch(
            kernel("reveal", threads=_REVEAL_THREADS, ranks=ranks),
            (ceil_div(most_cells, _REVEAL_THREADS), len(frames), 1),
            cells * (4 * most_cells if ranks else WORK_PER_VALUE),
            codes=codes,
            spans=table(frames.spans),
            scores=scores,
            priorities=priorities,
            bias=bias,
            counts=counts,
            codebooks=codes.channels,
            mask_id=mask_id,
        )
    return codes
