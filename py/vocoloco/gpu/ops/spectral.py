"""The ends of a source-filter vocoder: a harmonic source, and spectra in polar form."""

from dataclasses import asdict, dataclass

from vocoloco.gpu.ops.common import each_quad, empty, like, table
from vocoloco.gpu.runtime.tensor import Tensor, require


@dataclass(frozen=True)
class HarmonicSource:
    sample_rate: float
    step_samples: int
    # In hertz. A step at or under it has no sines.
    lowest_pitch: float
    voiced_noise: float
    unvoiced_noise: float
    # The samples that are mirrored at each end.
    margin: int


def harmonics(pitch: Tensor, mix: Tensor, noise: Tensor, source: HarmonicSource) -> Tensor:
    """Hertz, in the first channel of [steps, ...], to a signal of [margin + steps x step_samples + margin, 1].

    `mix` is one row: each harmonic's amplitude, then the noise's, then a bias. `noise` is [steps, step_samples].
    """
    fits = (noise.rows, noise.channels) == (pitch.rows, source.step_samples) and noise.channels % 4 == 0
    require(fits, f"noise of {noise.rows} x {noise.channels} for {pitch.rows} steps of {source.step_samples}")
    step_seconds = source.step_samples / source.sample_rate
    steps = {"pitch": pitch, "spans": table(pitch.sequences.spans)}
    phase = each_quad("running_phase", {}, like(pitch, 1), **steps, step_seconds=step_seconds)
    samples = pitch.sequences.upsampled(source.step_samples, 2 * source.margin)
    signal = empty(samples.rows, 1).holding(pitch.segments and samples)
    given = {**steps, "phase": phase, "mix": mix, "noise": noise}
    return each_quad("harmonics", {"count": mix.channels - 2}, signal, **given, **asdict(source))


def to_polar(spectrum: Tensor) -> Tensor:
    """[frames, real | imaginary] to [frames, magnitude | angle]. A negative real bin has the angle +pi."""
    return _polar(spectrum, to_polar=True)


def from_log_polar(x: Tensor) -> Tensor:
    """[frames, a | b] to the [frames, real | imaginary] of magnitudes exp(a) and angles sin(b)."""
    return _polar(x, to_polar=False)


def _polar(x: Tensor, *, to_polar: bool) -> Tensor:
    require(x.channels % 8 == 0, f"a spectrum of {x.channels} channels")
    return each_quad("polar", {"to_polar": to_polar}, like(x), input=x)
