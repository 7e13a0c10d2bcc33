"""Attention and rotary positions. Heads lie side by side along the channels."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from math import gcd

import numpy as np

from vocoloco.gpu.ops.common import WORK_PER_VALUE, each_quad, empty, like, require_shape, table
from vocoloco.gpu.runtime.kernels import kernel
from vocoloco.gpu.runtime.recording import Argument, Grid, current, dispatch, folded
from vocoloco.gpu.runtime.segments import Segments
from vocoloco.gpu.runtime.tensor import Tensor, require
from vocoloco.types.arrays import Floats, ceil_div

# The scores of one query must fit in workgroup memory.
MAX_ROW_KEYS = 2560
# Keys for each workgroup of `attend_cached`: few, so that a few hundred of them fill a GPU.
_RUN_KEYS = 32

Spans = Sequence[tuple[int, int]]


def attend(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    head_size: int,
    segments: Sequence[int] | None = None,
    *,
    prefixes: Sequence[int] = (),
    causal: bool = False,
) -> Tensor:
    """Self-attention within each of k's segments, or within adjacent runs of rows whose lengths are `segments`.

    q is [rows, heads x head_size]. k and v may have fewer heads, each shared by adjacent query heads.
    `prefixes` are the lengths of runs that come before all the segments, and that each begin one of them.
    q may lack the first rows, which are then attended to and give no output. Gaps are left undefined.
    """
    spans = Segments.of([*prefixes, *segments]).spans if segments else k.sequences.spans
    require(sum(spans[-1]) == k.rows >= q.rows, f"segments {segments} over {k.rows} rows")
    bounds = tuple(_bounds(spans[: len(prefixes)], spans[len(prefixes) :], k.rows - q.rows))
    require_shape(v, k.rows, k.channels)
    heads, key_heads = _count_heads(q, head_size), _count_heads(k, head_size)
    require(heads % key_heads == 0, f"{heads} query heads on {key_heads} key heads")
    tile = current().variants.attention
    output = like(q)
    dispatch(
        kernel(
            tile.kernel,
            **vars(tile) | {"slab": gcd(head_size // 4, tile.slab)},
            head_quads=head_size // 4,
            causal=causal,
        ),
        (ceil_div(max(bound[3] for bound in bounds), 4 * tile.query_lanes), heads, len(bounds)),
        6 * q.channels * sum(keys * queries for _, keys, _, queries, *_ in bounds),
        segments=table(bounds),
        queries=q,
        keys=k,
        values=v,
        output=output,
        heads_per_key_head=heads // key_heads,
        scale=head_size**-0.5,
    )
    return output


def _bounds(prefixes: Spans, spans: Spans, lacking: int) -> Iterator[tuple[int, ...]]:
    """The Segments of lib/attention.wgsl. A prefix's queries get one of their own."""
    for own, prefix in zip_longest(spans, prefixes):
        first_key, early_keys = prefix or (own[0], 0)
        for start, length in filter(None, (prefix, own)):
            if (queries := min(length, start + length - lacking)) > 0:
                first_query = start + length - queries - lacking
                yield first_key, early_keys + own[1], first_query, queries, early_keys, own[0] - early_keys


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


def attend_in_slots(
    q: Tensor, k: Tensor, v: Tensor, head_size: int, cursors: Tensor, slots: int, *, causal: bool
) -> Tensor:
    """For each cursor, that row of q on the keys of its slot, or only on those up to that row: [cursors, channels].

    The rows of q, and those of k and v, are divided evenly among the slots. Unless it is causal, a cursor's second
    and third channels say how many keys to leave out at the slot's start and at its end.
    """
    output, options = empty(cursors.rows, q.channels), {"window": 0, "has_cursors": True, "causal": causal}
    sizes = {"slot_queries": q.rows // slots, "slot_keys": k.rows // slots}
    grid = (_count_heads(q, head_size), cursors.rows, 1)
    return _attend_by_row((q, k, v), output, grid, k.rows // slots, options, cursors=cursors, **sizes)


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
    segments, options = q.sequences, {"window": relative_keys.rows // 2, "has_cursors": False, "causal": False}
    grid = (_count_heads(q, relative_keys.channels), segments.longest, len(segments))
    tables = {"spans": table(segments.spans), "relative_keys": relative_keys, "relative_values": relative_values}
    return _attend_by_row((q, k, v), like(q), grid, segments.longest, options, **tables)


def _attend_by_row(
    qkv: tuple[Tensor, Tensor, Tensor],
    output: Tensor,
    grid: Grid,
    keys: int,
    options: Mapping[str, object],
    **given: Argument,
) -> Tensor:
    (q, k, v), head_size = qkv, output.channels // grid[0]
    require(keys <= MAX_ROW_KEYS, f"attention over {keys} keys")
    require_shape(k, v.rows, q.channels)
    threads = max(64, 2 * current().variants.line_threads)
    dispatch(
        kernel("attention_row", threads=threads, max_keys=MAX_ROW_KEYS, head_quads=head_size // 4, **options),
        grid,
        output.rows * keys * k.channels * WORK_PER_VALUE / 4,
        queries=q,
        keys=k,
        values=v,
        output=output,
        scale=head_size**-0.5,
        **given,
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
