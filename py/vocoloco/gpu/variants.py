"""Which kernel and tile serve an op on which kind of adapter. docs/performance.md has the timings."""

from dataclasses import dataclass
from typing import Literal

from vocoloco.gpu.device import Adapter
from vocoloco.gpu.packing import MatrixShape

_DEEP = 2048


@dataclass(frozen=True)
class GemmTile:
    """`across` x `down` threads, each with `rows` x `quads` vec4 sums; `slab` depth quads a round."""

    kernel: Literal["gemm_staged", "gemm_direct"]
    across: int
    down: int
    rows: int
    quads: int
    slab: int


@dataclass(frozen=True)
class MatvecTile:
    across: int
    slices: int


@dataclass(frozen=True)
class AttentionTile:
    """`query_lanes` teams of `key_lanes` threads. A team has 4 queries; a thread scores `keys_each` keys a round."""

    kernel: Literal["attention_staged", "attention_direct"]
    key_lanes: int
    query_lanes: int
    keys_each: int


@dataclass(frozen=True)
class Variants:
    wide_gemm: GemmTile
    narrow_gemm: GemmTile
    wide_from_quads: int
    # A deep, narrow product has too few tiles to fill a GPU. Its depth is split to make about this many.
    split_tiles: int
    matvec: MatvecTile
    attention: AttentionTile
    line_threads: int  # for kernels that reduce one row per workgroup

    def gemm(self, column_quads: int) -> GemmTile:
        """Chosen by the weights alone: a choice by rows would compile on a new text length."""
        return self.wide_gemm if column_quads >= self.wide_from_quads else self.narrow_gemm

    def splits(self, shape: MatrixShape) -> bool:
        """Likewise by the weights alone. Only the number of parts follows the rows."""
        return self.split_tiles > 0 and shape.depth >= _DEEP and shape.columns < 4 * self.wide_from_quads


HARDWARE = Variants(
    wide_gemm=GemmTile("gemm_staged", across=16, down=8, rows=8, quads=1, slab=8),
    narrow_gemm=GemmTile("gemm_staged", across=8, down=8, rows=4, quads=1, slab=4),
    wide_from_quads=320,
    split_tiles=640,
    matvec=MatvecTile(across=4, slices=64),
    attention=AttentionTile("attention_staged", key_lanes=8, query_lanes=8, keys_each=4),
    line_threads=128,
)

SOFTWARE = Variants(
    wide_gemm=GemmTile("gemm_direct", across=8, down=1, rows=16, quads=2, slab=1),
    narrow_gemm=GemmTile("gemm_direct", across=8, down=1, rows=16, quads=1, slab=1),
    wide_from_quads=16,
    split_tiles=0,
    matvec=MatvecTile(across=16, slices=1),
    attention=AttentionTile("attention_direct", key_lanes=1, query_lanes=8, keys_each=2),
    line_threads=8,
)


def variants_for(adapter: Adapter) -> Variants:
    return SOFTWARE if adapter.is_software else HARDWARE
