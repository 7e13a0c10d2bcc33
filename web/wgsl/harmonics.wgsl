// The harmonic-plus-noise source of a neural source-filter vocoder: tanh of a mix of sines that follow a pitch curve.
// One thread per sample. The signal is mirrored for `margin` samples at each end, as a centred STFT wants it.
//
// count    how many harmonics there are
//
// A step's phase belongs to its middle. Between two middles the phase runs at the later step's pitch.

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "pitch") }}
    step_samples: u32,
    margin: u32,
    sample_rate: f32,
    lowest_pitch: f32,
    voiced_noise: f32,
    unvoiced_noise: f32,
}

@bind var<storage, read> pitch: array<vec4f>;
@bind var<storage, read> spans: array<vec4u>;  // each segment's first step, and its length
@bind var<storage, read> phase: array<vec4f>;  // from running_phase.wgsl
@bind var<storage, read> mix: array<f32>;  // each harmonic's amplitude, then the noise's, then a bias
@bind var<storage, read> noise: array<f32>;
#set activation = none
#include "lib/activation.wgsl"
#include "lib/sine.wgsl"

fn hertz(step: u32) -> f32 {
    return pitch[params.pitch_start + step * params.pitch_stride].x;
}

fn compute(row: u32, quad: u32) -> vec4f {
    let first_step = spans[segment_of(row)].x;
    let steps = spans[segment_of(row)].y;
    let first_sample = first_step * params.step_samples;
    let last = i32(steps * params.step_samples) - 1;
    let sample = u32(last - abs(last - abs(i32(row - first_sample) - i32(params.margin))));
    let is_voiced = hertz(first_step + sample / params.step_samples) > params.lowest_pitch;
    var sum = mix[{{ count + 1 }}] + mix[{{ count }}] * select(params.unvoiced_noise, params.voiced_noise, is_voiced) * noise[first_sample + sample];

    if (is_voiced) {
        let middle = params.step_samples / 2u;
        let step = (max(sample, middle) - middle) / params.step_samples;
        let is_held = sample < middle || step + 1u == steps;
        let elapsed = select(f32(sample - middle - step * params.step_samples) + 0.5, 0.0, is_held);
        let rate = hertz(first_step + min(step + 1u, steps - 1u)) / params.sample_rate;
#for first in range(0, count, 4)
        {
            let harmonic = vec4f(1.0, 2.0, 3.0, 4.0) + {{ first }}.0;
            // Upstream wraps a negative rate to nearly 1. Over a half sample that is half a cycle, so it is kept.
            let cycles = harmonic * (phase[first_step + step].x + elapsed * rate) - fract(elapsed) * floor(harmonic * rate);
            let sines = sine(6.283185307 * fract(cycles));
  #for lane in range([4, count - first] | min)
            sum += mix[{{ first + lane }}] * sines[{{ lane }}];
  #endfor
        }
#endfor
    }
    return vec4f(safe_tanh(vec4f(sum)).x, 0.0, 0.0, 0.0);
}

#include "lib/each_quad.wgsl"
