"""The variants that the tuner tries against the defaults. A new one needs only a line here."""

from dataclasses import dataclass, replace
from typing import Any

from vocoloco.gpu.runtime.device import Adapter, Feature
from vocoloco.gpu.runtime.tiles import (
    DirectTile,
    MatrixTile,
    MatvecTile,
    PackedTile,
    PanelTile,
    StagedTile,
)
from vocoloco.gpu.runtime.variants import HARDWARE, Variants

SUBGROUP_MATRICES: Feature = "chromium-experimental-subgroup-matrix"


@dataclass(frozen=True)
class Candidate:
    """Another value for one field of `Variants`."""

    field: str
    name: str
    value: Any
    needs: Feature | None = None

    def __str__(self) -> str:
        return f"{self.field}: {self.name}"

    def applied_to(self, variants: Variants) -> Variants:
        return replace(variants, **{self.field: self.value})


FOR_HARDWARE = (
    Candidate("wide_gemm", "64 x 128", StagedTile(across=16, down=8, rows=8, quads=2, slab=4)),
    Candidate("wide_gemm", "64 x 64, 256 threads", StagedTile(across=16, down=16, rows=4, quads=1, slab=4)),
    Candidate("wide_gemm", "32 x 32", StagedTile(across=8, down=8, rows=4, quads=1, slab=4)),
    Candidate("wide_gemm", "subgroups", DirectTile(across=32, down=1, rows=8, quads=2, lanes=4), "subgroups"),
    Candidate("conv_gemm", "32 x 32", HARDWARE.narrow_gemm),
    Candidate("f16_gemm", "f16", StagedTile(across=16, down=8, rows=8, quads=1, slab=8, component="f16"), "shader-f16"),
    Candidate("int8_gemm", "packed", PackedTile(across=8, down=8, rows=8, quads=2), "packed_4x8_integer_dot_product"),
    Candidate("f16_activations", "stored in f16", True),
    Candidate("split_tiles", "for a small GPU", 160),
    Candidate("attention", "64 queries", replace(HARDWARE.attention, query_lanes=16, keys_each=2, slab=4)),
    Candidate("matvec", "64 threads", MatvecTile(across=4, slices=16)),
    Candidate("deep_matvec", "128 threads", PanelTile(threads=128, loads=8)),
    Candidate("deep_matvec", "as the shallow", MatvecTile(across=4, slices=64)),
    Candidate("few_rows", "64 threads", MatvecTile(across=4, slices=16)),
    Candidate("few_rows", "as many rows", None),
)

# These add in the defaults' order, so a software adapter's results do not depend on the choice.
FOR_SOFTWARE = (
    Candidate("wide_gemm", "subgroups, 16 rows", DirectTile(across=8, down=1, rows=16, quads=2, lanes=4), "subgroups"),
    Candidate("wide_gemm", "subgroups, 8 rows", DirectTile(across=8, down=1, rows=8, quads=2, lanes=4), "subgroups"),
)


def candidates_for(adapter: Adapter) -> list[Candidate]:
    listed = FOR_SOFTWARE if adapter.is_software else (*FOR_HARDWARE, *on_matrix_units(adapter))
    return [candidate for candidate in listed if candidate.needs is None or candidate.needs in adapter.features]


def stock_candidates_for(adapter: Adapter) -> list[Candidate]:
    """Without what browsers keep behind a flag."""
    return [candidate for candidate in candidates_for(adapter) if candidate.needs != SUBGROUP_MATRICES]


def on_matrix_units(adapter: Adapter) -> list[Candidate]:
    """Tiles for the adapter's largest unit, each within 16 KiB of workgroup memory and 256 threads."""
    units = [
        unit
        for unit in adapter.matrix_units
        if {unit.rows, unit.columns, unit.depth} <= {8, 16}
        and (unit.component == "f32" or (unit.component == "f16" and "shader-f16" in adapter.features))
    ]
    threads = 4 * adapter.subgroup_sizes[1]
    if not units or threads > 256:
        return []
    unit = max(units, key=lambda unit: (unit.component == "f16", unit.rows * unit.columns * unit.depth))
    slabs = {64: 8 if unit.component == "f16" else 4, 128: 4}
    tiles = [MatrixTile(unit, threads, rows, 16, slab) for rows, slab in slabs.items()]
    return [Candidate("f16_gemm", f"matrix units, {tile.tile_rows} x 64", tile, SUBGROUP_MATRICES) for tile in tiles]
