"""Which kernel and tile serve each op, and the defaults that the tuner starts from."""

from dataclasses import dataclass, replace

from vocoloco.gpu.runtime.device import Adapter
from vocoloco.gpu.runtime.packing import MatrixShape
from vocoloco.gpu.runtime.tiles import AttentionTile, DirectTile, GemmTile, MatvecTile, PanelTile, StagedTile

_DEEP = 2048


def is_deep(shape: MatrixShape) -> bool:
    return shape.depth >= _DEEP


@dataclass(frozen=True)
class Variants:
    wide_gemm: GemmTile
    narrow_gemm: GemmTile
    # For a narrow convolution that fills this tile's width. A vocoder's has rows enough for a large one.
    conv_gemm: GemmTile
    wide_from_quads: int
    # A deep, narrow product has too few tiles to fill a GPU. Its depth is split to make about this many.
    split_tiles: int
    matvec: MatvecTile
    deep_matvec: MatvecTile | PanelTile
    few_rows: MatvecTile | None  # None leaves them to the tiles above
    attention: AttentionTile
    line_threads: int  # for kernels that reduce one row per workgroup
    # These round their inputs, though never more coarsely than the weights are stored.
    f16_gemm: GemmTile | None = None
    int8_gemm: GemmTile | None = None
    f16_activations: bool = False  # for those that only a product reads

    def gemm(self, shape: MatrixShape, quads: int) -> GemmTile:
        """Chosen by the weights alone: a choice by rows would compile on a new text length."""
        rounding = {"f32": None, "f16": self.f16_gemm, "int8": self.int8_gemm or self.f16_gemm}[shape.precision]
        narrow = self.conv_gemm if shape.taps > 1 and quads >= self.conv_gemm.tile_quads else self.narrow_gemm
        return rounding or (self.wide_gemm if quads >= self.wide_from_quads else narrow)

    def splits(self, shape: MatrixShape) -> bool:
        """Likewise by the weights alone. Only the number of parts follows the rows."""
        return self.split_tiles > 0 and is_deep(shape) and shape.columns < 4 * self.wide_from_quads

    def exact(self) -> "Variants":
        return replace(self, f16_gemm=None, int8_gemm=None, f16_activations=False)


# Timed on an H200. Never change these on the evidence of a software adapter.
HARDWARE = Variants(
    wide_gemm=StagedTile(across=16, down=8, rows=8, quads=1, slab=8),
    narrow_gemm=StagedTile(across=8, down=8, rows=4, quads=1, slab=4),
    conv_gemm=StagedTile(across=16, down=8, rows=8, quads=1, slab=8),  # not yet timed against the narrow tile
    wide_from_quads=320,
    split_tiles=640,
    matvec=MatvecTile(across=4, slices=64),
    deep_matvec=PanelTile(threads=256, loads=4),  # not yet timed, so the tuner races it against the tile above
    few_rows=MatvecTile(across=4, slices=32),  # nor this
    attention=AttentionTile("attention_staged", key_lanes=8, query_lanes=8, keys_each=4, slab=8),
    line_threads=128,
)

SOFTWARE = Variants(
    wide_gemm=DirectTile(across=8, down=1, rows=16, quads=2),
    narrow_gemm=DirectTile(across=8, down=1, rows=16, quads=1),
    conv_gemm=DirectTile(across=8, down=1, rows=16, quads=1),
    wide_from_quads=16,
    split_tiles=0,
    matvec=MatvecTile(across=16, slices=1),
    deep_matvec=MatvecTile(across=16, slices=1),
    few_rows=None,
    attention=AttentionTile("attention_direct", key_lanes=1, query_lanes=8, keys_each=2),
    line_threads=8,
)


def defaults_for(adapter: Adapter) -> Variants:
    return SOFTWARE if adapter.is_software else HARDWARE
