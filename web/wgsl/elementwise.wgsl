// output = activate(gain * input + other_gain * other), one thread per quad.
//
// has_other     whether there is a second operand
// rounds        round that sum to a whole number, and divide by the gain again
// activation    see lib/activation.wgsl

struct Params {
    rows: u32,
    quads: u32,
    {{ views("output", "input") }}
    gain: f32,
#if has_other
    {{ views("other") }}
    other_gain: f32,
#endif
}

@bind var<storage, read> input: array<vec4f>;
#if has_other
@bind var<storage, read> other: array<vec4f>;
#endif
#include "lib/activation.wgsl"

fn compute(row: u32, quad: u32) -> vec4f {
    var x = params.gain * input[params.input_start + row * params.input_stride + quad];
#if has_other
    x += params.other_gain * other[params.other_start + row * params.other_stride + quad];
#endif
#if rounds
    x = round(x) / params.gain;
#endif
    return activate(x, quad);
}

#include "lib/each_quad.wgsl"
