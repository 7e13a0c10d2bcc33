"""Ops that turn logits into tokens, so that only the tokens are read back."""

from vocoloco.arrays import ceil_div
from vocoloco.gpu.kernels import kernel
from vocoloco.gpu.ops.common import WORK_PER_VALUE, empty, require_shape
from vocoloco.gpu.recording import current, dispatch
from vocoloco.gpu.tensor import Tensor, require

_REVEAL_THREADS = 64


def argmax(x: Tensor) -> Tensor:
    """[rows, channels] to ids of [rows, 1]."""
    output = empty(x.rows, 1)
    _argmax(x, output, None)
    return output


def append_argmax(logits: Tensor, tokens: Tensor, cursor: Tensor) -> None:
    """Advances the cursor, and fills that row of `tokens` with the best of [1, vocabulary] if it is negative."""
    _argmax(logits, tokens, cursor)


def _argmax(x: Tensor, output: Tensor, cursor: Tensor | None) -> None:
    dispatch(
        kernel("argmax", threads=2 * current().variants.line_threads, has_cursor=cursor is not None),
        (x.rows, 1, 1),
        x.rows * x.channels * WORK_PER_VALUE,
        input=x,
        output=output,
        cursor=cursor,
        count=x.channels,
    )


def score_cells(
    logits: Tensor, codebooks: int, *, banned: int, temperature: float = 0.0, top: int = 1, seed: Tensor | None = None
) -> Tensor:
    """[frames, codebooks x vocabulary] to a (token, best log-probability) pair for each codebook.

    Above temperature 0, the token is drawn from the `top` likeliest, with noise made from `seed`.
    """
    vocabulary = logits.channels // codebooks
    require(logits.channels % codebooks == 0 and banned < vocabulary, f"{logits.channels} logits")
    samples = temperature > 0
    output = empty(logits.rows, 2 * codebooks)
    dispatch(
        kernel("score_cells", threads=128, vocabulary=vocabulary, samples=samples),
        (codebooks, logits.rows, 1),
        logits.rows * logits.channels * (WORK_PER_VALUE + 4 * vocabulary * samples),
        logits=logits,
        output=output,
        seed=seed,
        banned=banned,
        top=top,
        temperature=temperature,
    )
    return output


def reveal(codes: Tensor, scores: Tensor, bias: Tensor, count: Tensor, *, mask_id: int) -> Tensor:
    """Unmasks, in place, the `count` cells whose confidence in `scores`, plus `bias`, is highest.

    `codes` and `bias` are whole tensors of [frames, codebooks], and `scores` is from `score_cells`.
    """
    require_shape(scores, codes.rows, 2 * codes.channels)
    require_shape(bias, codes.rows, codes.channels)
    cells = codes.rows * codes.channels
    priorities = empty(1, cells)
    for ranks in (False, True):
        dispatch(
            kernel("reveal", threads=_REVEAL_THREADS, ranks=ranks),
            (ceil_div(cells, _REVEAL_THREADS), 1, 1),
            cells * (4 * cells if ranks else WORK_PER_VALUE),
            codes=codes,
            scores=scores,
            priorities=priorities,
            bias=bias,
            count=count,
            frames=codes.rows,
            codebooks=codes.channels,
            mask_id=mask_id,
        )
    return codes
