"""Says how a checkpoint's tensors become GPU-ready ones. Nothing is read until a piece is converted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from math import prod

import numpy as np

from vocoloco.gpu.runtime.packing import (
    PANEL_COLUMNS,
    MatrixShape,
    Precision,
    pack_columns,
    pad_channels,
    to_f16,
    transposed_as_two_taps,
)
from vocoloco.types.arrays import Floats, ceil_div, round_up
from vocoloco.weights.cache.pack import TABLE_BLOCK_ROWS, Block, DenseShape, Shape, TableShape
from vocoloco.weights.readers.header import Header, MalformedError, Span

# Values in one piece: 4 MiB as f32, which keeps Pyodide's heap small.
_PIECE_VALUES = 1 << 20

Transform = Callable[..., Floats]


@dataclass(frozen=True)
class Conversion:
    """`convert` takes the values of `spans` and gives the block's bytes."""

    block: Block
    spans: tuple[Span, ...]
    convert: Callable[..., bytes]


class Layout:
    """A model's checkpoint module fills this in. A tensor keeps its checkpoint name unless it is fused."""

    def __init__(self, header: Header, precision: Precision) -> None:
        self.header = header
        self.shapes: dict[str, Shape] = {}
        self.pieces: list[Conversion] = []
        self._precision = precision

    def span(self, key: str) -> Span:
        if key not in self.header:
            raise MalformedError(f"is not this model's checkpoint: it has no tensor {key}")
        return self.header[key]

    def linear(self, name: str, *stacked: str, bias: bool = True, precision: Precision | None = None) -> None:
        """A linear layer or a convolution: `name` itself, or several layers stacked into one."""
        layers = stacked or (name,)
        self.matrix(name, *(f"{layer}.weight" for layer in layers), precision=precision)
        if bias:
            # Some of a stack may lack a bias, as Whisper's keys do.
            biased = [layer for layer in layers if f"{layer}.bias" in self.header] or [layers[0]]
            widths = {layer: self.span(f"{layer}.weight").shape[0] for layer in layers}

            def stack(*values: Floats) -> Floats:
                found = dict(zip(biased, values, strict=True))
                return np.concatenate([found.get(layer, np.zeros(size, np.float32)) for layer, size in widths.items()])

            self.dense(f"{name}.bias", [f"{layer}.bias" for layer in biased], (1, sum(widths.values())), stack)

    def matrix(self, name: str, *keys: str, precision: Precision | None = None) -> None:
        spans = [self.span(key) for key in keys]
        edges = list(accumulate((span.shape[0] for span in spans), initial=0))

        def select(start: int, stop: int) -> list[Span]:
            runs = [
                (max(start - edge, 0), min(stop - edge, span.shape[0]))
                for span, edge in zip(spans, edges, strict=False)
            ]
            return [span.rows(*run) for span, run in zip(spans, runs, strict=True) if run[0] < run[1]]

        self._add_runs(name, self._matrix_shape(name, spans, precision), select, lambda *runs: np.concatenate(runs))

    def gated(self, name: str, gate: str, value: str) -> None:
        """Two unbiased layers with their columns interleaved, so that the gate can be an epilogue."""
        spans = [self.span(f"{layer}.weight") for layer in (gate, value)]

        def select(start: int, stop: int) -> list[Span]:
            return [span.rows(start // 2, stop // 2) for span in spans]

        self._add_runs(name, self._matrix_shape(name, spans, None), select, interleave)

    def transposed(self, name: str) -> None:
        """A transposed convolution whose kernel is twice its stride."""
        inputs, outputs, kernel = self.span(f"{name}.weight").shape
        shape = (kernel // 2 * round_up(outputs, 4), inputs, 2)
        self.derived_matrix(name, [f"{name}.weight"], shape, transposed_as_two_taps)
        self.vector(f"{name}.bias")

    def derived_matrix(
        self, name: str, keys: Sequence[str], shape: Sequence[int], make: Transform, precision: Precision | None = None
    ) -> None:
        """A matrix of [columns, inputs, taps] that is made from whole tensors."""
        columns, inputs, taps = shape
        packed = MatrixShape(columns, inputs, taps, precision or self._precision)
        self._add_whole(name, packed, keys, lambda *values: pack_columns(make(*values), packed))

    def rowwise_matrix(self, name: str, keys: Sequence[str], make: Transform) -> None:
        """A matrix of the first tensor's shape, each of whose rows is made from the same row of every tensor."""
        spans = [self.span(key) for key in keys]
        if len({span.shape[:1] for span in spans}) != 1:
            raise MalformedError(f"is not this model's checkpoint: {name} has the wrong shape")
        shape = self._matrix_shape(name, spans[:1], None)
        self._add_runs(name, shape, lambda start, stop: [span.rows(start, stop) for span in spans], make)

    def matrix_in_runs(self, name: str, keys: Sequence[str], shape: Sequence[int], make: Transform) -> None:
        """A large `derived_matrix`. `make` is given a range of columns, before the tensors, and makes only those."""
        columns, inputs, taps = shape
        packed = self.shapes[name] = MatrixShape(columns, inputs, taps, self._precision)
        spans = tuple(map(self.span, keys))
        self.pieces += [_piece(name, packed, run, spans, partial(make, run)) for run in _column_runs(packed)]

    def vector(self, *keys: str) -> None:
        for key in keys:
            self.dense(key, [key], (1, prod(self.span(key).shape)))

    def norm(self, name: str, weight: str = "weight", bias: str = "bias") -> None:
        """`weight` and `bias` are what the checkpoint calls them."""
        for ours, theirs in (("weight", weight), ("bias", bias)):
            self.dense(f"{name}.{ours}", [f"{name}.{theirs}"], (1, prod(self.span(f"{name}.{theirs}").shape)))

    def dense(self, name: str, keys: Sequence[str], shape: Sequence[int], make: Transform = np.asarray) -> None:
        """An f32 tensor of [rows, channels]."""

        def convert(*values: Floats) -> bytes:
            return pad_channels(make(*values).reshape(shape)).tobytes()

        self._add_whole(name, DenseShape(*shape), keys, convert)

    def table(self, key: str) -> None:
        """An embedding that stays in the store, as f16, and is read row by row."""
        span = self.span(key)
        shape = self.shapes[key] = TableShape(*span.shape)
        for start in range(0, shape.rows, TABLE_BLOCK_ROWS):
            run = span.rows(start, min(start + TABLE_BLOCK_ROWS, shape.rows))
            block = Block(key, 2 * start * shape.channels, 2 * prod(run.shape))
            self.pieces.append(Conversion(block, (run,), lambda values: to_f16(values).tobytes()))

    def _matrix_shape(self, name: str, spans: list[Span], precision: Precision | None) -> MatrixShape:
        if len({span.shape[1:] for span in spans}) != 1 or len(spans[0].shape) not in (2, 3):
            raise MalformedError(f"is not this model's checkpoint: {name} has the wrong shape")
        inputs, taps = (*spans[0].shape[1:], 1)[:2]
        return MatrixShape(sum(span.shape[0] for span in spans), inputs, taps, precision or self._precision)

    def _add_runs(
        self, name: str, shape: MatrixShape, select: Callable[[int, int], list[Span]], join: Transform
    ) -> None:
        self.shapes[name] = shape
        self.pieces += [_piece(name, shape, run, select(run.start, run.stop), join) for run in _column_runs(shape)]

    def _add_whole(
        self, name: str, shape: MatrixShape | DenseShape, keys: Sequence[str], convert: Callable[..., bytes]
    ) -> None:
        self.shapes[name] = shape
        self.pieces.append(Conversion(Block(name, 0, shape.size), tuple(map(self.span, keys)), convert))


def _column_runs(shape: MatrixShape) -> list[range]:
    step = round_up(ceil_div(_PIECE_VALUES, shape.depth), PANEL_COLUMNS)
    return [range(start, min(start + step, shape.columns)) for start in range(0, shape.columns, step)]


def _piece(name: str, shape: MatrixShape, columns: range, spans: Sequence[Span], make: Transform) -> Conversion:
    run = replace(shape, columns=len(columns))
    block = Block(name, columns.start // PANEL_COLUMNS * shape.panel_bytes, run.size)
    return Conversion(block, tuple(spans), lambda *values: pack_columns(make(*values), run))


def interleave(first: Floats, second: Floats) -> Floats:
    """Rows a0, b0, a1, b1 and so on."""
    return np.stack([first, second], axis=1).reshape(-1, *first.shape[1:])
