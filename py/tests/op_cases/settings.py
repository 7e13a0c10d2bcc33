"""The kernel variants that the cases run under: both defaults, and each of the tuner's candidates."""

from dataclasses import dataclass, replace

from vocoloco.gpu.runtime.variants import HARDWARE, SOFTWARE, Variants
from vocoloco.gpu.tuning.candidates import FOR_HARDWARE, FOR_SOFTWARE, on_matrix_units

from .cases import CASES

# Of the largest expected value, by what the inputs are rounded to. f32 sums of a few hundred terms stay well
# inside the first. f16 rounds each of 32 partial sums by 2^-11, and int8 each input by 1/254 of its run's peak.
TOLERANCES = {"f32": 2e-5, "f16": 3e-3, "int8": 1.5e-2}
DEFAULTS = {"hardware": HARDWARE, "software": SOFTWARE}

_PRODUCTS = ("linear", "conv")
_AFFECTED = {
    "split_tiles": ("linear(rows=65,inputs=2052", "linear_then"),
    "attention": ("attend(", "attend_with"),
    "f16_activations": "one_op_feeds",
    "conv_gemm": "conv(",
    "matvec": ("matvec", "few_rows_after"),
    "few_rows": "few_rows",
    "deep_matvec": ("matvec(inputs=2051", "matvec_after_an_rms_norm(inputs=2052"),
}
_MATRIX_NAMES = ["f16_gemm: matrix units, 64 x 64", "f16_gemm: matrix units, 128 x 64"]
CANDIDATES = [*map(str, FOR_HARDWARE + FOR_SOFTWARE), *_MATRIX_NAMES]


@dataclass(frozen=True)
class Setting:
    variants: Variants
    arithmetic: str = "f32"


def setting_named(name, adapter):
    """None where the adapter lacks what a candidate needs. A product's candidate serves narrow matrices too."""
    if name in DEFAULTS:
        return Setting(DEFAULTS[name])
    for candidate in (*FOR_HARDWARE, *FOR_SOFTWARE, *on_matrix_units(adapter)):
        if str(candidate) == name and candidate.needs in {None, *adapter.features}:
            variants = candidate.applied_to(SOFTWARE if candidate in FOR_SOFTWARE else HARDWARE)
            if candidate.field == "wide_gemm":
                variants = replace(variants, narrow_gemm=candidate.value)
            return Setting(
                variants, {"f16_gemm": "f16", "f16_activations": "f16", "int8_gemm": "int8"}.get(candidate.field, "f32")
            )
    return None


def cases_for(candidate):
    """Each epilogue costs a compilation, and is the same code under every tile, so most are left to the defaults."""
    if candidate == _MATRIX_NAMES[1]:  # lavapipe compiles this tile for a minute
        return [name for name in CASES if name.startswith("linear(rows=129,")]
    affected = [name for name in CASES if name.startswith(_AFFECTED.get(candidate.partition(":")[0], _PRODUCTS))]
    return [name for name in affected if "activation" not in name or "swiglu,precision" in name or "feeds" in name]
