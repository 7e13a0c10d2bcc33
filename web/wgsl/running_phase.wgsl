// The phase, in cycles from 0 to 1, that a tone has reached after each step of a pitch curve. One thread per step.
//
// A sentence has thousands of cycles, which f32 could not count to a small fraction of one. So the sum is in
// fixed point, where whole cycles overflow and are gone.

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "pitch") }}
    step_seconds: f32,
}

@bind var<storage, read> pitch: array<vec4f>;  // in hertz, in the first channel
@bind var<storage, read> spans: array<vec4u>;  // each segment's first step

const CYCLE = 16777216.0;

fn compute(row: u32, quad: u32) -> vec4f {
    var sum = 0u;
    for (var step = spans[segment_of(row)].x; step <= row; step++) {
        sum += u32(round(fract(pitch[params.pitch_start + step * params.pitch_stride].x * params.step_seconds) * CYCLE));
    }
    return vec4f(f32(sum % u32(CYCLE)) / CYCLE, 0.0, 0.0, 0.0);
}

#include "lib/each_quad.wgsl"
