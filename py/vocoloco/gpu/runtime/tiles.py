"""The shapes into which kernels divide their work. A tile's fields are options of its kernel in web/wgsl."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from vocoloco.gpu.runtime.device import MatrixUnit
from vocoloco.gpu.runtime.packing import PANEL_COLUMNS


@dataclass(frozen=True)
class _RegisterTile:
    """`across` x `down` threads, each with `rows` x `quads` vec4 sums."""

    across: int
    down: int
    rows: int
    quads: int

    @property
    def tile_rows(self) -> int:
        return self.down * self.rows

    @property
    def tile_quads(self) -> int:
        return self.across * self.quads


@dataclass(frozen=True)
class StagedTile(_RegisterTile):
    kernel: ClassVar = "gemm_staged"
    slab: int
    component: Literal["f32", "f16"] = "f32"


@dataclass(frozen=True)
class DirectTile(_RegisterTile):
    kernel: ClassVar = "gemm_direct"
    lanes: int = 1


@dataclass(frozen=True)
class PackedTile(_RegisterTile):
    kernel: ClassVar = "gemm_int8"


@dataclass(frozen=True)
class MatrixTile:
    kernel: ClassVar = "gemm_matrix"
    unit: MatrixUnit
    threads: int
    tile_rows: int
    tile_quads: int
    slab: int


GemmTile = StagedTile | DirectTile | PackedTile | MatrixTile


@dataclass(frozen=True)
class MatvecTile:
    kernel: ClassVar = "matvec"
    across: int
    slices: int

    @property
    def tile_quads(self) -> int:
        return self.across


@dataclass(frozen=True)
class PanelTile:
    kernel: ClassVar = "matvec_panel"
    tile_quads: ClassVar = PANEL_COLUMNS // 4
    threads: int
    loads: int


@dataclass(frozen=True)
class AttentionTile:
    """`query_lanes` teams of `key_lanes` threads. A team has 4 queries; a thread scores `keys_each` keys a round."""

    kernel: Literal["attention_staged", "attention_direct"]
    key_lanes: int
    query_lanes: int
    keys_each: int
    slab: int = 1  # the most quads of a head that are staged at a time
