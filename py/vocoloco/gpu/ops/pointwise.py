"""Ops with one thread for each quad of the output."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from vocoloco.gpu.ops.common import (
    Activation,
    constant,
    each_quad,
    empty,
    like,
    output_for,
    require_gaps,
    require_shape,
    table,
    unpack_activation,
)
from vocoloco.gpu.runtime.tensor import Matrix, Tensor, require


def activate(x: Tensor, activation: Activation, *, out: Tensor | None = None) -> Tensor:
    name, alpha = unpack_activation(activation, x.channels)
    options = {"has_other": False, "rounds": False, "activation": name}
    return each_quad("elementwise", options, output_for(out, x, x.channels), input=x, gain=1.0, alpha=alpha)


def copy(x: Tensor, out: Tensor | None = None) -> Tensor:
    return activate(x, None, out=out)


def add(a: Tensor, b: Tensor, gains: tuple[float, float] = (1.0, 1.0), *, out: Tensor | None = None) -> Tensor:
    """`gains[0] * a + gains[1] * b`."""
    require_shape(b, a.rows, a.channels)
    options = {"has_other": True, "rounds": False, "activation": None}
    output = output_for(out, a, a.channels)
    return each_quad("elementwise", options, output, input=a, other=b, gain=gains[0], other_gain=gains[1])


def scale_runs(x: Tensor, scales: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Multiplies each of some equal runs of rows by its own row of `scales`."""
    require(x.rows % scales.rows == 0 and x.channels == scales.channels, f"{scales.rows} scales for {x.rows} rows")
    return each_quad(
        "scale_runs", {}, output_for(out, x, x.channels), input=x, scales=scales, run=x.rows // scales.rows
    )


def round_to(x: Tensor, scale: float) -> Tensor:
    """The nearest multiple of 1 / scale. Ties go to the even one."""
    options = {"has_other": False, "rounds": True, "activation": None}
    return each_quad("elementwise", options, like(x), input=x, gain=scale)


def guided_step(x: Tensor, conditional: Tensor, unconditional: Tensor, *, guidance: float, size: float) -> Tensor:
    """`x - size * (b + guidance * (conditional - b))`, where b is all of `conditional` projected on `unconditional`."""
    require(x.channels % 4 == 0, f"a flow over {x.channels} channels")
    for velocity in (conditional, unconditional):
        require_shape(velocity, x.rows, x.channels)
    velocities = {"conditional": conditional, "unconditional": unconditional}
    return each_quad("guided_step", {}, empty(x.rows, x.channels), input=x, guidance=guidance, size=size, **velocities)


def concat(parts: Sequence[Tensor], axis: int) -> Tensor:
    """Joins tensors along the rows (axis 0) or the channels (axis 1)."""
    if axis == 0:
        edges = list(accumulate((part.rows for part in parts), initial=0))
        output = empty(edges[-1], parts[0].channels)
        views = [output.slice_rows(start, start + part.rows) for start, part in zip(edges, parts, strict=False)]
    else:
        output = like(parts[0], sum(part.channels for part in parts))
        views = output.split(*(part.channels for part in parts))
    for part, view in zip(parts, views, strict=True):
        copy(part, view)
    return output


def take_rows(x: Tensor, sources: Tensor) -> Tensor:
    """Row i is row `sources[i]` of x. `sources` is [rows, 1]."""
    return each_quad("take_rows", {}, like(sources, x.channels), input=x, sources=sources)


def repeat_rows(x: Tensor, count: int) -> Tensor:
    """Each row `count` times running."""
    sources = constant(np.arange(count * x.rows)[:, None] // count)
    return take_rows(x, sources.holding(x.segments and x.segments.upsampled(count)))


def spread(by_segment: Tensor, x: Tensor) -> Tensor:
    """For each row of x, its segment's row of `by_segment`."""
    require_shape(by_segment, len(x.sequences), by_segment.channels)
    return take_rows(by_segment, constant(x.sequences.owners()[:, None]).holding(x.segments))


def depthwise_conv(
    x: Tensor,
    weight: Tensor,
    bias: Tensor,
    dilation: int,
    activation: Activation = None,
    *,
    is_causal: bool = False,
    upsampling: int = 1,
) -> Tensor:
    """Convolves each channel by itself, giving `upsampling` times the rows. `weight` is [taps, channels].

    Upsampling puts zeros between the rows first, which with reversed taps is a transposed convolution.
    """
    require_shape(weight, weight.rows, x.channels)
    require_shape(bias, 1, x.channels)
    own_tap = weight.rows - 1 if is_causal else weight.rows // 2
    require_gaps(x, own_tap * dilation)
    name, alpha = unpack_activation(activation, x.channels)
    return each_quad(
        "depthwise_conv",
        {"activation": name, "upsampling": upsampling},
        empty(upsampling * x.rows, x.channels).holding(x.segments and x.segments.upsampled(upsampling)),
        input=x,
        weight=weight,
        bias=bias,
        alpha=alpha,
        taps=weight.rows,
        own_tap=own_tap,
        dilation=dilation,
    )


def median(x: Tensor, taps: int) -> Tensor:
    """A running median along the channels, which are mirrored at both ends."""
    require(taps % 2 == 1, f"a median of {taps} values")
    return each_quad("median", {"taps": taps}, empty(x.rows, x.channels), input=x, channels=x.channels)


def embed(
    ids: Tensor,
    embeddings: Matrix,
    *,
    column: int | None = None,
    gain: float = 1.0,
    positions: Tensor | None = None,
    cursors: Tensor | None = None,
) -> Tensor:
    """Looks up ids of [rows, codebooks] and sums over the codebooks, whose tables lie end to end.

    `column` picks one codebook's ids, for a table of its own. `positions` adds a row of position embeddings to each.
    `cursors` picks rows, and a position is then a cursor's place in a slot of as many rows as `positions` has.
    """
    count, shape = ids.channels if column is None else 1, embeddings.shape
    return each_quad(
        "embed",
        {"precision": shape.precision, "has_cursors": bool(cursors), "has_positions": bool(positions)},
        like(cursors or ids, shape.inputs),
        ids=ids,
        first_id=column or 0,
        id_count=count,
        vocabulary=shape.columns // count,
        weights=embeddings.buffer,
        panel_size=shape.panel_quads,
        gain=gain,
        positions=positions,
        position_count=positions.rows if positions else 0,
        spans=table(ids.sequences.spans) if positions and not cursors else None,
        cursors=cursors,
    )


def gaussian(statistics: Tensor, sources: Tensor, noise: Tensor) -> Tensor:
    """Row i is `mean + noise[i] * exp(log deviation)`, from row `sources[i]` of [rows, means | log deviations]."""
    require_shape(noise, sources.rows, statistics.chunk(2)[0].channels)
    output = like(sources, noise.channels)
    return each_quad("gaussian", {}, output, statistics=statistics, sources=sources, noise=noise)


def inverse_spline(pairs: Tensor, knots: Tensor, *, bound: float, logit_scale: float) -> Tensor:
    """Takes each (a, b) of [rows, 2] to (spline^-1(b), a). `knots` is [rows, 3 x bins - 1]."""
    require_shape(pairs, knots.rows, 2)
    require(knots.channels % 3 == 2, f"a spline of {knots.channels} parameters")
    options = {"bins": (knots.channels + 1) // 3}
    output = like(pairs)
    return each_quad("spline", options, output, input=pairs, knots=knots, bound=bound, logit_scale=logit_scale)
