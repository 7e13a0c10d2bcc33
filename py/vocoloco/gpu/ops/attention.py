"""Attention and rotary positions. Heads lie side by side along the channels."""

from collections.abc import Sequence
from itertools import accumulate
from math import gcd

import numpy as np

from vocoloco.gpu.ops.common import WORK_PER_VALUE, each_quad, empty, require_shape, table
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import current, dispatch, folded
from vocoloco.gpu.runtime.tensor import Tensor, require
from vocoloco.types.arrays import Floats, ceil_div

# The scores of one query must fit in workgroup memory.
MAX_ROW_KEYS = 2560
# Keys for each workgroup of `attend_cached`: few, so that a few hundred of them fill a GPU.
_RUN_KEYS = 32


def attend(
    q: Tensor, k: Tensor, v: Tensor, head_size: int, segments: Sequence[int] | None = None, *, causal: bool = False
) -> Tensor:
    """Self-attention. `segments` gives the lengths of runs of rows that see only themselves.

    q is [rows, heads x head_size]. k and v may have fewer heads, each shared by adjacent query heads.
    q may lack the first segment's first rows, which are then attended to and give no output.
    """
    lengths = list(segments or [k.rows])
    require(sum(lengths) == k.rows and 0 <= k.rows - q.rows < lengths[0], f"segments {lengths} over {q.rows} rows")
    asking = [lengths[0] - (k.rows - q.rows), *lengths[1:]]
    bounds = tuple(zip(accumulate(lengths, initial=0), lengths, accumulate(asking, initial=0), asking, strict=False))
    require_shape(v, k.rows, k.channels)
    heads, key_heads = _count_heads(q, head_size), _count_heads(k, head_size)
    require(heads % key_heads == 0, f"{heads} query heads on {key_heads} key heads")
    tile = current().variants.attention
    output = empty(q.rows, q.channels)
    dispatch(
        kernel(tile.kernel, **vars(tile) | {"slab": gcd(head_size // 4, tile.slab)}, head_quads=head_size // 4, causal=causal),
        (ceil_div(max(asking), 4 * tile.query_lanes), heads, len(lengths)),
        6 * q.channels * sum(keys * queries for _, keys, _, queries in bounds),
        segments=table(bounds),
        queries=q,
        keys=k,
        values=v,
        output=output,
        heads_per_key_head=heads // key_heads,
        scale=head_size**-0.5,
    )
    return output


def attend_cached(q: Tensor, cache: Tensor, head_size: int, cursor: Tensor) -> Tensor:
    """One row of queries on a cache of [capacity, keys | values], up to and including the cursor's row."""
    require_shape(q, 1, q.channels)
    heads, key_heads = _count_heads(q, head_size), _count_heads(cache.chunk(2)[0], head_size)
    require(heads % key_heads == 0, f"{heads} query heads on {key_heads} key heads")
    options = {"head_quads": head_size // 4, "run": _RUN_KEYS}
    group = heads // key_heads
    runs = empty(ceil_div(cache.rows, _RUN_KEYS), heads * (head_size + 4))
    dispatch(
        kernel("attention_runs", threads=min(group * _RUN_KEYS, 256), group=group, **options),
        (key_heads, runs.rows, 1),
        cache.rows * cache.channels * WORK_PER_VALUE / 2,
        queries=q,
        cache=cache,
        cursor=cursor,
        runs=runs,
        key_heads=key_heads,
        scale=head_size**-0.5,
    )
    return each_quad("attention_merge", options, empty(1, q.channels), runs=runs, cursor=cursor)


def attend_one(q: Tensor, k: Tensor, v: Tensor, head_size: int, cursor: Tensor, *, causal: bool) -> Tensor:
    """The cursor's row of q on all keys, or only on those up to that row, giving [1, channels]."""
    return _attend_by_row(q, k, v, head_size, rows=1, cursor=cursor, causal=causal)


def attend_causally(q: Tensor, k: Tensor, v: Tensor, head_size: int) -> Tensor:
    """Each query on the keys up to its own row."""
    require_shape(k, q.rows, q.channels)
    return _attend_by_row(q, k, v, head_size, rows=q.rows, causal=True)


def attention_weights(q: Tensor, k: Tensor, gain: float = 1.0) -> Tensor:
    """For one head, `gain` times how much each query attends to each key: [queries, keys]."""
    require(k.channels == q.channels and q.channels % 4 == k.rows % 4 == 0, f"{k.rows} keys of {k.channels}")
    output = empty(q.rows, k.rows)
    dispatch(
        kernel("attention_weights", threads=2 * current().variants.line_threads),
        (q.rows, 1, 1),
        q.rows * k.rows * (2 * k.channels + WORK_PER_VALUE),
        queries=q,
        keys=k,
        output=output,
        key_count=k.rows,
        head_quads=q.quads,
        scale=q.channels**-0.5,
        gain=gain,
    )
    return output


def attend_relative(q: Tensor, k: Tensor, v: Tensor, relative_keys: Tensor, relative_values: Tensor) -> Tensor:
    """Self-attention with Shaw's relative positions: tables of [2 x window + 1, head_size]."""
    require_shape(relative_values, relative_keys.rows, relative_keys.channels)
    return _attend_by_row(q, k, v, relative_keys.channels, rows=q.rows, relative=(relative_keys, relative_values))


def _attend_by_row(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    head_size: int,
    *,
    rows: int,
    cursor: Tensor | None = None,
    causal: bool = False,
    relative: tuple[Tensor, Tensor] | None = None,
) -> Tensor:
    require(k.rows <= MAX_ROW_KEYS, f"attention over {k.rows} keys")
    require_shape(k, v.rows, q.channels)
    relative_keys, relative_values = relative or (None, None)
    options = {"head_quads": head_size // 4, "window": relative[0].rows // 2 if relative else 0, "causal": causal}
    threads = max(64, 2 * current().variants.line_threads)
    output = empty(rows, q.channels)
    dispatch(
        kernel("attention_row", threads=threads, max_keys=MAX_ROW_KEYS, has_cursor=cursor is not None, **options),
        (_count_heads(q, head_size), rows, 1),
        rows * k.rows * k.channels * WORK_PER_VALUE / 4,
        queries=q,
        keys=k,
        values=v,
        output=output,
        cursor=cursor,
        relative_keys=relative_keys,
        relative_values=relative_values,
        key_count=k.rows,
        scale=head_size**-0.5,
    )
    return output


def norm_rope(
    qk: Tensor,
    rotation: Tensor,
    *,
    query_heads: int,
    norms: tuple[Tensor, Tensor, float] | None = None,
    cache: Tensor | None = None,
    cursor: Tensor | None = None,
) -> Tensor:
    """Rotary positions, in place, on queries beside keys: [rows, heads x size].

    `norms` puts each head through an RMSNorm first: the queries' weight, the keys' and an epsilon. With a `cache`,
    values follow the keys, and both go there. With a `cursor`, the one row is that row of `rotation` and `cache`.
    """
    head_size = rotation.channels
    require(head_size % 8 == 0, f"rotary heads of {head_size}")
    require_shape(qk, 1 if cursor else rotation.rows, qk.channels)
    query_weight, key_weight, epsilon = norms or (None, None, None)
    for weight in filter(None, (query_weight, key_weight)):
        require_shape(weight, 1, head_size)
    if cache:
        require_shape(cache, rotation.rows, qk.channels - query_heads * head_size)
    heads, heads_each = _count_heads(qk, head_size), max(1, 1024 // head_size)
    given = {"normalises": bool(norms), "has_cache": bool(cache), "has_cursor": bool(cursor)}
    dispatch(
        kernel("norm_rope", half_quads=head_size // 8, heads_each=heads_each, **given),
        folded(ceil_div(qk.rows * heads, heads_each)),
        qk.rows * qk.channels * WORK_PER_VALUE,
        qk=qk,
        rotation=rotation,
        query_weight=query_weight,
        key_weight=key_weight,
        cache=cache,
        cursor=cursor,
        rows=qk.rows,
        query_heads=query_heads,
        heads=heads,
        epsilon=epsilon,
    )
    return qk


def rotation_table(positions: np.ndarray, frequencies: Sequence[float]) -> Floats:
    """Cosines, then sines, for `norm_rope`. The angles are f32, as in transformers."""
    angles = positions.astype(np.float32)[:, None] * np.array(frequencies, np.float32)
    return np.concatenate([np.cos(angles), np.sin(angles)], axis=1)


def _count_heads(x: Tensor, head_size: int) -> int:
    require(head_size % 4 == 0 and x.channels % head_size == 0, f"{x.channels} channels in heads of {head_size}")
    return x.channels // head_size
