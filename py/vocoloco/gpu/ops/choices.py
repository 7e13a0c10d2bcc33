"""Ops that turn logits into tokens, so that only the tokens are read back."""

from vocoloco.gpu.kernels import kernel
from vocoloco.gpu.ops.common import WORK_PER_VALUE, empty
from vocoloco.gpu.recording import current, dispatch
from vocoloco.gpu.tensor import Tensor, require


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
